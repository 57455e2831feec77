#include "back/spirv/arithmetic.h"

#include <fmt/format.h>

#include "base/diagnostics.h"

namespace ombre::spirv {
namespace {

/// OpNop where it is not a core instruction.
spv::Op coreInstruction(ir::Op op, ir::TypeId type) {
  using enum ir::Op;
  using enum spv::Op;
  switch (op) {
    case Neg: return byClass(type, OpFNegate, OpSNegate, OpSNegate);
    case Add: return byClass(type, OpFAdd, OpIAdd, OpIAdd);
    case Sub: return byClass(type, OpFSub, OpISub, OpISub);
    case Mul: return byClass(type, OpFMul, OpIMul, OpIMul);
    case Div: return byClass(type, OpFDiv, OpSDiv, OpUDiv);
    case Rem: return OpUMod;
    case Not: return byClass(type, OpNop, OpNot, OpNot, OpLogicalNot);
    case And: return byClass(type, OpNop, OpBitwiseAnd, OpBitwiseAnd, OpLogicalAnd);
    case Or: return byClass(type, OpNop, OpBitwiseOr, OpBitwiseOr, OpLogicalOr);
    case Xor: return byClass(type, OpNop, OpBitwiseXor, OpBitwiseXor, OpLogicalNotEqual);
    case Shl: return OpShiftLeftLogical;
    case Shr: return byClass(type, OpNop, OpShiftRightArithmetic, OpShiftRightLogical);
    case Eq: return byClass(type, OpFOrdEqual, OpIEqual, OpIEqual, OpLogicalEqual);
    case Ne: return byClass(type, OpFUnordNotEqual, OpINotEqual, OpINotEqual, OpLogicalNotEqual);
    case Lt: return byClass(type, OpFOrdLessThan, OpSLessThan, OpULessThan);
    case Le: return byClass(type, OpFOrdLessThanEqual, OpSLessThanEqual, OpULessThanEqual);
    case Select: return OpSelect;
    case Bitcast: return OpBitcast;
    case BitReverse: return OpBitReverse;
    case BitCount: return OpBitCount;
    default: return OpNop;
  }
}

GLSLstd450 extendedInstruction(ir::Op op, ir::TypeId type) {
  using enum ir::Op;
  switch (op) {
    case AtMost:
    case Min: return byClass(type, GLSLstd450FMin, GLSLstd450SMin, GLSLstd450UMin);
    case AtLeast:
    case Max: return byClass(type, GLSLstd450FMax, GLSLstd450SMax, GLSLstd450UMax);
    case Abs: return byClass(type, GLSLstd450FAbs, GLSLstd450SAbs, GLSLstd450SAbs);
    case Fma: return GLSLstd450Fma;
    case Floor: return GLSLstd450Floor;
    case Ceil: return GLSLstd450Ceil;
    case Trunc: return GLSLstd450Trunc;
    case Round: return GLSLstd450RoundEven;
    case Sqrt: return GLSLstd450Sqrt;
    case Rsqrt: return GLSLstd450InverseSqrt;
    case Pow: return GLSLstd450Pow;
    case Exp: return GLSLstd450Exp;
    case Exp2: return GLSLstd450Exp2;
    case Log: return GLSLstd450Log;
    case Log2: return GLSLstd450Log2;
    case Sin: return GLSLstd450Sin;
    case Cos: return GLSLstd450Cos;
    case Tan: return GLSLstd450Tan;
    case Asin: return GLSLstd450Asin;
    case Acos: return GLSLstd450Acos;
    case Atan: return GLSLstd450Atan;
    case Atan2: return GLSLstd450Atan2;
    case Sinh: return GLSLstd450Sinh;
    case Cosh: return GLSLstd450Cosh;
    case Tanh: return GLSLstd450Tanh;
    case Asinh: return GLSLstd450Asinh;
    case Acosh: return GLSLstd450Acosh;
    case Atanh: return GLSLstd450Atanh;
    case FindLsb: return GLSLstd450FindILsb;
    case FindMsb: return byClass(type, GLSLstd450Bad, GLSLstd450FindSMsb, GLSLstd450FindUMsb);
    // clang-format off
    case Neg: case Add: case Sub: case Mul: case Div: case Rem: case Scale: case Not: case And: case Or: case Xor:
    case Shl: case Shr: case Eq: case Ne: case Lt: case Le: case Select: case Convert: case Bitcast: case IsNan:
    case IsInf: case BitReverse: case BitCount:
    OMBRE_IR_ALL_BUT_ARITHMETIC break;
      // clang-format on
  }
  throw InternalError(fmt::format("`{}` reached the SPIR-V writer", ir::info(op).text));
}

Word splat(Code& code, ir::TypeId scalar, uint32_t count, double value) {
  const Word one = code.types().number(scalar, value);
  if (count == 1) return one;
  return code.writer().constant(spv::OpConstantComposite, code.types().vector(scalar, count),
                                std::vector<Word>(count, one));
}

/// Vulkan leaves OpSRem undefined for negative operands.
Word signedRemainder(Code& code, ir::TypeId type, Word dividend, Word divisor) {
  const Word quotient = code.op(spv::OpSDiv, type, {dividend, divisor});
  return code.op(spv::OpISub, type, {dividend, code.op(spv::OpIMul, type, {quotient, divisor})});
}

/// A device's quotient may fall just short of a whole number, which leaves the whole divisor over.
Word floatRemainder(Code& code, ir::TypeId type, Word dividend, Word divisor) {
  const Word rest = code.op(spv::OpFRem, type, {dividend, divisor});
  const Word isWhole = code.op(spv::OpFOrdGreaterThanEqual, ir::kBool,
                               {code.glsl(GLSLstd450FAbs, type, {rest}), code.glsl(GLSLstd450FAbs, type, {divisor})});
  return code.op(spv::OpSelect, type, {isWhole, code.types().number(type, 0), rest});
}

/// Whether it is a pointer, and those are two words.
bool isPair(Code& code, ir::TypeId type) {
  return code.types().ir()[type].kind == ir::Kind::Ref && !code.types().hasInt64();
}

Word convertInteger(Code& code, Typed from, ir::TypeId to, uint32_t count) {
  const Word type = code.types().vector(to, count);
  if (ir::bitWidth(from.type) == ir::bitWidth(to)) return code.op(spv::OpBitcast, type, {from.id});
  if (ir::isSigned(from.type)) return code.op(spv::OpSConvert, type, {from.id});
  // OpUConvert gives only unsigned results.
  const Word resized = code.op(spv::OpUConvert, code.types().vector(bitsOf(to), count), {from.id});
  return ir::isSigned(to) ? code.op(spv::OpBitcast, type, {resized}) : resized;
}

}  // namespace

Word convert(Code& code, Typed from, ir::TypeId to, uint32_t count) {
  if (from.type == to) return from.id;
  const Word type = code.types().vector(to, count);
  if (to == ir::kBool)
    return code.op(coreInstruction(ir::Op::Ne, from.type), type, {from.id, splat(code, from.type, count, 0)});
  if (from.type == ir::kBool)
    return code.op(spv::OpSelect, type, {from.id, splat(code, to, count, 1), splat(code, to, count, 0)});
  if (ir::isFloat(to))
    return code.op(byClass(from.type, spv::OpFConvert, spv::OpConvertSToF, spv::OpConvertUToF), type, {from.id});
  if (ir::isFloat(from.type))
    return code.op(ir::isSigned(to) ? spv::OpConvertFToS : spv::OpConvertFToU, type, {from.id});
  return convertInteger(code, from, to, count);
}

Word resized(Code& code, Typed from, uint32_t count, uint32_t wanted) {
  if (count == wanted) return from.id;
  if (wanted == 1) return code.op(spv::OpCompositeExtract, from.type, {from.id, 0});
  const Word type = code.types().vector(from.type, wanted);
  const std::array<Word, 6> shuffle{from.id, from.id, 0, 1, 2, 3};
  if (wanted < count) return code.op(spv::OpVectorShuffle, type, Words(shuffle.data(), 2 + wanted));
  std::vector<Word> parts(1 + wanted - count, code.types().constant({from.type, 0}));
  parts[0] = from.id;
  return code.op(spv::OpCompositeConstruct, type, parts);
}

Word arithmetic(Code& code, ir::Op op, ir::TypeId result, std::span<const Typed> operands, bool precise) {
  const auto [first, type] = operands[0];
  std::array<Word, 3> ids{};
  for (size_t i = 0; i < operands.size(); ++i) ids[i] = operands[i].id;
  const Words words(ids.data(), operands.size());
  switch (op) {
    case ir::Op::Convert: return convert(code, operands[0], result);
    case ir::Op::Bitcast:
      if (code.types().value(type) == code.types().value(result)) return first;
      break;
    case ir::Op::Eq:
    case ir::Op::Ne:
      if (!isPair(code, type)) break;
      return code.op(op == ir::Op::Eq ? spv::OpAll : spv::OpAny, ir::kBool,
                     {code.op(coreInstruction(op, type), code.types().vector(ir::kBool, 2), words)});
    case ir::Op::Select:
      if (isPair(code, result))
        ids[0] = code.op(spv::OpCompositeConstruct, code.types().vector(ir::kBool, 2), {first, first});
      break;
    case ir::Op::Rem:
      if (ir::isFloat(type)) return floatRemainder(code, type, first, ids[1]);
      if (ir::isSigned(type)) return signedRemainder(code, type, first, ids[1]);
      break;
    case ir::Op::BitReverse: return convert(code, {code.op(spv::OpBitReverse, type, {first}), type}, result);
    case ir::Op::IsNan:
    case ir::Op::IsInf: return classify(code, op, operands[0]);
    case ir::Op::Tanh:
    case ir::Op::Asinh:
    case ir::Op::Acosh:
      return type == ir::kF64 ? doubleFunction(code, op, first, 0) : hyperbolicFunction(code, op, operands[0]);
    default:
      if (type == ir::kF64 && (op == ir::Op::Round || ir::has(op, ir::kTranscendental)))
        return doubleFunction(code, op, first, ids[1]);
  }
  const spv::Op core = coreInstruction(op, type);
  const Word id = core != spv::OpNop ? code.op(core, code.types().value(result), words)
                                     : code.glsl(extendedInstruction(op, type), result, words);
  if (precise && ir::isFloat(result) && ir::has(op, ir::kRational))
    code.writer().decorate(id, spv::DecorationNoContraction);
  return id;
}

}  // namespace ombre::spirv
