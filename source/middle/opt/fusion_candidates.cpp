#include "middle/opt/fusion_candidates.h"

#include <algorithm>
#include <set>
#include <unordered_set>

#include "ir/effects.h"
#include "middle/opt/cost_model.h"

namespace ombre::opt {
namespace {

using ir::Op;
using ir::Value;

constexpr size_t kLargestSearchedBody = 200'000;  // In instructions, as is the next.
constexpr size_t kLongestPrelude = 2'000;
constexpr int kMostCandidates = 8;
constexpr uint32_t kLeastSharedCost = 16;
constexpr uint32_t kMostCostForEachShared = 5;

/// Whether two Ifs or Loops of one block come from the same place in the source. A pullback does not count.
bool repeatsARegion(const ir::Module& module, const ir::Body& body, ir::BlockId block) {
  std::set<std::pair<SourceLoc, Op>> seen;
  return std::ranges::any_of(body[block].insts, [&](Value value) {
    const ir::Inst& inst = body[value];
    if (!inst.blocks[0]) return false;
    const bool isPullback = inst.origin.frame && module.frames[inst.origin.frame].role == ir::Frame::Role::Pullback;
    return (!isPullback && !seen.emplace(inst.origin.loc, inst.op).second) ||
           std::ranges::any_of(inst.blocks,
                               [&](ir::BlockId inner) { return inner && repeatsARegion(module, body, inner); });
  });
}

class CandidateFinder {
 public:
  CandidateFinder(const ir::Module& module, const ir::Body& body)
      : module_(module), body_(body), nesting_(body), accesses_(module, body, nesting_), placed_(body.insts.size()) {}

  std::optional<Twinning> run() {
    std::optional<Numbers> numbers = numberValues(module_, body_, nesting_, accesses_);
    if (!numbers) return std::nullopt;
    found_ = {std::move(*numbers), {}, Table<Value, bool>(body_.insts.size())};
    search(body_[body_.entry].insts);
    return found_.byFirst.empty() ? std::nullopt : std::optional(std::move(found_));
  }

 private:
  /// Among instructions that will run one after another: those of a block, or of twins' blocks.
  void search(ir::Values insts) {
    std::unordered_map<uint32_t, std::vector<Value>> later;  // The regions with each number, the last first.
    for (auto value = insts.rbegin(); value != insts.rend(); ++value)
      if (body_[*value].blocks[0]) later[found_.numbers[*value]].push_back(*value);
    for (const Value value : insts) {
      if (body_[value].blocks[0]) {
        std::vector<Value>& alike = later[found_.numbers[value]];
        alike.pop_back();
        if (!placed_[value]) place(gather(value, alike));
      }
      placed_[value] = true;
    }
  }

  Twins gather(Value first, const std::vector<Value>& alike) {
    Twins twins{{first}};
    size_t results = body_.resultCount(first);
    std::optional<std::unordered_set<uint32_t>> done;
    for (auto other = alike.rbegin(); other != alike.rend() && other - alike.rbegin() < kMostCandidates; ++other) {
      if (twins.regions.size() > 1 && results + body_.resultCount(*other) > cost::registers::kFusedResults) break;
      if (placed_[*other] || body_[*other].origin.loc != body_[first].origin.loc) continue;
      if (!done) done = workOf(first);
      if (!repeats(*other, *done)) continue;
      const size_t before = twins.prelude.size();
      if (canJoin(*other, twins)) {
        twins.regions.push_back(*other);
        results += body_.resultCount(*other);
        continue;
      }
      for (; twins.prelude.size() > before; twins.prelude.pop_back()) placed_[twins.prelude.back()] = false;
    }
    return twins;
  }

  void place(Twins twins) {
    for (const int side : {0, 1}) {
      std::vector<Value> insts;
      for (const Value region : twins.regions)
        if (body_[region].blocks[side]) std::ranges::copy(body_.block(region, side).insts, std::back_inserter(insts));
      search(insts);
    }
    if (twins.regions.size() == 1) return;
    for (const ir::Values values : {ir::Values(twins.prelude), ir::Values(twins.regions).subspan(1)})
      for (const Value value : values) placed_[value] = found_.moved[value] = true;
    const Value first = twins.regions[0];
    found_.byFirst[first] = std::move(twins);
  }

  std::unordered_set<uint32_t> workOf(Value region) const {
    std::unordered_set<uint32_t> numbers;
    ir::forEachWithin(body_, region, [&](Value value) { numbers.insert(found_.numbers[value]); });
    return numbers;
  }

  /// Whether a good part of a region's work is done already.
  bool repeats(Value region, const std::unordered_set<uint32_t>& done) const {
    uint32_t cost = 0, shared = 0;
    ir::forEachWithin(body_, region, [&](Value value) {
      cost += ir::costOf(body_.op(value));
      shared += done.contains(found_.numbers[value]) ? ir::costOf(body_.op(value)) : 0;
    });
    return shared >= kLeastSharedCost && cost <= shared * kMostCostForEachShared;
  }

  /// Whether an instruction could change places with all that stands from `first` up to `until`.
  bool commutes(Value value, Value first, Value until) const {
    const Op op = body_.op(value);
    if ((ir::effectsOf(module_, body_, value) & ~ir::kFixed) == ir::kPure) return true;
    if (op != Op::Load && (op != Op::Store || !ir::varOf(body_, body_.operand(value, 0)))) return false;
    const auto conflictsBefore = [&](Value at) {
      const Value address = body_.operand(value, 0);
      return accesses_.writesBefore(address, nesting_.position(at)) +
             (op == Op::Store ? accesses_.loadsBefore(address, nesting_.position(at)) : 0);
    };
    return conflictsBefore(first) == conflictsBefore(until);
  }

  /// Adds what it must to the prelude, even if the answer is no.
  bool canJoin(Value region, Twins& twins) {
    bool can = true;
    const auto need = [&](ir::Values values) {
      for (const Value value : values) can = can && (isWithin(region, value) || bringForward(value, twins, 0));
    };
    const auto needYields = [&](Value owner) {
      for (const ir::BlockId block : body_[owner].blocks)
        if (block) need(body_[block].yields);
    };
    if (body_.op(region) == Op::Loop) need(body_.operands(region));
    needYields(region);
    ir::forEachWithin(body_, region, [&](Value value) {
      can = can && commutes(value, twins.regions[0], region);
      need(body_.operands(value));
      needYields(value);
    });
    return can;
  }

  bool isWithin(Value region, Value value) const {
    return std::ranges::any_of(body_[region].blocks,
                               [&](ir::BlockId block) { return block && nesting_.contains(block, value); });
  }

  bool bringForward(Value value, Twins& twins, size_t depth) {
    if (body_.op(value) == Op::Result) return placed_[body_.owner(value)];
    if (placed_[value] || body_.op(value) == Op::Param || !nesting_.blockOf(value)) return true;
    if (twins.prelude.size() + depth >= kLongestPrelude || !commutes(value, twins.regions[0], value)) return false;
    for (const Value operand : body_.operands(value))
      if (!bringForward(operand, twins, depth + 1)) return false;
    twins.prelude.push_back(value);
    return placed_[value] = true;
  }

  const ir::Module& module_;
  const ir::Body& body_;
  ir::Nesting nesting_;
  Accesses accesses_;
  Table<Value, bool> placed_;  // It comes before the code at hand.
  Twinning found_;
};

}  // namespace

std::optional<Twinning> findTwins(const ir::Module& module, const ir::Body& body) {
  if (body.insts.size() > kLargestSearchedBody || !repeatsARegion(module, body, body.entry)) return std::nullopt;
  return CandidateFinder(module, body).run();
}

}  // namespace ombre::opt
