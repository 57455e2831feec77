#include "middle/autodiff/autodiff.h"

#include <bit>

#include "ir/effects.h"
#include "middle/autodiff/forward.h"
#include "middle/autodiff/hoist.h"
#include "middle/autodiff/linearity.h"
#include "middle/autodiff/lost_derivatives.h"
#include "middle/autodiff/report.h"
#include "middle/autodiff/reverse.h"
#include "middle/autodiff/running_totals.h"
#include "middle/autodiff/stale_reads.h"
#include "middle/autodiff/strip_mine.h"

namespace ombre::autodiff {
namespace {

using ir::Op;
using ir::Value;

// In additions.
constexpr double kTangentCost = 3;
constexpr double kAdjointCost = 4;

constexpr double kCopiesOfAnInnerTape = 16;  // That an outer reverse derivative makes.

/// What is known of each innermost derivative of a body, before any is built.
class Analyses {
 public:
  struct Analysis {
    Activity activity;
    MustStore must;  // Empty in forward mode.
  };

  Analyses(const ir::Module& module, const ir::Body& body, const Options& options)
      : facts_(module, body, options.groupThreads) {
    ir::forEachInst(body, body.entry, [&](Value value) {
      if (!isInnermostDerivative(body, value)) return;
      Analysis& each = analyses_.emplace(value, Analysis{{facts_, value}}).first->second;
      if (!each.activity.derivative().isReverse) return;
      each.must = findMustStore(each.activity);
      wanted_.strips.insert(each.must.wanted.strips.begin(), each.must.wanted.strips.end());
      wanted_.snapshots.insert(each.must.wanted.snapshots.begin(), each.must.wanted.snapshots.end());
    });
  }

  const ir::Nesting& nesting() const { return facts_.dependence.nesting(); }
  const WantedLoops& wanted() const { return wanted_; }
  /// Null unless the value is an innermost derivative.
  const Analysis* of(Value value) const {
    const auto found = analyses_.find(value);
    return found == analyses_.end() ? nullptr : &found->second;
  }

 private:
  BodyFacts facts_;
  std::unordered_map<Value, Analysis> analyses_;
  WantedLoops wanted_;
};

class Differentiator : public ir::Rewriter {
 public:
  Differentiator(Mapping& mapping, const Analyses& analyses, const Options& options)
      : Rewriter(mapping), analyses_(analyses), options_(options) {
    ir::forEachInst(old, old.entry, [&](Value value) {
      // An array may get a shadow.
      if (old.op(value) == Op::Var) wordsTaken_ += 2.0 * ir::elementCount(types, old, value);
      if (needsTapeMemory(value)) ++tapesToPlan_;
    });
  }

 private:
  bool needsTapeMemory(Value value) const {
    return old.op(value) == Op::Reverse && analyses_.of(value) != nullptr &&
           ir::anyInst(old, old[value].blocks[0], [&](Value inner) { return old.op(inner) == Op::Loop; });
  }

  /// An equal share of what is left, less what the derivatives further out will make of it.
  double wordsForTape(Value derivative) const {
    double words = (options_.localWords - wordsTaken_) / std::max(tapesToPlan_, 1);
    const ir::Nesting& nesting = analyses_.nesting();
    for (Value at = derivative; nesting.blockOf(at) != old.entry;) {
      at = nesting.ownerOf(nesting.blockOf(at));
      if (isDerivative(old, at)) words /= old.op(at) == Op::Forward ? 2 : kCopiesOfAnInnerTape;
    }
    return words;
  }

  void rewrite(Value value) override {
    const ir::BlockId block = old[value].blocks[0];
    const Analyses::Analysis* analysis = block ? analyses_.of(value) : nullptr;
    if (analysis == nullptr) return copy(value);
    activity_ = &analysis->activity;
    const Derivative& derivative = activity_->derivative();
    std::optional<Plan> plan;
    if (derivative.isReverse) plan = planReverse(*activity_, analysis->must, options_, wordsForTape(value));
    if (plan && canGoForward(derivative, *plan) && savingsOfForward(block, *plan, 1) > 0) plan.reset();
    if (plan) wordsTaken_ += plan->words;
    if (needsTapeMemory(value)) --tapesToPlan_;
    if (derivative.isReverse && options_.reportTape) options_.reportTape(describeTape(*activity_, plan));
    if (plan)
      reverse(mapping_, *activity_, analysis->must, *plan, options_.reportsFailures);
    else
      linearize(mapping_, *activity_);
    for (size_t i = 0; i < old[block].yields.size(); ++i) bind(ir::Body::result(value, i), map(old[block].yields[i]));
  }

  /// Whether tangents could stand in for adjoints: nothing but the inputs gets a gradient, and no other thread has a
  /// share in it. That is of use only where a Loop would need a tape. What a bound means must not depend on it.
  bool canGoForward(const Derivative& derivative, const Plan& plan) const {
    if (derivative.inputs.empty() || plan.trustsHints || !activity_->shared().empty()) return false;
    if (std::ranges::all_of(plan.loops, [](const auto& loop) { return loop.second.order == Order::Forward; }))
      return false;
    return !ir::anyInst(old, derivative.block, [&](Value value) {
      const Op op = old.op(value);
      if (op == Op::DiffOut) return !ir::varOf(old, old.operand(value, 1));
      // A tangent starts at one whatever the seed, so scaling a loss would not keep it in the range of a half.
      if (ir::isArithmetic(op) && old.type(value) == ir::kF16 && activity_->isActive(value)) return true;
      return op == Op::BackwardRule || op == Op::Watch || op == Op::DiffStore ||
             (ir::isWave(op) && activity_->isActive(value));
    });
  }

  /// `reruns` is how often a reverse sweep would compute the block's values again.
  double savingsOfForward(ir::BlockId block, const Plan& plan, double reruns) const {
    double savings = 0;
    for (const Value value : old[block].insts) {
      const Op op = old.op(value);
      if (op == Op::If)
        savings +=
            savingsOfForward(old[value].blocks[0], plan, reruns) + savingsOfForward(old[value].blocks[1], plan, reruns);
      if (op == Op::Loop) savings += ir::expectedTrips(old, value) * savingsPerIteration(value, plan, reruns);
      savings += (reruns - 1) * ir::costOf(op) + (plan.kept.contains(value) ? kTapeCost : 0);
      const bool isAccess = op == Op::Load || op == Op::Store;
      const int tangents =
          std::popcount(activity_->inputsOf(isAccess ? ir::rootOf(old, old.operand(value, 0)) : value));
      if (tangents != 0 && op != Op::Var)
        savings += (kAdjointCost - kTangentCost * tangents) * (isAccess ? ir::costOf(op) : 1);
    }
    return savings;
  }

  double savingsPerIteration(Value loop, const Plan& plan, double reruns) const {
    const auto planned = plan.loops.find(loop);
    if (planned == plan.loops.end()) return savingsOfForward(old[loop].blocks[0], plan, reruns);
    double words = static_cast<double>(planned->second.state.size());
    for (const Value var : planned->second.arrays) words += wordsOfCopy(*activity_, var);
    const bool refills = planned->second.order == Order::Checkpointed &&
                         ir::expectedTrips(old, loop) > 1 << planned->second.checkpoints.lowBits;
    return words * kTapeCost + savingsOfForward(old[loop].blocks[0], plan, reruns + (refills ? 2 : 1));
  }

  const Analyses& analyses_;
  const Options& options_;
  const Activity* activity_ = nullptr;  // Of the derivative at hand.
  double wordsTaken_ = 0;
  int tapesToPlan_ = 0;
};

}  // namespace

std::optional<ir::Body> differentiate(ir::Module& module, ir::Body& body, const Options& options) {
  if (!ir::anyInst(body, body.entry, [&](Value value) { return isDerivative(body, value); })) return std::nullopt;
  reportLostDerivatives(module, body, options.report);
  reportStaleReads(module, body, options.report);
  prepareForwardRules(module, body);
  if (std::optional<ir::Body> sunk = takeBackTotalsOnce(module, body)) body = std::move(*sunk);
  hoistArraysOutOfBranches(module, body);
  std::optional<Analyses> analyses(std::in_place, module, body, options);
  if (const WantedLoops& wanted = analyses->wanted(); !wanted.strips.empty() || !wanted.snapshots.empty()) {
    body = stripMineLoops(module, body, wanted);
    analyses.emplace(module, body, options);
  }
  return ir::rewriteWith<Differentiator>(module, body, *analyses, options);
}

}  // namespace ombre::autodiff
