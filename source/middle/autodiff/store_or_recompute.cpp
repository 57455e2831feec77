#include "middle/autodiff/store_or_recompute.h"

#include <algorithm>
#include <cmath>

#include "ir/effects.h"
#include "ir/loops.h"
#include "middle/autodiff/min_cut.h"

namespace ombre::autodiff {
namespace {

using ir::Op;
using ir::Value;

// In additions.

constexpr int64_t kGatherCost = 32;
constexpr uint32_t kWorthARegister = 4;

constexpr int kDeepestBranch = 3;       // Each level passes on all that those within it keep.
constexpr size_t kLargestCut = 20'000;  // In values.

class StoreChooser {
 public:
  StoreChooser(const PlanSoFar& known, ir::BlockId home)
      : known_(known),
        activity_(known.activity),
        body_(activity_.body()),
        nesting_(activity_.nesting()),
        home_(home),
        atHome_(known.recomputations.at(home).needed),
        plan_(known.plan) {}

  WorthStoring run() {
    visit(home_, 0);
    return std::move(chosen_);
  }

 private:
  void visit(ir::BlockId block, int depth) {
    for (const Value value : body_[block].insts) {
      if (!atHome_.contains(value)) continue;
      if (body_.op(value) == Op::If && depth < kDeepestBranch && known_.must.pulledBack.contains(value))
        visitBranch(value, depth);
      const auto loop = plan_.loops.find(value);
      if (loop == plan_.loops.end()) continue;
      const LoopPlan& plan = loop->second;
      if (!nesting_.contains(home_, plan.home)) continue;
      chosen_.loops.push_back(value);
      if (plan.bound.proven && plan.order != Order::Checkpointed) cutLoop(value, plan);
    }
  }

  /// Outside any loop, a kept value is just a register.
  void visitBranch(Value branch, int depth) {
    for (const ir::BlockId block : body_[branch].blocks) {
      const std::unordered_set<Value>& needed = known_.recomputations.at(block).needed;
      const auto consider = [&](Value value) {
        if (needed.contains(value) && ir::isScalar(body_.type(value))) chosen_.values.push_back(value);
      };
      for (const Value value : body_[block].insts) {
        if (ir::costOf(body_.op(value)) >= kWorthARegister) consider(value);
        for (size_t i = 0; body_.op(value) == Op::Loop && i < body_.resultCount(value); ++i)
          consider(ir::Body::result(value, i));
      }
      visit(block, depth + 1);
    }
  }

  double costOf(Value value) const {
    const Op op = body_.op(value);
    if (op == Op::Load && activity_.variationOf(body_.operand(value, 0)) != ir::Variation::Uniform) return kGatherCost;
    double cost = ir::costOf(op);
    for (const ir::BlockId block : body_[value].blocks)
      for (size_t i = 0; block && op != Op::BackwardRule && i < body_[block].insts.size(); ++i)
        cost += costOf(body_[block].insts[i]);
    return op == Op::Loop ? cost * ir::expectedTrips(body_, value) : cost;
  }

  Choice choiceFor(Value value, const LoopPlan& plan) const {
    const int64_t tapeCost =
        kTapeCost * (ir::isScalar(body_.type(value)) && ir::bitWidth(body_.type(value)) <= 32 ? 1 : 2);
    if (body_.op(value) == Op::Param) return {std::ranges::binary_search(plan.state, body_[value].imm) ? tapeCost : 0};
    if (plan_.kept.contains(value)) return {};
    const bool canKeep = ir::isScalar(body_.type(value)) && atHome_.contains(value);
    // What only one result of an If or Loop needs goes with that result, so they share its cost.
    double cost = body_.resultCount(value) == 0 ? costOf(value) : 0;
    if (body_.op(value) == Op::Result)
      cost = costOf(body_.owner(value)) / static_cast<double>(body_.resultCount(body_.owner(value)));
    return {static_cast<int64_t>(std::min(cost, 1e9)), canKeep ? tapeCost : Choice::kImpossible};
  }

  void cutLoop(Value loop, const LoopPlan& plan) {
    const ir::BlockId block = body_[loop].blocks[0];
    const Recomputation& recomputation = known_.recomputations.at(block);
    if (recomputation.needed.size() > kLargestCut) return;
    std::vector<Value> values;
    std::vector<Choice> choices;
    std::unordered_map<Value, uint32_t> numbers;
    // What is within an If or Loop counts as that.
    const auto numberOf = [&](Value value) {
      while (nesting_.blockOf(value) != block) value = nesting_.ownerOf(nesting_.blockOf(value));
      const auto [at, isNew] = numbers.try_emplace(value, values.size());
      if (isNew) values.push_back(value);
      if (isNew) choices.push_back(choiceFor(value, plan));
      return at->second;
    };
    for (const Value value : recomputation.required)
      if (nesting_.contains(block, value)) choices[numberOf(value)].required = true;
    for (const auto& [value, input] : recomputation.needs) {
      if (!nesting_.contains(block, value) || !nesting_.contains(block, input)) continue;
      const uint32_t user = numberOf(value), used = numberOf(input);
      if (user != used) choices[user].inputs.push_back(used);
    }
    const std::vector<uint32_t> kept = cheapestToKeep(choices);
    if (kept.size() * plan.bound.most > known_.loopBudget) return;
    for (const uint32_t number : kept) chosen_.values.push_back(values[number]);
  }

  const PlanSoFar& known_;
  const Activity& activity_;
  const ir::Body& body_;
  const ir::Nesting& nesting_;
  ir::BlockId home_;
  const std::unordered_set<Value>& atHome_;
  const Plan& plan_;
  WorthStoring chosen_;
};

}  // namespace

WorthStoring storeOrRecompute(const PlanSoFar& known, ir::BlockId home) { return StoreChooser(known, home).run(); }

}  // namespace ombre::autodiff
