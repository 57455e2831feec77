#include "middle/flatten/memory_uses.h"

#include "ir/effects.h"
#include "ir/nesting.h"

namespace ombre::flatten {

using ir::Op;

MemoryUses::Uses MemoryUses::of(ir::FunctionId id) {
  if (const auto [known, isNew] = known_.try_emplace(id, 0); !isNew) return known->second;
  const ir::Function& function = module_[id];
  Uses uses = hasCollectingRule(id) ? kGathers | kCollectedByRule : 0;
  if (function.primalSubstitute) uses |= of(function.primalSubstitute) & (kGathers | kCollectedByRule | kDiffAccess);
  ir::forEachInst(function.body, function.body.entry, [&](ir::Value value) { uses |= of(function.body, value); });
  for (const ir::Inst& inst : function.body.insts) {  // A Global is in no block.
    const ir::Type& type = module_.types[inst.type];
    if (type.kind != ir::Kind::Ref) continue;
    if (type.space != ir::Space::Local) uses |= kAddresses;
    if (inst.op == Op::Global && type.space == ir::Space::Local) {
      const ir::Cut loss = lossInInitialiser(ir::GlobalId(inst.imm));
      uses |= kStatics | (loss == ir::Cut::Stated ? 0 : kGathers) | (loss == ir::Cut::EarlyBuffer ? kDiffAccess : 0);
    }
    if (inst.op == Op::Global && type.space == ir::Space::Shared) uses |= kShared;
  }
  return known_[id] = uses;
}

MemoryUses::Uses MemoryUses::of(const ir::Body& body, ir::Value value) {
  const Op op = body.op(value);
  if (op == Op::Call || op == Op::CallForward || op == Op::CallBackward) return ofCall(body, value);
  if (op == Op::DiffIn || op == Op::DiffOut) return kGathers | kDiffAccess;
  if (op == Op::WithGradients) return kGathers | kPairs;
  if (op == Op::DiffStore || op == Op::TextureStore) return kWrites;
  if (op == Op::TextureLoad) return kReads;
  if (ir::isAtomic(op)) return kWrites | ofAccess(body, body.operand(value, 0), kWrites);
  if (op == Op::Asm) return ofAssembly(body, value);
  if (op != Op::Load && op != Op::Store) return 0;
  return ofAccess(body, body.operand(value, 0), op == Op::Load ? kReads : kWrites);
}

MemoryUses::Uses MemoryUses::ofCall(const ir::Body& body, ir::Value call) {
  const ir::FunctionId callee(body[call].imm);
  const Uses own = of(callee);
  Uses uses = own & ~kWritesParameter;
  if (module_[callee].differentiability == ir::Differentiability::Constant) uses &= ~kCollectedByRule;
  if (body.op(call) != Op::Call && (own & kGathers) != 0)
    uses |= kReads | (body.op(call) == Op::CallForward ? kPushesForward : kWrites);
  const ir::Values operands = body.operands(call);
  for (size_t i = 0; i < operands.size(); ++i) {
    const ir::Type& type = module_.types[body.type(operands[i])];
    // The parameters of a derivative are not those of its function.
    const ir::Parameter* parameter = body.op(call) == Op::Call ? &module_[callee].parameters[i] : nullptr;
    if (type.kind != ir::Kind::Ref || (parameter != nullptr && parameter->passing == ir::Passing::In)) continue;
    const bool isWritten = parameter == nullptr || (parameter->isWritten() && (own & kWritesParameter) != 0);
    uses |= ofAccess(body, operands[i], isWritten ? kReads | kWrites : kReads);
  }
  return uses;
}

MemoryUses::Uses MemoryUses::ofAssembly(const ir::Body& body, ir::Value block) {
  const Uses access = (ir::effectsOf(module_, body, block) & ir::kWrites) != 0 ? kReads | kWrites : kReads;
  Uses uses = 0;
  for (const ir::Value operand : body.operands(block))
    if (module_.types[body.type(operand)].kind == ir::Kind::Ref) uses |= ofAccess(body, operand, access);
  return uses;
}

MemoryUses::Uses MemoryUses::ofAccess(const ir::Body& body, ir::Value address, Uses access) {
  const ir::Space space = ir::spaceOf(module_.types, body, address);
  if (space != ir::Space::Local) return access | (space == ir::Space::Shared ? kShared : 0);
  const ir::Value root = ir::rootOf(body, address);
  if (body.op(root) == Op::Detach) return ofAccess(body, body.operand(root, 0), access);
  if (body.op(root) == Op::Param) return (access & kWrites) != 0 ? kWritesParameter : 0;
  if (body.op(root) == Op::Global) return (access & kWrites) != 0 ? kWritesStatics : 0;
  if (body.op(root) != Op::Call) return 0;
  // A `ref` accessor gives a place of its own, or one within its `this`.
  if ((of(ir::FunctionId(body[root].imm)) & kAddresses) != 0) return access;
  const ir::Values operands = body.operands(root);
  const bool isWithinThis = !operands.empty() && module_.types[body.type(operands[0])].kind == ir::Kind::Ref;
  return isWithinThis ? ofAccess(body, operands[0], access) : 0;
}

}  // namespace ombre::flatten
