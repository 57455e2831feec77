#include "ir/effects.h"
#include "ir/texture.h"

namespace ombre::ir {

uint8_t effectsOf(const Module& module, const Body& body, Op op, Values operands, uint64_t imm) {
  if (op == Op::Asm) return module.assemblies[imm].effects;
  if (isTexture(op) && op != Op::TextureStore && !hasImplicitLevel(op, imm))
    return op == Op::TextureLoad && module.types[body.type(operands[0])].resource.writable ? kReads : kPure;
  if (op == Op::Load) {
    const Space space = spaceOf(module.types, body, operands[0]);
    if (space == Space::Uniform || body.op(rootOf(body, operands[0])) == Op::Table) return kPure;
    // As a write, it keeps a loop that only waits for another thread.
    const Value owner(static_cast<uint32_t>(memoryOf(module.types, body, operands[0])));
    if (body.op(owner) == Op::Global && module.globals[GlobalId(body[owner].imm)].isVolatile) return kReads | kWrites;
  }
  return info(op).effects;
}

bool isParameter(const Types& types, const Body& body, Value value) {
  for (;; value = body.operand(value, 0)) {
    const Op op = body.op(value);
    if (op == Op::Access) {
      // The host decides how long a buffer is.
      const TypeId whole = types[body.type(body.operand(value, 0))].element;
      if (body.op(body.operand(value, 1)) != Op::Const || body[body.operand(value, 1)].imm >= types.partCount(whole))
        return false;
    } else if (op != Op::Contents &&
               (op != Op::Load || spaceOf(types, body, body.operand(value, 0)) != Space::Uniform)) {
      return op == Op::Global;
    }
  }
}

bool isPushed(const Module& module, const Body& body, Value address) {
  Value root = rootOf(body, address);
  const bool isInBlock = body.op(root) == Op::Contents && body.op(body.operand(root, 0)) == Op::Load;
  if (isInBlock) root = body.operand(body.operand(root, 0), 0);
  if (body.op(root) != Op::Global) return false;
  const GlobalKind kind = module.globals[GlobalId(body[root].imm)].kind;
  return kind == GlobalKind::PushConstant || (kind == GlobalKind::EntryParameter && !isInBlock);
}

bool isSpeculatable(const Module& module, const Body& body, Op op, TypeId type, Values operands) {
  const Types& types = module.types;
  if ((op == Op::Div || op == Op::Rem) && !isFloat(type))
    return body.op(operands[1]) == Op::Const && static_cast<int64_t>(body[operands[1]].imm) > 0;
  if (op == Op::FromHandle || op == Op::Texel) return false;
  if (op == Op::Access) return body.op(operands[1]) == Op::Const && isParameter(types, body, operands[0]);
  if (op != Op::Load) return info(op).effects == kPure && op != Op::Length;
  const Value address = operands[0];
  if (!isParameter(types, body, address) || spaceOf(types, body, address) != Space::Uniform) return false;
  const bool isSpecConstant =
      body.op(address) == Op::Global && module.globals[GlobalId(body[address].imm)].kind == GlobalKind::SpecConstant;
  return types[type].kind == Kind::Resource || isSpecConstant || isPushed(module, body, address);
}

uint32_t costOf(Op op) {
  switch (op) {
    case Op::Var:
    case Op::Access:
    case Op::Contents:
    case Op::Construct:
    case Op::Extract:
    case Op::Bitcast:
    case Op::TangentOf:
    case Op::WithTangent:
    case Op::DiffIn:
    case Op::DiffOut: return 0;
    case Op::Div:
    case Op::Rem:
    case Op::Sqrt:
    case Op::Rsqrt: return 4;
    case Op::Load:
    case Op::Store: return 8;
    default: break;
  }
  return has(op, kTranscendental) || isAtomic(op) || isWave(op) || isOpaque(op) ? 16 : 1;
}

Value rootOf(const Body& body, Value address) {
  while (body.op(address) == Op::Access || body.op(address) == Op::Offset || body.op(address) == Op::View)
    address = body.operand(address, 0);
  return address;
}

Value queryOf(const Body& body, Value step) {
  if (body.op(step) != Op::Asm) return {};
  for (const Value operand : body.operands(step))
    if (body.op(operand) == Op::RayQuery) return operand;
  return {};
}

uint64_t memoryOf(const Types& types, const Body& body, Value address) {
  // A buffer or pointer is known by the shader parameter that holds it, however often that was loaded.
  Value at = rootOf(body, address);
  uint64_t path = 0;
  for (;; at = body.operand(at, 0)) {
    const Op op = body.op(at);
    if (op == Op::Access) {
      const bool isField = types[types[body.type(body.operand(at, 0))].element].kind == Kind::Struct;
      if (isField) path = path * 1021 + body[body.operand(at, 1)].imm + 1;
    } else if (op != Op::Contents && op != Op::Load && op != Op::Bitcast) {
      return path << 32 | at.index;
    }
  }
}

Space aliasingSpaceOf(const Types& types, const Body& body, Value address) {
  const Space space = spaceOf(types, body, address);
  if (space != Space::Storage) return space;
  const Value root = rootOf(body, address);
  return body.op(root) == Op::Contents && body.op(body.operand(root, 0)) == Op::FromHandle ? Space::Device : space;
}

}  // namespace ombre::ir
