// Atomic merging. Float adds commute, so one whose result is unused may wait until something else could see its memory.
// Waiting lets it meet others: at its own address, which sums them, and at its neighbours, which lanes can share out.
// It leaves loops, and also branches, as an add of zero, so that the whole subgroup is there when it happens.
//
//   loop (%i) { if %c { atomic_add %p, %x } }   ->   %s = loop (%i, %t) { select %c, %t + %x, %t }
//                                                    atomic_add %p, %s summed across lanes
//
// Where a loop has more such sums than a thread has registers, the rest are summed across lanes in each iteration,
// which leaves each lane only a few. A second round takes those out of the loop.
//
// It needs all derivatives to have been taken. stencils.h and lane_sums.h do the adding.

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "ir/effects.h"
#include "ir/rewriter.h"
#include "middle/opt/add_facts.h"
#include "middle/opt/corners.h"
#include "middle/opt/cost_model.h"
#include "middle/opt/lane_sums.h"
#include "middle/opt/passes.h"
#include "middle/opt/slots.h"
#include "middle/opt/stencils.h"

namespace ombre::opt {
namespace {

using ir::Op;
using ir::Value;
using ir::Variation;

constexpr int kLongestMovedAddress = 12;  // In instructions, from a branch to before it.

class AtomicMerger : public ir::Rewriter {
 public:
  enum class Round : uint8_t { First, Second };

  AtomicMerger(Mapping& mapping, const Target& target, Round round)
      : Rewriter(mapping), target_(target), round_(round), nesting_(old), facts_(b.module(), old, nesting_) {}

  bool hasWork() const { return !facts_.all().empty(); }
  bool wantsSecondRound() const { return wantsSecondRound_; }

  ir::Body run() {
    for (const Value add : facts_.all()) anchor(old.operand(add, 0));
    rewrite(old.entry, {});
    return std::move(mapping_.made);
  }

 private:
  struct Waiting {
    Term term;
    Value present;  // As in a Batch.
    Value add;      // The first of those that it sums.
    bool isRevisited;
  };
  /// An add that leaves the If or Loop being rewritten.
  struct Leaving {
    Waiting waiting;
    ir::Cell sum;
  };
  struct OpenLoop {
    Value loop;
    uint32_t depth;  // The builder's, outside it.
    std::vector<Relay> relays;
  };
  /// What is around the block being rewritten.
  struct Context {
    OpenLoop* loop = nullptr;
    bool areLanesFew = false;
  };

  const AddFacts::Add& factsOf(const Waiting& waiting) const { return *facts_.of(waiting.add); }
  bool mayShare(const Waiting& it) const { return target_.subgroups && !it.isRevisited && !factsOf(it).isSummed; }

  Path pathTo(Value address) {
    const Op op = old.op(address);
    if (op != Op::Access && op != Op::Offset) return {map(address)};
    const Value whole = old.operand(address, 0);
    const bool isField = op == Op::Access && types[types[old.type(whole)].element].kind == ir::Kind::Struct;
    Path path = pathTo(whole);
    path.steps.push_back(Path::Step::of(b, op, old.type(address), map(old.operand(address, 1)), isField));
    return path;
  }

  Waiting describe(Value add, Value amount) {
    const Value address = old.operand(add, 0);
    const Term term{.value = amount, .sums = static_cast<uint32_t>(old[add].imm)};
    Waiting waiting{term, b.boolean(true), add, facts_.of(add)->isRevisited};
    if (const std::optional<Slot> slot = Slot::at(b.module(), old, address, target_)) {
      const Value array = slot->array(*this), base = slot->base(*this);
      const Value index = b.add(base, b.u32(static_cast<uint32_t>(slot->column)));
      waiting.term.path = {array, {Path::Step::of(b, Op::Access, old.type(address), index, false)}};
    } else {
      waiting.term.path = pathTo(address);
    }
    return waiting;
  }

  /// Makes the root of an address at the very start, if it may be, so that its terms can go anywhere.
  void anchor(Value address) {
    const std::optional<Slot> slot = Slot::at(b.module(), old, address, target_);
    Value root = slot ? slot->buffer : address;
    while (!slot && (old.op(root) == Op::Access || old.op(root) == Op::Offset)) root = old.operand(root, 0);
    const Value start = old[old.entry].insts[0];
    if (!canPrecede(root, start)) return;
    precede(root, start);
    anchored_.insert(slot ? slot->array(*this) : map(root));
  }

  bool canPrecede(Value value, Value region) const {
    int budget = kLongestMovedAddress;
    return canPrecede(value, region, budget);
  }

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

  bool gainsByLeaving(const AddFacts::Add& add, Value region) const {
    if (old.op(region) == Op::Loop) return round_ == Round::First || add.isSummed;
    return round_ == Round::First && target_.subgroups && !add.isSummed &&
           (add.variation != Variation::Distinct || add.hasNeighbour);
  }

  /// Gives a cell to each add within `region` whose address can be computed before it.
  std::vector<Leaving> findLeaving(Value region) {
    const size_t most = round_ == Round::First ? cost::registers::kWaitingAdds : cost::registers::kLaneSums;
    std::vector<Leaving> leaving;
    ir::forEachWithin(old, region, [&](Value add) {
      const AddFacts::Add* const facts = facts_.of(add);
      if (facts == nullptr || sums_.contains(add) || !gainsByLeaving(*facts, region) ||
          !canPrecede(old.operand(add, 0), region))
        return;
      precede(old.operand(add, 0), region);
      Waiting waiting = describe(add, {});
      waiting.term.conditional = true;
      auto same = std::ranges::find_if(
          leaving, [&](const Leaving& other) { return other.waiting.term.path == waiting.term.path; });
      if (same == leaving.end()) {
        const bool isFull = leaving.size() == most;
        if (isFull && old.op(region) == Op::Loop && facts->variation == Variation::Uniform && mayShare(waiting))
          wantsSecondRound_ = true;
        if (isFull || facts_.observes(region, add)) return;
        same = leaving.insert(same, {waiting, b.declare(b.zero(old.type(add)))});
      }
      same->waiting.isRevisited = same->waiting.isRevisited || waiting.isRevisited;
      sums_[add] = same->sum;
    });
    return leaving;
  }

  void rewrite(Value value) override {
    if (const AddFacts::Add* const facts = facts_.of(value)) {
      const Value amount = map(old.operand(value, 1));
      if (const auto sum = sums_.find(value); sum != sums_.end())
        return b.set(sum->second, b.add(b.get(sum->second), amount));
      return round_ == Round::Second || facts->isSummed ? copy(value) : wait(describe(value, amount));
    }
    if (std::ranges::any_of(waiting_, [&](const Waiting& it) { return facts_.observes(value, it.add); })) flush();
    if (!old[value].blocks[0]) return copy(value);
    const std::vector<Leaving> leaving = findLeaving(value);
    old.op(value) == Op::If ? rewriteIf(value) : rewriteLoop(value);
    for (Leaving each : leaving) {
      each.waiting.term.value = b.get(each.sum);
      wait(each.waiting);
    }
  }

  /// `atEnd` may take some of what is still waiting, and the rest is added within the block.
  void rewrite(ir::BlockId block, Context context, Callback<void()> atEnd) {
    std::vector<Waiting> outer = std::exchange(waiting_, {});
    std::swap(context_, context);
    Rewriter::rewrite(block);
    atEnd();
    flush();
    context_ = context;
    waiting_ = std::move(outer);
  }
  void rewrite(ir::BlockId block, Context context) {
    rewrite(block, context, [] {});
  }

  void rewriteLoop(Value loop) {
    OpenLoop open{loop, b.depth()};
    const Context inside{&open, context_.areLanesFew || facts_.partsLanes(old.block(loop).yields[0])};
    copyLoop(loop, [&] { rewrite(old[loop].blocks[0], inside); });
    for (Relay& relay : open.relays) relay.finish();
  }

  /// Adds to an address that all lanes share leave the branch even if only it can compute that address.
  void rewriteIf(Value branch) {
    const bool parts = facts_.partsLanes(old.operand(branch, 0));
    const uint32_t depth = b.depth();
    std::vector<std::pair<std::vector<Waiting>, BatchCells>> leaving;
    const auto leave = [&] {
      const auto canLeave = [&](const Waiting& it) {
        return parts && factsOf(it).variation == Variation::Uniform && mayShare(it) &&
               anchored_.contains(it.term.path.root);
      };
      for (auto first = waiting_.begin(); (first = std::ranges::find_if(waiting_, canLeave)) != waiting_.end();) {
        const std::vector<Waiting> group = takeWith(*first);
        const Batch batch = batchOf(group);
        leaving.emplace_back(group, BatchCells::emptyAt(b, depth, batch)).second.set(batch);
      }
    };
    const Context inside{context_.loop, context_.areLanesFew || parts};
    copyIf(branch, [&](ir::BlockId side) { rewrite(side, inside, leave); });
    for (auto& [group, cells] : leaving) {
      const Batch batch = cells.get();
      for (size_t i = 0; i < group.size(); ++i)
        wait({{batch.terms[i].path, batch.terms[i].value, true}, batch.present, group[i].add, false});
    }
  }

  void wait(const Waiting& add) {
    const auto same = std::ranges::find_if(waiting_, [&](const Waiting& other) {
      return other.term.path == add.term.path && other.present == add.present;
    });
    if (same == waiting_.end()) {
      if (waiting_.size() == cost::registers::kWaitingAdds) flush();
      return waiting_.push_back(add);
    }
    same->term.value = b.add(same->term.value, add.term.value);
    same->isRevisited = same->isRevisited || add.isRevisited;
    same->term.conditional = same->term.conditional && add.term.conditional;
  }

  /// Takes all that can be added in one batch with `first`.
  std::vector<Waiting> takeWith(Waiting first) {
    const Variation variation = factsOf(first).variation;
    std::vector<Waiting> group;
    std::erase_if(waiting_, [&](const Waiting& other) {
      const Path &path = other.term.path, &firsts = first.term.path;
      const bool joins =
          factsOf(other).variation == variation && other.present == first.present &&
          mayShare(other) == mayShare(first) &&
          (variation == Variation::Uniform ? path.resembles(b.body(), firsts) : path.sharesBasesWith(b.body(), firsts));
      if (joins) group.push_back(other);
      return joins;
    });
    return group;
  }

  static Batch batchOf(std::span<const Waiting> group) {
    Batch batch{{}, group[0].present};
    for (const Waiting& each : group) batch.terms.push_back(each.term);
    return batch;
  }

  void flush() {
    if (waiting_.empty()) return;
    const ir::Origin resumed = std::exchange(b.origin, old[waiting_[0].add].origin);
    b.when(isWorthAdding(), [&] {
      std::vector<Tap> taps;
      for (Waiting& each : waiting_)
        if (mayShare(each) && factsOf(each).hasNeighbour) taps.push_back({&each.term, &factsOf(each).strides});
      handOver(b, taps, target_);
      addCorners();
      addWaiting();
    });
    waiting_.clear();
    b.origin = resumed;
  }

  void addWaiting() {
    std::vector<Order> orders;
    while (!waiting_.empty()) orders.push_back(orderFor(takeWith(waiting_[0])));
    addBatches(b, orders, target_);
  }

  /// Takes the adds to the corners of cells, which a CPU adds in another order.
  void addCorners() {
    std::map<std::pair<Value, std::map<Value, uint32_t>>, std::vector<size_t>> families;
    for (size_t i = 0; i < waiting_.size(); ++i) {
      if (sharingOf(waiting_[i]) == Sharing::Some)
        families[{waiting_[i].term.path.root, factsOf(waiting_[i]).strides.multiples}].push_back(i);
    }
    std::vector<Waiting> asWritten, rest;
    std::vector<Corners> cells;
    std::vector<bool> isCorner(waiting_.size());
    for (const auto& [key, family] : families) {
      std::vector<Tap> taps;
      for (const size_t i : family) taps.push_back({&waiting_[i].term, &factsOf(waiting_[i]).strides});
      if (cells.emplace_back(b.body(), facts_.variations(), taps).empty()) continue;
      for (const size_t i : family) isCorner[i] = true;
    }
    for (size_t i = 0; i < waiting_.size(); ++i) (isCorner[i] ? asWritten : rest).push_back(waiting_[i]);
    if (asWritten.empty()) return;
    std::vector<Waiting> sorted;
    for (const Corners& cell : cells) cell.sortByParity(*this);
    for (size_t i = 0; i < waiting_.size(); ++i)
      if (isCorner[i]) sorted.push_back(waiting_[i]);
    const auto add = [&](std::vector<Waiting>& adds) {
      waiting_ = std::move(adds);
      addWaiting();
    };
    b.branch(
        Lanes(b, target_).areOnCpu(), [&] { add(sorted); }, [&] { add(asWritten); });
    waiting_ = std::move(rest);
  }

  /// Where the terms are mostly zero, the lanes skip them. Those of a GPU stay together, to share out the rest.
  Value isWorthAdding() {
    if (!std::ranges::all_of(waiting_, [&](const Waiting& it) { return factsOf(it).isMostlyZero; }))
      return b.boolean(true);
    const ir::Cell isWorth = b.declare(batchOf(waiting_).hasNonzero(b));
    if (!target_.subgroups) return b.get(isWorth);
    Lanes lanes(b, target_);
    const bool areShared =
        std::ranges::any_of(waiting_, [&](const Waiting& it) { return factsOf(it).variation == Variation::Uniform; });
    const Value together = areShared ? b.boolean(true) : b.unary(Op::Not, lanes.areOnCpu());
    b.when(together, [&] { b.set(isWorth, lanes.any(b.get(isWorth))); });
    return b.get(isWorth);
  }

  Sharing sharingOf(const Waiting& it) const {
    const AddFacts::Add& facts = factsOf(it);
    if (!mayShare(it)) return Sharing::Forbidden;
    if (facts.variation == Variation::Uniform) return context_.areLanesFew ? Sharing::AllOfAFew : Sharing::All;
    return facts.variation == Variation::Distinct || facts.strides.perLane != 0 ? Sharing::None : Sharing::Some;
  }

  Order orderFor(std::span<const Waiting> group) {
    const Waiting& first = group[0];
    Order order{batchOf(group), sharingOf(first), old[first.add].origin};
    if (!mayShare(first)) return order;
    if (const std::optional<Neighbours::Side> side = sideThatCameBefore(first)) {
      Relay& relay = context_.loop->relays.emplace_back(b, context_.loop->depth, order.batch);
      order.batch = relay.pass(order.batch, *side, target_);
    }
    return order;
  }

  /// Where the lane is that had this address in the iteration before, if a Relay may pass its term on.
  std::optional<Neighbours::Side> sideThatCameBefore(const Waiting& it) const {
    const Strides& strides = factsOf(it).strides;
    if (context_.loop == nullptr || strides.perLane == 0 || !anchored_.contains(it.term.path.root)) return std::nullopt;
    const uint32_t step = strides.perIteration(old, facts_.variations(), context_.loop->loop);
    if ((step != strides.perLane && step != -strides.perLane) || facts_.observes(context_.loop->loop, it.add))
      return std::nullopt;
    return step == strides.perLane ? Neighbours::Side::Above : Neighbours::Side::Below;
  }

  const Target& target_;
  Round round_;
  ir::Nesting nesting_;
  AddFacts facts_;
  std::unordered_set<Value> anchored_;
  std::unordered_map<Value, ir::Cell> sums_;
  std::vector<Waiting> waiting_;
  Context context_;
  bool wantsSecondRound_ = false;
};

}  // namespace

std::optional<ir::Body> mergeAtomics(ir::Module& module, const ir::Body& body, const Target& target) {
  ir::Rewriter::Mapping mapping(module, body);
  AtomicMerger merger(mapping, target, AtomicMerger::Round::First);
  if (!merger.hasWork()) return std::nullopt;
  ir::Body merged = merger.run();
  if (!merger.wantsSecondRound()) return merged;
  ir::Rewriter::Mapping again(module, merged);
  return AtomicMerger(again, target, AtomicMerger::Round::Second).run();
}

}  // namespace ombre::opt
