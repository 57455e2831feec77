// Operations that Vulkan lets a driver get badly wrong, in forms that are right on any.

#include <numbers>

#include "back/spirv/real.h"

namespace ombre::spirv {
namespace {

/// asinh or acosh of a number that is not negative. Far out both are log(2 x), which needs no square.
Real inverseHyperbolic(GLSLstd450 function, Real x, double far) {
  const Real near = x.call(function);
  const Real logarithm = x.call(GLSLstd450Log) + std::numbers::ln2;
  return near.unless(x.lift(far) < x, logarithm);
}

}  // namespace

Word hyperbolicFunction(Code& code, ir::Op op, Typed operand) {
  const Real x(code, operand.id, operand.type);
  const bool isHalf = operand.type == ir::kF16;
  const double far = isHalf ? 128 : 4096;
  if (op == ir::Op::Acosh) return inverseHyperbolic(GLSLstd450Acosh, x, far).id();
  if (op == ir::Op::Asinh) {
    const Real size = inverseHyperbolic(GLSLstd450Asinh, x.abs(), far);
    return size.negatedIf(x < 0).id();
  }
  const Real near = x.call(GLSLstd450Tanh);
  const Real limit = x.call(GLSLstd450FSign);
  return near.unless(x.lift(isHalf ? 5 : 10) < x.abs(), limit).id();
}

Word classify(Code& code, ir::Op op, Typed operand) {
  if (operand.type == ir::kF64)
    return code.op(op == ir::Op::IsNan ? spv::OpIsNan : spv::OpIsInf, ir::kBool, {operand.id});
  constexpr uint32_t kInfinityBits = 0x7F800000;
  const Real bits(code, code.op(spv::OpBitcast, ir::kU32, {convert(code, operand, ir::kF32)}), ir::kU32);
  const Real size = bits.apply(ir::Op::And, ir::kU32, 0x7FFFFFFF);
  return (op == ir::Op::IsNan ? size.lift(kInfinityBits) < size : size.equals(kInfinityBits)).id();
}

}  // namespace ombre::spirv
