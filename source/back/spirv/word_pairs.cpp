#include "back/spirv/word_pairs.h"

#include <algorithm>

#include "ir/nesting.h"

namespace ombre::spirv {
namespace {

using ir::Op;

bool isWide(ir::TypeId type) { return type == ir::kU64 || type == ir::kI64; }

bool worksOnPairs(const ir::Body& body, ir::Value value) {
  const ir::Values operands = body.operands(value);
  switch (body.op(value)) {
    case Op::Bitcast:
    case Op::Or: return true;
    case Op::Convert: return body.type(value) == ir::kU32 || body.type(operands[0]) == ir::kU32;
    case Op::Shl:
    case Op::Shr:
      return body.type(value) == ir::kU64 && body.op(operands[1]) == Op::Const && body[operands[1]].imm == 32;
    default: return false;
  }
}

}  // namespace

bool involvesPair(const ir::Body& body, ir::Value value) {
  return isWide(body.type(value)) ||
         std::ranges::any_of(body.operands(value), [&](ir::Value each) { return isWide(body.type(each)); });
}

bool onlyPairsWords(const ir::Body& body) {
  if (std::ranges::none_of(body.insts, isWide, &ir::Inst::type)) return false;
  return !ir::anyInst(body, body.entry, [&](ir::Value value) {
    for (const ir::BlockId inner : body[value].blocks)
      for (const ir::Value each : inner ? ir::Values(body[inner].yields) : ir::Values())
        if (isWide(body.type(each))) return true;
    return involvesPair(body, value) && !worksOnPairs(body, value);
  });
}

Word onPairs(Code& code, const ir::Body& body, ir::Value value, Words operands) {
  TypeTable& types = code.types();
  const Word pair = types.vector(ir::kU32, 2);
  const auto operand = [&](uint32_t i) {
    const ir::Inst& given = body[body.operand(value, i)];
    if (given.op != Op::Const) return operands[i];
    if (!isWide(given.type)) return types.constant({given.type, given.imm});
    const std::array halves{types.u32(static_cast<Word>(given.imm)), types.u32(static_cast<Word>(given.imm >> 32))};
    return code.writer().constant(spv::OpConstantComposite, pair, halves);
  };
  const auto half = [&](Word which) { return code.op(spv::OpCompositeExtract, ir::kU32, {operand(0), which}); };
  const auto joined = [&](Word low, Word high) { return code.op(spv::OpCompositeConstruct, pair, {low, high}); };
  const ir::TypeId from = body.type(body.operand(value, 0)), to = body.type(value);
  switch (body.op(value)) {
    case Op::Or: return code.op(spv::OpBitwiseOr, pair, {operand(0), operand(1)});
    case Op::Shl: return joined(types.u32(0), half(0));
    case Op::Shr: return joined(half(1), types.u32(0));
    case Op::Convert: return to == ir::kU32 ? half(0) : joined(operand(0), types.u32(0));
    default: break;
  }
  if (from != ir::kF64 && to != ir::kF64) return operand(0);  // A pointer is such a pair already.
  return code.op(spv::OpExtInst, to == ir::kF64 ? types.value(to) : pair,
                 {code.writer().import("GLSL.std.450"),
                  to == ir::kF64 ? GLSLstd450PackDouble2x32 : GLSLstd450UnpackDouble2x32, operand(0)});
}

}  // namespace ombre::spirv
