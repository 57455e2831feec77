#include "back/spirv/half_bits.h"

#include "ir/nesting.h"

namespace ombre::spirv {

HalfBits::HalfBits(const ir::Body& body) : body_(body) {
  const auto is = [&](ir::Value value, ir::Op op, ir::TypeId type) {
    return body.op(value) == op && body.type(value) == type;
  };
  constexpr ir::TypeId kU16 = ir::scalarType(ir::Kind::U16);
  ir::forEachInst(body, body.entry, [&](ir::Value value) {
    if (body.type(value) != kU16 || body[value].operandCount != 1) return;
    const ir::TypeId from = body.type(body.operand(value, 0));
    if (from == ir::kF16 ? is(value, ir::Op::Bitcast, kU16) : from == ir::kU32 && is(value, ir::Op::Convert, kU16))
      between_.insert(value);
  });
  if (between_.empty()) return;
  ir::forEachInst(body, body.entry, [&](ir::Value user) {
    for (const ir::Value each : body.operands(user)) {
      if (!isBetween(each)) continue;
      const bool wasHalf = body.op(each) == ir::Op::Bitcast;
      if (!(wasHalf ? is(user, ir::Op::Convert, ir::kU32) : is(user, ir::Op::Bitcast, ir::kF16))) between_.erase(each);
    }
    for (const ir::BlockId inner : body[user].blocks)
      for (const ir::Value each : inner ? ir::Values(body[inner].yields) : ir::Values()) between_.erase(each);
  });
}

ir::Value HalfBits::sourceOf(ir::Value value) const {
  const bool hasOne = body_[value].operandCount == 1 && isBetween(body_.operand(value, 0));
  return hasOne ? body_.operand(body_.operand(value, 0), 0) : ir::Value();
}

Word recastHalf(Code& code, Typed from) {
  const Word pair = code.types().vector(ir::kF16, 2);
  if (from.type == ir::kU32)
    return code.op(spv::OpCompositeExtract, ir::kF16, {code.op(spv::OpBitcast, pair, {from.id}), 0});
  const Word padded = code.op(spv::OpCompositeConstruct, pair, {from.id, code.types().number(ir::kF16, 0)});
  return code.op(spv::OpBitcast, ir::kU32, {padded});
}

}  // namespace ombre::spirv
