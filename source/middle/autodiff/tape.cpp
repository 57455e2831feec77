#include "middle/autodiff/tape.h"

#include "ir/effects.h"
#include "middle/autodiff/groupshared_slices.h"
#include "middle/autodiff/shadows.h"

namespace ombre::autodiff {

using ir::Op;
using ir::Value;

Tape::Tape(ir::Rewriter& rewriter, const Activity& activity, const Plan& plan)
    : rewriter_(rewriter),
      old_(rewriter.old),
      b_(rewriter.b),
      activity_(activity),
      nesting_(activity.nesting()),
      plan_(plan),
      overran_(b_.declare(b_.boolean(false))) {}

void Tape::declare(ir::BlockId home) {
  const auto stored = plan_.stored.find(home);
  if (stored == plan_.stored.end()) return;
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
    for (const Value var : plan.arrays) vars.arrays.push_back(makeCopies(var, plan.slotCount()));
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

Tape::Copies Tape::makeCopies(Value array, uint32_t slots) {
  Copies copies;
  for (const auto& [type, count] : sizeOfCopy(activity_, array)) copies[type] = makeArray(b_, type, slots * count);
  return copies;
}

void Tape::move(Move way, Value array, const Copies& copies, Value slot) {
  const std::map<ir::TypeId, uint32_t> size = sizeOfCopy(activity_, array);
  const auto moveScalar = [&](Value element, Value at) {
    const ir::TypeId type = b_.pointee(element);
    const Value copy = b_.access(copies.at(type), b_.add(b_.mul(slot, b_.u32(size.at(type))), at));
    way == Move::Save ? b_.store(copy, b_.load(element)) : b_.store(element, b_.load(copy));
  };
  const Value whole = rewriter_.map(array);
  if (old_.op(array) == Op::Var)
    return b_.repeat(size.begin()->second, [&](Value at) { moveScalar(b_.access(whole, at), at); });
  std::map<ir::TypeId, ir::Cell> moved;
  for (const auto& [type, count] : size) moved[type] = b_.declare(b_.u32(0));
  waitForGroup(b_);
  forEachInShare(b_, whole, [&](Value element) {
    const ir::Cell at = moved.at(b_.pointee(element));
    moveScalar(element, b_.get(at));
    b_.set(at, b_.add(b_.get(at), b_.u32(1)));
  });
  waitForGroup(b_);
}

void Tape::freeze(Value loop) {
  const std::vector<Value>& frozen = plan_.loops.at(loop).frozen;
  for (size_t i = 0; i < frozen.size(); ++i)
    move(Move::Save, frozen[i], {{ir::elementType(b_.types(), old_, frozen[i]), frozenCopy(loop, i)}}, b_.u32(0));
}

void Tape::preservingShared(Value loop, Callback<void()> sweep) {
  std::vector<std::pair<Value, Copies>> saved;
  for (const Value array : plan_.loops.at(loop).arrays)
    if (old_.op(array) == Op::Global) saved.emplace_back(array, makeCopies(array, 1));
  for (const auto& [array, copies] : saved) move(Move::Save, array, copies, b_.u32(0));
  sweep();
  for (const auto& [array, copies] : saved) move(Move::Restore, array, copies, b_.u32(0));
}

void Tape::save(Value loop, Value iteration) {
  const LoopPlan& plan = plan_.loops.at(loop);
  if (plan.state.empty() && plan.arrays.empty()) return;
  const LoopVars& vars = loops_.at(loop);
  const Value slot = slotOf(loop, iteration, true);
  for (size_t i = 0; i < plan.state.size(); ++i)
    b_.store(b_.access(vars.state[i], slot), rewriter_.map(old_.block(loop).params[plan.state[i]]));
  for (size_t i = 0; i < plan.arrays.size(); ++i) move(Move::Save, plan.arrays[i], vars.arrays[i], slot);
}

void Tape::restore(Value loop, Value iteration) {
  const LoopPlan& plan = plan_.loops.at(loop);
  if (plan.state.empty() && plan.arrays.empty()) return;
  const LoopVars& vars = loops_.at(loop);
  const Value slot = slotOf(loop, iteration, false);
  for (size_t i = 0; i < plan.state.size(); ++i)
    rewriter_.bind(old_.block(loop).params[plan.state[i]], b_.load(b_.access(vars.state[i], slot)));
  for (size_t i = 0; i < plan.arrays.size(); ++i) {
    if (old_.op(plan.arrays[i]) == Op::Var)
      rewriter_.bind(plan.arrays[i], b_.variable(b_.types()[old_.type(plan.arrays[i])].element));
    move(Move::Restore, plan.arrays[i], vars.arrays[i], slot);
  }
}

}  // namespace ombre::autodiff
