#include "ir/builder.h"

#include <fmt/format.h>

#include "base/diagnostics.h"
#include "base/limits.h"

namespace ombre::ir {

Builder::Builder(Module& module, Body& body) : module_(module), body_(body) { body_.entry = open(); }

Value Builder::create(Op op, TypeId type, Values operands, uint64_t imm) {
  if (body_.insts.size() >= limits::kInstructions) {
    throw Refusal(origin.loc, fmt::format("with calls inlined and loops unrolled, this code passes the limit of {} "
                                          "instructions; use loops in place of repeated calls, or unroll less",
                                          limits::kInstructions));
  }
  const auto first = static_cast<uint32_t>(body_.operandPool.size());
  body_.operandPool.insert(body_.operandPool.end(), operands.begin(), operands.end());
  return body_.insts.add({op, precise, type, first, static_cast<uint32_t>(operands.size()), imm, {}, origin});
}

Value Builder::unlisted(const UnlistedKey& key) {
  Value& value = unlisted_[key];
  if (!value) value = create(key.op, key.type, {}, key.imm);
  return value;
}

Value Builder::constant(Scalar scalar) { return unlisted({Op::Const, scalar.type, scalar.bits}); }

Value Builder::number(TypeId type, double value) {
  return constant(isFloat(type) ? Scalar::ofFloat(type, value) : Scalar::ofInteger(type, static_cast<int64_t>(value)));
}

Value Builder::global(GlobalId id) {
  const Global& global = module_.globals[id];
  return unlisted({Op::Global, types().ref(global.space(), global.type), id.index});
}

Value Builder::append(Op op, TypeId type, Values operands, uint64_t imm) {
  const Value value = create(op, type, operands, imm);
  body_.blocks[current()].insts.push_back(value);
  return value;
}

TypeId Builder::accessType(Value address, Value index) const {
  const Type& ref = types()[type(address)];
  return types().ref(ref.space, types().part(ref.element, body_[index].imm), ref.resource.packing);
}

TypeId Builder::contentsType(Value buffer) const {
  const Type& handle = types()[type(buffer)];
  const TypeId held = handle.resource.isBlock() ? handle.element : types().array(handle.element, 0);
  return types().ref(handle.resource.writable ? Space::Storage : Space::Uniform, held);
}

BlockId Builder::open() { return open_.emplace_back(body_.blocks.add({})); }

Value Builder::addParam(TypeId type) {
  std::vector<Value>& params = body_.blocks[current()].params;
  return params.emplace_back(create(Op::Param, type, {}, params.size()));
}

BlockId Builder::close(Values yields) {
  const BlockId block = current();
  body_.blocks[block].yields.assign(yields.begin(), yields.end());
  open_.pop_back();
  return block;
}

Value Builder::appendRegion(Op op, Values operands, BlockId first, BlockId second, uint64_t imm) {
  const Value value = append(op, kVoid, operands, imm);
  body_.insts[value].blocks[0] = first;
  body_.insts[value].blocks[1] = second;
  for (size_t i = 0; i < body_.resultCount(value); ++i)
    create(Op::Result, type(op == Op::Loop ? body_.operand(value, i) : body_[first].yields[i]), {}, i);
  return value;
}

}  // namespace ombre::ir
