// Atomic merging. Float adds commute, so one whose result is unused may wait until something else could see its memory.
// Waiting lets it meet others: at its own address, which sums them, and at its neighbours, which lanes can share out.
// It leaves loops, and also branches, as an add of zero, so that the whole subgroup is there when it happens.
//
//   loop (%i) { if %c { atomic_add %p, %x } }   ->   %s = loop (%i, %t) { select %c, %t + %x, %t }
//                                                    atomic_add %p, %s summed across lanes
//
// It needs all derivatives to have been taken. lane_sums.h does the adding.

#include <algorithm>
#include <unordered_map>

#include "ir/effects.h"
#include "ir/nesting.h"
#include "ir/rewriter.h"
#include "ir/uniformity.h"
#include "middle/opt/atomic_hazards.h"
#include "middle/opt/lane_sums.h"
#include "middle/opt/passes.h"
#include "middle/opt/slots.h"

namespace ombre::opt {
namespace {

using ir::Op;
using ir::Value;
using ir::Variation;

constexpr size_t kMostWaiting = 48;       // Each holds a register.
constexpr int kLongestMovedAddress = 12;  // In instructions, from a branch to before it.

class AtomicMerger : public ir::Rewriter {
 public:
  AtomicMerger(Mapping& mapping, const Target& target)
      : Rewriter(mapping), nesting_(old), target_(target), used_(old.insts.size()) {
    ir::forEachInst(old, old.entry, [&](Value value) {
      for (const Value operand : old.operands(value)) used_[operand] = true;
      for (const ir::BlockId block : old[value].blocks)
        if (block)
          for (const Value yield : old[block].yields) used_[yield] = true;
    });
  }

  bool hasWork() const {
    return ir::anyInst(old, old.entry, [&](Value value) { return canWait(value); });
  }

  ir::Body run() {
    variations_ = ir::guessVariations(old);
    hazards_.emplace(b.module(), old, nesting_, [&](Value value) { return canWait(value); });
    rewriteAndFlush(old.entry);
    return std::move(mapping_.made);
  }

 private:
  struct Waiting {
    Term term;
    Variation variation;
    uint64_t memory;
    ir::Origin origin;
    bool isRevisited;
  };
  /// An add that leaves the If or Loop being rewritten.
  struct Leaving {
    Waiting waiting;
    ir::Cell sum;
  };

  bool canWait(Value value) const {
    if (old.op(value) != Op::AtomicAdd || used_[value] || !ir::isFloat(old.type(value)) || old[value].precise)
      return false;
    return ir::isParameter(types, old, ir::rootOf(old, old.operand(value, 0)));
  }

  /// Whether an instruction, or one within it, could tell that an add to `memory` has not happened yet.
  bool observes(Value value, uint64_t memory, ir::Space space) const {
    const auto test = [&](Value each) {
      const Op op = old.op(each);
      if ((ir::effectsOf(b.module(), old, each) & (ir::kReads | ir::kWrites)) == 0 || op == Op::Print ||
          op == Op::Watch || canWait(each))
        return false;
      if (op == Op::Barrier || ir::isOpaque(op)) return true;
      const ir::Space other = ir::spaceOf(types, old, old.operand(each, 0));
      if (other == ir::Space::Local || (other == ir::Space::Shared) != (space == ir::Space::Shared)) return false;
      return other == ir::Space::Device || space == ir::Space::Device ||
             ir::memoryOf(types, old, old.operand(each, 0)) == memory;
    };
    return test(value) || ir::anyWithin(old, value, test);
  }
  bool observes(Value value, const Waiting& add) const {
    return observes(value, add.memory, types[b.type(add.term.path.root)].space);
  }

  Path::Step stepTo(Value address, Value index, bool isField) {
    const auto [base, offset] = b.body().splitOffset(index);
    Path::Step step{old.op(address), old.type(address), base, b.constant({b.type(index), offset}), isField};
    if (b.constantOf(index)) std::swap(step.base, step.offset);
    return step;
  }

  Path pathTo(Value address, const Slot& slot) {
    return {slot.array(*this),
            {stepTo(address, b.add(slot.base(*this), b.u32(static_cast<uint32_t>(slot.column))), false)}};
  }

  Path pathTo(Value address) {
    if (old.op(address) != Op::Access && old.op(address) != Op::Offset) return {map(address)};
    const Value whole = old.operand(address, 0);
    const bool isField =
        old.op(address) == Op::Access && types[types[old.type(whole)].element].kind == ir::Kind::Struct;
    Path path = pathTo(whole);
    path.steps.push_back(stepTo(address, map(old.operand(address, 1)), isField));
    return path;
  }

  Waiting describe(Value add, Value amount) {
    const Value address = old.operand(add, 0);
    const std::optional<Slot> slot = Slot::at(b.module(), old, address, target_);
    return {{slot ? pathTo(address, *slot) : pathTo(address), amount},
            variations_[address],
            ir::memoryOf(types, old, address),
            old[add].origin,
            hazards_->follow(add)};
  }

  void wait(const Waiting& add) {
    const auto same =
        std::ranges::find_if(waiting_, [&](const Waiting& other) { return other.term.path == add.term.path; });
    if (same == waiting_.end()) {
      if (waiting_.size() == kMostWaiting) flush();
      return waiting_.push_back(add);
    }
    same->term.value = b.add(same->term.value, add.term.value);
    same->isRevisited = same->isRevisited || add.isRevisited;
    same->term.conditional = same->term.conditional && add.term.conditional;
  }

  void flush() {
    while (!waiting_.empty()) {
      const Waiting first = waiting_.front();
      std::vector<Term> group;
      Target target = target_;
      std::erase_if(waiting_, [&](const Waiting& other) {
        const bool joins =
            other.variation == first.variation && other.term.path.resembles(b.body(), first.term.path) &&
            (first.variation == Variation::Uniform || std::ranges::equal(other.term.path.steps, first.term.path.steps,
                                                                         {}, &Path::Step::base, &Path::Step::base));
        if (joins) group.push_back(other.term);
        if (joins && other.isRevisited) target.subgroups = false;
        return joins;
      });
      Sharing sharing = first.variation == Variation::Uniform ? Sharing::All : Sharing::Some;
      if (!target.subgroups || first.variation == Variation::Distinct) sharing = Sharing::None;
      const ir::Origin resumed = std::exchange(b.origin, first.origin);
      addTerms(b, group, sharing, target);
      b.origin = resumed;
    }
  }

  void rewriteAndFlush(ir::BlockId block) {
    std::vector<Waiting> outer = std::exchange(waiting_, {});
    Rewriter::rewrite(block);
    flush();
    waiting_ = std::move(outer);
  }

  /// Whether `value` could be computed before `region`.
  bool canPrecede(Value value, Value region, int& budget) const {
    if (nesting_.position(value) < nesting_.position(region)) return true;
    const Op op = old.op(value);
    const bool isAddress = op == Op::Access || op == Op::Offset;  // Followed only for an add that is not zero.
    if (--budget < 0 || ir::effectsOf(b.module(), old, value) != ir::kPure) return false;
    return (isAddress || ir::isSpeculatable(b.module(), old, op, old.type(value), old.operands(value))) &&
           std::ranges::all_of(old.operands(value), [&](Value operand) { return canPrecede(operand, region, budget); });
  }

  void precede(Value value, Value region) {
    if (nesting_.position(value) < nesting_.position(region)) return;
    for (const Value operand : old.operands(value)) precede(operand, region);
    copy(value);
  }

  /// Gives a cell to each add within `region` that can leave it.
  std::vector<Leaving> findLeaving(Value region) {
    std::vector<Leaving> leaving;
    const auto consider = [&](Value add) {
      int budget = kLongestMovedAddress;
      if (!canWait(add) || sums_.contains(add) || leaving.size() == kMostWaiting ||
          !canPrecede(old.operand(add, 0), region, budget))
        return;
      if (old.op(region) == Op::If && (!target_.subgroups || variations_[old.operand(add, 0)] == Variation::Distinct))
        return;
      precede(old.operand(add, 0), region);
      Waiting waiting = describe(add, {});
      waiting.term.conditional = true;
      auto same = std::ranges::find_if(
          leaving, [&](const Leaving& other) { return other.waiting.term.path == waiting.term.path; });
      if (same == leaving.end()) {
        if (observes(region, waiting)) return;
        same = leaving.insert(same, {waiting, b.declare(b.zero(old.type(add)))});
      }
      same->waiting.isRevisited = same->waiting.isRevisited || waiting.isRevisited;
      sums_[add] = same->sum;
    };
    ir::forEachWithin(old, region, consider);
    return leaving;
  }

  void rewrite(Value value) override {
    if (canWait(value)) {
      const Value amount = map(old.operand(value, 1));
      const auto sum = sums_.find(value);
      return sum == sums_.end() ? wait(describe(value, amount)) : b.set(sum->second, b.add(b.get(sum->second), amount));
    }
    if (std::ranges::any_of(waiting_, [&](const Waiting& add) { return observes(value, add); })) flush();
    if (!old[value].blocks[0]) return copy(value);
    const std::vector<Leaving> leaving = findLeaving(value);
    if (old.op(value) == Op::If)
      copyIf(value, [&](ir::BlockId side) { rewriteAndFlush(side); });
    else
      copyLoop(value, [&] { rewriteAndFlush(old[value].blocks[0]); });
    for (Leaving each : leaving) {
      each.waiting.term.value = b.get(each.sum);
      wait(each.waiting);
    }
  }

  ir::Nesting nesting_;
  std::optional<AtomicHazards> hazards_;
  const Target& target_;
  Table<Value, bool> used_;
  Table<Value, Variation> variations_;
  std::vector<Waiting> waiting_;
  std::unordered_map<Value, ir::Cell> sums_;
};

}  // namespace

std::optional<ir::Body> mergeAtomics(ir::Module& module, const ir::Body& body, const Target& target) {
  ir::Rewriter::Mapping mapping(module, body);
  AtomicMerger merger(mapping, target);
  return merger.hasWork() ? std::optional(merger.run()) : std::nullopt;
}

}  // namespace ombre::opt
