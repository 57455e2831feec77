#include "middle/autodiff/autodiff.h"

#include <bit>

#include "ir/effects.h"
#include "middle/autodiff/forward.h"
#include "middle/autodiff/hoist.h"
#include "middle/autodiff/linearity.h"
#include "middle/autodiff/report.h"
#include "middle/autodiff/reverse.h"
#include "middle/autodiff/strip_mine.h"

namespace ombre::autodiff {
namespace {

using ir::Op;
using ir::Value;

// In additions.
constexpr double kTangentCost = 3;
constexpr double kAdjointCost = 4;

constexpr double kCopiesOfAnInnerTape = 16;  // That an outer reverse derivative makes.

class Differentiator : public ir::Rewriter {
 public:
  Differentiator(Mapping& mapping, const Options& options)
      : Rewriter(mapping), options_(options), activity_(b.module(), old) {
    ir::forEachInst(old, old.entry, [&](Value value) {
      // An array may get a shadow.
      if (old.op(value) == Op::Var) wordsTaken_ += 2.0 * ir::elementCount(types, old, value);
      if (needsTapeMemory(value)) ++tapesToPlan_;
    });
  }

 private:
  bool needsTapeMemory(Value value) const {
    return old.op(value) == Op::Reverse && isInnermostDerivative(old, value) &&
           ir::anyInst(old, old[value].blocks[0], [&](Value inner) { return old.op(inner) == Op::Loop; });
  }

  /// An equal share of what is left, less what the derivatives further out will make of it.
  double wordsForTape(Value derivative) const {
    double words = (options_.localWords - wordsTaken_) / std::max(tapesToPlan_, 1);
    for (Value at = derivative; activity_.nesting().blockOf(at) != old.entry;) {
      at = activity_.nesting().ownerOf(activity_.nesting().blockOf(at));
      if (isDerivative(old, at)) words /= old.op(at) == Op::Forward ? 2 : kCopiesOfAnInnerTape;
    }
    return words;
  }

  void rewrite(Value value) override {
    const ir::BlockId block = old[value].blocks[0];
    if (!isInnermostDerivative(old, value)) return copy(value);
    activity_.analyse(value);
    const Derivative& derivative = activity_.derivative();
    std::optional<Plan> plan;
    if (derivative.isReverse) plan = planReverse(activity_, options_, wordsForTape(value));
    if (plan && canGoForward(derivative, *plan) && savingsOfForward(block, *plan, 1) > 0) plan.reset();
    if (plan) wordsTaken_ += plan->words;
    if (needsTapeMemory(value)) --tapesToPlan_;
    if (derivative.isReverse && options_.reportTape)
      options_.reportTape(describeTape(b.module(), old, activity_.nesting(), derivative, plan));
    if (plan)
      reverse(mapping_, activity_, *plan, options_.reportsFailures);
    else
      linearize(mapping_, activity_);
    for (size_t i = 0; i < old[block].yields.size(); ++i) bind(ir::Body::result(value, i), map(old[block].yields[i]));
  }

  /// Whether tangents could stand in for adjoints: nothing but the inputs gets a gradient, and no other thread has a
  /// share in it. That is of use only where a Loop would need a tape. What a bound means must not depend on it.
  bool canGoForward(const Derivative& derivative, const Plan& plan) const {
    if (derivative.inputs.empty() || plan.trustsHints || !activity_.shared().empty()) return false;
    if (std::ranges::all_of(plan.loops, [](const auto& loop) { return loop.second.order == Order::Forward; }))
      return false;
    return !ir::anyInst(old, derivative.block, [&](Value value) {
      const Op op = old.op(value);
      if (op == Op::DiffOut) return !ir::varOf(old, old.operand(value, 1));
      return op == Op::BackwardRule || op == Op::Watch || op == Op::DiffStore ||
             (ir::isWave(op) && activity_.isActive(value));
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
      const int tangents = std::popcount(activity_.inputsOf(isAccess ? ir::rootOf(old, old.operand(value, 0)) : value));
      if (tangents != 0 && op != Op::Var)
        savings += (kAdjointCost - kTangentCost * tangents) * (isAccess ? ir::costOf(op) : 1);
    }
    return savings;
  }

  double savingsPerIteration(Value loop, const Plan& plan, double reruns) const {
    const auto planned = plan.loops.find(loop);
    if (planned == plan.loops.end()) return savingsOfForward(old[loop].blocks[0], plan, reruns);
    double words = static_cast<double>(planned->second.state.size());
    for (const Value var : planned->second.arrays) words += wordsOfCopy(types, old, var, plan);
    const bool refills = planned->second.order == Order::Checkpointed &&
                         ir::expectedTrips(old, loop) > 1 << planned->second.checkpoints.lowBits;
    return words * kTapeCost + savingsOfForward(old[loop].blocks[0], plan, reruns + (refills ? 2 : 1));
  }

  const Options& options_;
  Activity activity_;
  double wordsTaken_ = 0;
  int tapesToPlan_ = 0;
};

}  // namespace

std::optional<ir::Body> differentiate(ir::Module& module, ir::Body& body, const Options& options) {
  if (!ir::anyInst(body, body.entry, [&](Value value) { return isDerivative(body, value); })) return std::nullopt;
  prepareForwardRules(module, body);
  hoistArraysOutOfBranches(module, body);
  if (std::optional<ir::Body> reshaped = stripMineLoops(module, body, options)) body = std::move(*reshaped);
  return ir::rewriteWith<Differentiator>(module, body, options);
}

}  // namespace ombre::autodiff
