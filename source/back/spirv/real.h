#pragma once

#include "back/spirv/arithmetic.h"

namespace ombre::spirv {

/// A value in the function that is being written, with operators. A comparison gives one of type bool.
class Real {
 public:
  Real(Code& code, Word id, ir::TypeId type = ir::kF64) : code_(&code), value_{id, type} {}

  Code& code() const { return *code_; }
  Word id() const { return value_.id; }
  Real lift(double number) const { return {*code_, code_->types().number(value_.type, number), value_.type}; }
  static Real lift(Real real) { return real; }

  /// Always precise, since the order of these operations is what makes them accurate.
  Real apply(ir::Op op, ir::TypeId result, auto... others) const {
    const std::array operands{value_, lift(others).value_...};
    return {*code_, arithmetic(*code_, op, result, operands, true), result};
  }
  Real apply(ir::Op op) const { return apply(op, value_.type); }
  /// The driver's own function.
  Real call(GLSLstd450 function) const { return {*code_, code_->glsl(function, value_.type, {id()}), value_.type}; }
  Real to(ir::TypeId type) const { return apply(ir::Op::Convert, type); }

  Real operator-() const { return apply(ir::Op::Neg); }
  Real operator+(auto other) const { return apply(ir::Op::Add, value_.type, other); }
  Real operator-(auto other) const { return apply(ir::Op::Sub, value_.type, other); }
  Real operator*(auto other) const { return apply(ir::Op::Mul, value_.type, other); }
  Real operator/(auto other) const { return apply(ir::Op::Div, value_.type, other); }
  Real operator<(auto other) const { return apply(ir::Op::Lt, ir::kBool, other); }
  Real equals(auto other) const { return apply(ir::Op::Eq, ir::kBool, other); }
  Real abs() const { return apply(ir::Op::Abs); }
  Real sqrt() const { return apply(ir::Op::Sqrt); }
  /// Lavapipe's RoundEven takes a double's ties towards zero. A sum with 2^52 has no bits for a fraction.
  Real round() const {
    const Real size = abs();
    const Real whole = (size + 0x1p52 - 0x1p52).negatedIf(*this < 0);
    return unless(size < 0x1p52, whole);
  }
  Real inverse() const { return lift(1) / *this; }
  /// This value, or `other` where the condition holds.
  Real unless(Real condition, auto other) const {
    return condition.apply(ir::Op::Select, value_.type, lift(other), *this);
  }
  Real negatedIf(Real condition) const { return unless(condition, -*this); }
  Real clamp(double low, double high) const { return unless(*this < low, low).unless(lift(high) < *this, high); }
  Real modulo(double divisor) const { return *this - (*this / divisor).apply(ir::Op::Floor) * divisor; }

  /// The word of a double that holds the sign and the exponent, as a signed integer.
  Real highWord() const {
    const std::array operands{code_->writer().import("GLSL.std.450"), Word{GLSLstd450UnpackDouble2x32}, id()};
    const Word halves = code_->op(spv::OpExtInst, code_->types().vector(ir::kU32, 2), operands);
    return Real(*code_, code_->op(spv::OpCompositeExtract, ir::kU32, {halves, 1}), ir::kU32).to(ir::kI32);
  }

 private:
  Code* code_;
  Typed value_;
};

}  // namespace ombre::spirv
