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
  const auto word = [&](Word id) { return Real(code, id, ir::kU32); };
  const auto test = [&](Real bits, double infinity) {
    return op == ir::Op::IsNan ? bits.lift(infinity) < bits : bits.equals(infinity);
  };
  const auto unsigned31 = [](Real bits) { return bits.apply(ir::Op::And, ir::kU32, 0x7FFFFFFF); };
  if (operand.type != ir::kF64) {
    const Word bits = code.op(spv::OpBitcast, ir::kU32, {convert(code, operand, ir::kF32)});
    return test(unsigned31(word(bits)), 0x7F800000).id();
  }
  // The low word matters only if it is not zero, so it joins the high one as a single bit.
  const Word halves = code.op(spv::OpBitcast, code.types().vector(ir::kU32, 2), {operand.id});
  const Real low = word(code.op(spv::OpCompositeExtract, ir::kU32, {halves, 0})).apply(ir::Op::Min, ir::kU32, 1);
  const Real high = unsigned31(word(code.op(spv::OpCompositeExtract, ir::kU32, {halves, 1})));
  return test(high.apply(ir::Op::Or, ir::kU32, low), 0x7FF00000).id();
}

}  // namespace ombre::spirv
