#pragma once

#include "back/spirv/code.h"
#include "ir/op.h"

namespace ombre::spirv {

/// Picks the form of an instruction for a scalar type. A pointer counts as unsigned.
template <class T>
T byClass(ir::TypeId type, T ofFloat, T ofSigned, T ofUnsigned, T ofBool = {}) {
  if (ir::isFloat(type)) return ofFloat;
  if (type == ir::kBool) return ofBool;
  return ir::isSigned(type) ? ofSigned : ofUnsigned;
}

/// Any operation for which ir::isArithmetic holds, on scalars and pointers.
Word arithmetic(Code& code, ir::Op op, ir::TypeId result, std::span<const Typed> operands, bool precise = false);

/// Converts by value: a scalar, or each component of a vector of `count`.
Word convert(Code& code, Typed from, ir::TypeId to, uint32_t count = 1);

/// Drops components of a vector, or adds zeros to it or to a scalar. `from.type` is the scalar.
Word resized(Code& code, Typed from, uint32_t count, uint32_t wanted);

/// Round, and the functions from Pow to Atanh, which GLSL.std.450 has only for halves and floats.
Word doubleFunction(Code& code, ir::Op op, Word x, Word y);

/// Tanh, Asinh or Acosh of a half or a float. A driver may compute them by formulas that overflow or cancel far out.
Word hyperbolicFunction(Code& code, ir::Op op, Typed operand);

/// IsNan or IsInf, by the bits. A driver that assumes finite numbers may fold the instructions for them to false.
Word classify(Code& code, ir::Op op, Typed operand);

}  // namespace ombre::spirv
