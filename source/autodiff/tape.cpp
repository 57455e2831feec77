#include "autodiff/tape.h"

#include "autodiff/shadows.h"
#include "ir/effects.h"

namespace ombre::autodiff {

using ir::Op;
using ir::Value;

Tape::Tape(ir::Rewriter& rewriter, const ir::Nesting& nesting, const Plan& plan)
    : rewriter_(rewriter),
      old_(rewriter.old),
      b_(rewriter.b),
      nesting_(nesting),
      plan_(plan),
      overran_(b_.declare(b_.boolean(false))) {}

void Tape::declare(ir::BlockId home) {
  const auto stored = plan_.stored.find(home);
  if (stored == plan_.stored.end()) return;
  const auto arrayFor = [&](Value var, uint32_t copies) {
    return makeArray(b_, ir::elementType(b_.types(), old_, var), copies * ir::elementCount(b_.types(), old_, var));
  };
  for (const Value value : stored->second) {
    if (old_.op(value) != Op::Loop) {
      const auto slots = static_cast<uint32_t>(slotsOf(old_, nesting_, value, plan_.kept.at(value)));
      kept_[value] = makeArray(b_, keptType(old_, value), slots);
      continue;
    }
    const LoopPlan& plan = plan_.loops.at(value);
    LoopVars& vars = loops_[value] = {b_.variable(ir::kU32)};
    for (const size_t index : plan.state)
      vars.state.push_back(makeArray(b_, old_.type(old_.block(value).params[index]), plan.slotCount()));
    for (const Value var : plan.arrays) vars.arrays.push_back(arrayFor(var, plan.slotCount()));
    for (const Value var : plan.frozen) vars.frozen.push_back(b_.variable(b_.types()[old_.type(var)].element));
  }
}

Value Tape::clamped(Value iteration, Bound bound, bool writing) {
  if (bound.proven) return iteration;
  if (writing) b_.set(overran_, b_.binary(Op::Or, overran(), b_.compare(Op::Le, b_.u32(bound.most), iteration)));
  return b_.binary(Op::Min, iteration, b_.u32(bound.most - 1));
}

Value Tape::slotOf(Value value, bool writing) {
  Value slot = b_.u32(0);
  uint32_t stride = 1;
  nesting_.forEachLoop(value, plan_.kept.at(value).home, [&](Value loop) {
    const Bound bound = boundOf(old_, loop);
    slot = b_.add(slot, b_.mul(clamped(iterations_.at(loop), bound, writing), b_.u32(stride)));
    stride *= bound.most;
  });
  return b_.access(kept_.at(value), slot);
}

void Tape::keep(Value value, Value made) { b_.store(slotOf(value, true), made); }

Value Tape::recall(Value value) { return b_.load(slotOf(value, false)); }

Value Tape::slotOf(Value loop, Value iteration, bool writing) {
  const LoopPlan& plan = plan_.loops.at(loop);
  return plan.order == Order::Checkpointed ? plan.checkpoints.slotOf(b_, iteration)
                                           : clamped(iteration, plan.bound, writing);
}

void Tape::forEachElement(Value var, Value store, Value slot, Callback<void(Value, Value)> visit) {
  const uint32_t count = ir::elementCount(b_.types(), old_, var);
  const auto elementOf = [&](Value whole, Value at) {
    return b_.types().isAggregate(b_.pointee(whole)) ? b_.access(whole, at) : whole;
  };
  b_.repeat(count, [&](Value at) {
    visit(elementOf(rewriter_.map(var), at), elementOf(store, b_.add(b_.mul(slot, b_.u32(count)), at)));
  });
}

void Tape::freeze(Value loop) {
  const std::vector<Value>& frozen = plan_.loops.at(loop).frozen;
  for (size_t i = 0; i < frozen.size(); ++i)
    forEachElement(frozen[i], frozenCopy(loop, i), b_.u32(0),
                   [&](Value element, Value copy) { b_.store(copy, b_.load(element)); });
}

void Tape::save(Value loop, Value iteration) {
  const LoopPlan& plan = plan_.loops.at(loop);
  if (plan.state.empty() && plan.arrays.empty()) return;
  const LoopVars& vars = loops_.at(loop);
  const Value slot = slotOf(loop, iteration, true);
  for (size_t i = 0; i < plan.state.size(); ++i)
    b_.store(b_.access(vars.state[i], slot), rewriter_.map(old_.block(loop).params[plan.state[i]]));
  for (size_t i = 0; i < plan.arrays.size(); ++i)
    forEachElement(plan.arrays[i], vars.arrays[i], slot,
                   [&](Value element, Value copy) { b_.store(copy, b_.load(element)); });
}

void Tape::restore(Value loop, Value iteration) {
  const LoopPlan& plan = plan_.loops.at(loop);
  if (plan.state.empty() && plan.arrays.empty()) return;
  const LoopVars& vars = loops_.at(loop);
  const Value slot = slotOf(loop, iteration, false);
  for (size_t i = 0; i < plan.state.size(); ++i)
    rewriter_.bind(old_.block(loop).params[plan.state[i]], b_.load(b_.access(vars.state[i], slot)));
  for (size_t i = 0; i < plan.arrays.size(); ++i) {
    rewriter_.bind(plan.arrays[i], b_.variable(b_.types()[old_.type(plan.arrays[i])].element));
    forEachElement(plan.arrays[i], vars.arrays[i], slot,
                   [&](Value element, Value copy) { b_.store(element, b_.load(copy)); });
  }
}

}  // namespace ombre::autodiff
