#include "middle/opt/slots.h"

#include "ir/effects.h"

namespace ombre::opt {
namespace {

using ir::Op;
using ir::Value;

constexpr uint32_t kScalarBytes = 4;

/// Follows an address, or the buffer that was loaded from one, back to its shader parameter.
TypeLayoutPtr layoutAt(const ir::Module& module, const ir::Body& body, Value value, const Target& target) {
  if (body.op(value) == Op::Global) return target.layoutOf(module.globals[ir::GlobalId(body[value].imm)]);
  TypeLayoutPtr whole = layoutAt(module, body, body.operand(value, 0), target);
  if (body.op(value) == Op::Access)
    return whole->kind == TypeKind::Struct ? whole->fields[body[body.operand(value, 1)].imm].type : whole->element;
  return body.op(value) == Op::Contents && whole->isBlock() ? whole->element : whole;
}

}  // namespace

std::optional<Slot> Slot::at(const ir::Module& module, const ir::Body& body, Value address, const Target& target) {
  const ir::Types& types = module.types;
  const ir::TypeId held = types[body.type(address)].element;
  Slot slot{address, {}, 1, 0, types.scalarOf(held)};
  std::vector<Value> indices;
  for (; body.op(slot.buffer) == Op::Access; slot.buffer = body.operand(slot.buffer, 0))
    indices.insert(indices.begin(), body.operand(slot.buffer, 1));
  if (ir::spaceOf(types, body, address) != ir::Space::Storage || indices.empty() ||
      types[types[body.type(slot.buffer)].element].kind != ir::Kind::Array || !ir::isScalar(slot.scalar) ||
      slot.scalar == ir::kBool || ir::bitWidth(slot.scalar) != 32 || ir::bitWidth(body.type(indices[0])) != 32 ||
      !ir::isParameter(types, body, ir::rootOf(body, address)))
    return std::nullopt;
  const auto [base, offset] = body.splitOffset(indices[0]);
  slot.element = base;
  slot.column = static_cast<int32_t>(offset);
  if (indices.size() == 1 && held == slot.scalar) return slot;

  TypeLayoutPtr layout = layoutAt(module, body, slot.buffer, target);
  if (layout->stride % kScalarBytes != 0) return std::nullopt;
  slot.stride = layout->stride / kScalarBytes;
  uint64_t bytes = 0;
  layout = layout->element;
  for (const Value index : std::span(indices).subspan(1)) {
    if (body.op(index) != Op::Const || layout->columnMajor) return std::nullopt;
    const bool isField = layout->kind == TypeKind::Struct;
    bytes += isField ? layout->fields[body[index].imm].offset.bytes : body[index].imm * layout->stride;
    layout = isField ? layout->fields[body[index].imm].type : layout->element;
  }
  slot.column = slot.column * slot.stride + static_cast<int64_t>(bytes / kScalarBytes);
  return slot;
}

Value Slot::array(ir::Rewriter& rewriter) const {
  const ir::TypeId scalars = rewriter.types.ref(ir::Space::Storage, rewriter.types.array(scalar, 0));
  const Value whole = rewriter.map(buffer);
  return rewriter.b.type(whole) == scalars ? whole : rewriter.b.emit(Op::View, scalars, {whole});
}

Value Slot::base(ir::Rewriter& rewriter) const {
  return rewriter.b.mul(rewriter.b.convert(ir::kU32, rewriter.map(element)), rewriter.b.u32(stride));
}

}  // namespace ombre::opt
