#include "middle/flatten/memory_uses.h"

#include "ir/effects.h"
#include "ir/nesting.h"

namespace ombre::flatten {

using ir::Op;

uint8_t MemoryUses::of(ir::FunctionId id) {
  if (const auto [known, isNew] = known_.try_emplace(id, 0); !isNew) return known->second;
  const ir::Function& function = module_[id];
  uint8_t uses = function.backwardRule && writes(function.backwardRule) ? kGathers : 0;
  ir::forEachInst(function.body, function.body.entry, [&](ir::Value value) { uses |= of(function.body, value); });
  for (const ir::Inst& inst : function.body.insts) {  // A Global is in no block.
    const ir::Type& type = module_.types[inst.type];
    if (inst.op == Op::Global && type.kind == ir::Kind::Ref && type.space == ir::Space::Local) uses |= kStatics;
  }
  return known_[id] = uses;
}

uint8_t MemoryUses::of(const ir::Body& body, ir::Value value) {
  const Op op = body.op(value);
  if (op == Op::Call || op == Op::CallForward || op == Op::CallBackward) {
    const uint8_t uses = of(ir::FunctionId(body[value].imm));
    return op != Op::Call && (uses & kGathers) != 0 ? uses | kReads | kWrites | kDifferentiates : uses;
  }
  if (op == Op::DiffIn || op == Op::DiffOut) return kGathers | kDiffAccess;
  if (op == Op::WithGradients) return kGathers | kPairs;
  if (op == Op::DiffStore) return kWrites;
  if (op != Op::Load && op != Op::Store && !ir::isAtomic(op)) return 0;
  const ir::Space space = ir::spaceOf(module_.types, body, body.operand(value, 0));
  if (space == ir::Space::Local && !ir::isAtomic(op)) return 0;
  return (op == Op::Load ? kReads : kWrites) | (space == ir::Space::Shared ? kShared : 0);
}

}  // namespace ombre::flatten
