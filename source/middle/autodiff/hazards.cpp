#include "middle/autodiff/hazards.h"

#include <algorithm>

#include "ir/effects.h"
#include "middle/autodiff/aliasing.h"

namespace ombre::autodiff {

using ir::Op;
using ir::Value;

Hazards::Hazards(const Activity& activity)
    : activity_(activity),
      module_(activity.module()),
      body_(activity.body()),
      dependence_(activity.dependence()),
      nesting_(activity.nesting()),
      block_(activity.derivative().block) {
  ir::forEachInst(body_, block_, [&](Value value) {
    const Op op = body_.op(value);
    const uint8_t effects = ir::effectsOf(module_, body_, value);
    const bool deferred = nesting_.isDeferred(value, block_);
    if (op == Op::DiffIn || op == Op::DiffOut) {
      note(value, body_.operand(value, 1), true);
    } else if (op == Op::Asm && (effects & ir::kWrites) != 0) {
      for (const Value operand : body_.operands(value))
        if (module_.types[body_.type(operand)].kind == ir::Kind::Ref) note(value, operand, deferred);
    } else if (op == Op::Load || op == Op::Store || op == Op::DiffStore || ir::isAtomic(op)) {
      const Value address = body_.operand(value, 0);
      if ((effects & ir::kWrites) != 0) note(value, address, deferred || op == Op::DiffStore);
      if ((effects & ir::kReads) == 0) return;
      for (const uint64_t memory : memoriesOf(activity_, address)) reads_[memory] = value;
      readsThroughPointer_ =
          readsThroughPointer_ || ir::aliasingSpaceOf(module_.types, body_, address) == ir::Space::Device;
    }
  });
}

void Hazards::note(Value inst, Value address, bool inReverseSweep) {
  const Write write{inst, inReverseSweep ? UINT32_MAX : nesting_.position(inst)};
  const auto update = [&](Write& last) { last = write.time > last.time ? write : last; };
  if (ir::spaceOf(module_.types, body_, address) == ir::Space::Shared)
    sharedWrites_[ir::rootOf(body_, address)].push_back(inst);
  for (const uint64_t memory : memoriesOf(activity_, address)) update(lastWrites_[memory]);
  // A pointer may lead anywhere. But gradients that all threads add up cannot lie on what they read: that would race.
  if (inReverseSweep && body_.op(inst) != Op::Store) return;
  const ir::Space space = ir::aliasingSpaceOf(module_.types, body_, address);
  if (space == ir::Space::Device) update(lastThroughPointer_);
  if (space == ir::Space::Storage) update(lastToBuffer_);
}

/// Writes that stand after this position may follow the load.
uint32_t Hazards::horizonOf(Value load, ir::BlockId scope) const {
  uint32_t horizon = nesting_.position(load);
  nesting_.forEachLoop(load, scope, [&](Value loop) { horizon = nesting_.position(loop); });
  return horizon;
}

Value Hazards::overwriterOf(Value load, ir::BlockId scope) const {
  const Value address = body_.operand(load, 0);
  const uint32_t horizon = horizonOf(load, scope);
  if (const Value root = ir::rootOf(body_, address);
      scope != block_ || (body_.op(root) == Op::Var && nesting_.contains(block_, root))) {
    const ir::Values writes = writesTo(root);
    const auto next =
        std::ranges::upper_bound(writes, horizon, {}, [&](Value write) { return nesting_.position(write); });
    return next != writes.end() && nesting_.contains(scope, *next) ? *next : Value();
  }
  for (const uint64_t memory : memoriesOf(activity_, address)) {
    const auto same = lastWrites_.find(memory);
    if (same != lastWrites_.end() && same->second.time > horizon) return same->second.inst;
  }
  const ir::Space space = ir::aliasingSpaceOf(module_.types, body_, address);
  if (space != ir::Space::Device && space != ir::Space::Storage) return {};
  if (lastThroughPointer_.time > horizon) return lastThroughPointer_.inst;
  return space == ir::Space::Device && lastToBuffer_.time > horizon ? lastToBuffer_.inst : Value();
}

ir::Values Hazards::writesTo(Value root) const {
  const auto shared = sharedWrites_.find(root);
  return shared == sharedWrites_.end() ? dependence_.writesTo(root) : shared->second;
}

bool Hazards::isReadBack(Value store) const {
  const bool adds = addsTo(body_, store);
  return (!adds && readsThroughPointer_) ||
         std::ranges::any_of(memoriesOf(activity_, body_.operand(store, 0)), [&](uint64_t memory) {
           const auto read = reads_.find(memory);
           // Taking an add back costs a rounding, so it is left undone unless a read surely waits for it.
           return read != reads_.end() && (!adds || nesting_.position(read->second) > horizonOf(store, block_));
         });
}

}  // namespace ombre::autodiff
