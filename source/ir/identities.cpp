// The algebra behind Folder. Constants stand second in commutative operations, and sums of integers keep their
// constant outermost, so that neighbouring addresses share a base. As Vulkan allows, x * 0 is 0 unless `precise`.

#include <cmath>

#include "ir/effects.h"
#include "ir/folder.h"

namespace ombre::ir {
namespace {

constexpr int kLargestExpandedPower = 16;

bool isConst(const Folder& b, Value value) { return b.body().op(value) == Op::Const; }

/// The operand of a unary `op`, or none.
Value under(const Folder& b, Op op, Value value) {
  return b.body().op(value) == op ? b.body().operand(value, 0) : Value();
}

/// Takes `rest op constant` apart.
struct Split {
  Value rest;
  Value constant;
  explicit operator bool() const { return static_cast<bool>(rest); }
};

Split split(const Folder& b, Op op, Value value) {
  if (b.body().op(value) != op || !isConst(b, b.body().operand(value, 1))) return {};
  return {b.body().operand(value, 0), b.body().operand(value, 1)};
}

Value evaluated(Folder& b, Op op, TypeId type, Values operands) {
  std::array<Scalar, 3> scalars;
  for (size_t i = 0; i < operands.size(); ++i) {
    const std::optional<Scalar> scalar = b.constantOf(operands[i]);
    if (!scalar || !isScalar(scalar->type)) return {};
    scalars[i] = *scalar;
  }
  if (!isScalar(type)) return {};
  const std::optional<Scalar> result = evaluate(op, type, std::span(scalars.data(), operands.size()));
  return result ? b.constant(*result) : Value();
}

Value sum(Folder& b, Value x, Value y) {
  if (b.isZero(y)) return x;
  if (const Value negated = under(b, Op::Neg, y)) return b.sub(x, negated);
  if (const Value negated = under(b, Op::Neg, x); negated && !isConst(b, y)) return b.sub(y, negated);
  if (isFloat(b.type(x))) return {};
  if (const Split left = split(b, Op::Add, x))
    return isConst(b, y) ? b.add(left.rest, b.add(left.constant, y)) : b.add(b.add(left.rest, y), left.constant);
  if (const Split right = split(b, Op::Add, y)) return b.add(b.add(x, right.rest), right.constant);
  return {};
}

Value difference(Folder& b, Value x, Value y) {
  if (b.isZero(y)) return x;
  if (b.isZero(x)) return b.unary(Op::Neg, y);
  if (const Value negated = under(b, Op::Neg, y)) return b.add(x, negated);
  if (isFloat(b.type(x))) return {};
  if (x == y) return b.zero(b.type(x));
  if (isConst(b, y)) return b.add(x, b.unary(Op::Neg, y));
  if (const Split left = split(b, Op::Add, x)) return b.add(b.sub(left.rest, y), left.constant);
  return {};
}

Value product(Folder& b, Value x, Value y) {
  if (!isConst(b, y)) return {};
  if (b.isZero(y)) return y;
  if (b.isNumber(y, 1)) return x;
  if (b.isNumber(y, -1) && b.type(y) != kU64) return b.unary(Op::Neg, x);
  if (const Value negated = under(b, Op::Neg, x)) return b.mul(negated, b.unary(Op::Neg, y));
  if (isFloat(b.type(x))) return {};
  if (const Split left = split(b, Op::Add, x)) return b.add(b.mul(left.rest, y), b.mul(left.constant, y));
  if (const Split left = split(b, Op::Mul, x)) return b.mul(left.rest, b.mul(left.constant, y));
  return {};
}

Value scaled(Folder& b, Value x, Value y) {
  if (b.isZero(x)) return x;
  const std::optional<Scalar> factor = b.constantOf(y);
  if (isConst(b, x) || (factor && std::isfinite(factor->asFloat()))) return b.mul(x, y);
  if (const Value negated = under(b, Op::Neg, x)) return b.unary(Op::Neg, b.binary(Op::Scale, negated, y));
  return {};
}

Value quotient(Folder& b, Value x, Value y) {
  if (b.isNumber(y, 1)) return x;
  const std::optional<Scalar> divisor = b.constantOf(y);
  if (!divisor || !isFloat(divisor->type)) return {};
  // Within the 2.5 ULP that Vulkan allows a division, unless the reciprocal is itself out of range.
  const double reciprocal = Scalar::ofFloat(divisor->type, 1 / divisor->asFloat()).asFloat();
  const bool isAccurate = divisor->type == kF32 && std::isnormal(static_cast<float>(reciprocal));
  return isAccurate ? b.mul(x, b.like(x, reciprocal)) : Value();
}

Value power(Folder& b, Value x, Value y) {
  const std::optional<Scalar> exponent = b.constantOf(y);
  if (!exponent) return {};
  const double n = std::abs(exponent->asFloat());
  if (n != std::floor(n) || n > kLargestExpandedPower) return {};
  if (exponent->asFloat() < 0) x = b.div(b.like(x, 1), x);
  Value result = b.like(x, 1);
  for (int bit = kLargestExpandedPower; bit != 0; bit /= 2) {
    result = b.mul(result, result);
    if ((static_cast<int>(n) & bit) != 0) result = b.mul(result, x);
  }
  return result;
}

Value bitwise(Folder& b, Op op, Value x, Value y) {
  const TypeId type = b.type(x);
  const auto ones = [&] { return b.constant(Scalar::ofInteger(type, ~uint64_t{0})); };
  if (x == y) return op == Op::Xor ? b.zero(type) : x;
  if (under(b, Op::Not, y) == x) return op == Op::And ? b.zero(type) : ones();
  if (!isConst(b, y)) return {};
  if (b.isZero(y)) return op == Op::And ? y : x;
  if (y != ones()) return {};
  if (op == Op::Xor) return b.unary(Op::Not, x);
  return op == Op::And ? x : y;
}

Value chosen(Folder& b, Value condition, Value x, Value y) {
  const Body& body = b.body();
  if (isConst(b, condition)) return b.isZero(condition) ? y : x;
  if (x == y) return x;
  if (const Value opposite = under(b, Op::Not, condition)) return b.select(opposite, y, x);
  if (under(b, Op::Select, x) == condition) return b.select(condition, body.operand(x, 1), y);
  if (under(b, Op::Select, y) == condition) return b.select(condition, x, body.operand(y, 2));
  // No resource is null: that is a variable before its first assignment.
  for (const Value side : {x, y})
    if (isConst(b, side) && b.types()[b.type(side)].kind == Kind::Resource) return side == x ? y : x;
  if (b.type(x) != kBool) return {};
  if (isConst(b, y))
    return b.isZero(y) ? b.binary(Op::And, condition, x) : b.binary(Op::Or, b.unary(Op::Not, condition), x);
  if (isConst(b, x))
    return b.isZero(x) ? b.binary(Op::And, b.unary(Op::Not, condition), y) : b.binary(Op::Or, condition, y);
  return {};
}

Value converted(Folder& b, Op op, TypeId to, Value x) {
  const TypeId from = b.type(x);
  if (from == to) return x;
  if (op == Op::Bitcast) {
    // A float that has been bits has lost its derivative.
    if (const Value inner = under(b, Op::Bitcast, x); inner && b.type(inner) == to && !isFloat(to)) return inner;
    // A cast between pointers needs no 64-bit integer.
    if (const Value inner = under(b, Op::Bitcast, x); inner && !isScalar(to) && !isScalar(b.type(inner)))
      return b.emit(Op::Bitcast, to, {inner});
    return isInteger(from) && isInteger(to) ? b.convert(to, x) : Value();
  }
  if (!isInteger(from) || !isInteger(to)) return {};
  // A mask, unlike a trip through a narrow integer, asks nothing of the device.
  if (const Value wide = under(b, Op::Convert, x);
      wide && b.type(wide) == to && !isSigned(from) && bitWidth(from) < bitWidth(to))
    return b.emit(Op::And, to, {wide, b.constant({to, (uint64_t{1} << bitWidth(from)) - 1})});
  if (bitWidth(from) != bitWidth(to)) return {};
  if (const Value inner = under(b, Op::Convert, x); inner && b.type(inner) == to) return inner;
  if (const Split parts = split(b, Op::Add, x)) return b.add(b.convert(to, parts.rest), b.convert(to, parts.constant));
  return {};
}

Value compared(Folder& b, Op op, Value x, Value y) {
  if (isFloat(b.type(x))) return {};
  if (x == y) return b.boolean(op == Op::Eq || op == Op::Le);
  if (op == Op::Lt || op == Op::Le || !isConst(b, y) || !isScalar(b.type(y))) return {};
  // A tag that a branch chose, tested again.
  if (b.body().op(x) == Op::Select) {
    const Value condition = b.body().operand(x, 0), first = b.body().operand(x, 1), second = b.body().operand(x, 2);
    if (isConst(b, first) && isConst(b, second))
      return b.select(condition, b.compare(op, first, y), b.compare(op, second, y));
  }
  return {};
}

Value arithmetic(Folder& b, Op op, TypeId type, Values operands) {
  const Value x = operands[0];
  const Value y = operands.size() > 1 ? operands[1] : Value();
  switch (op) {
    case Op::Neg:
    case Op::Not: return under(b, op, x);
    case Op::Add: return sum(b, x, y);
    case Op::Sub: return difference(b, x, y);
    case Op::Mul: return product(b, x, y);
    case Op::Scale: return scaled(b, x, y);
    case Op::Div: return quotient(b, x, y);
    case Op::Pow: return power(b, x, y);
    case Op::And:
    case Op::Or:
    case Op::Xor: return bitwise(b, op, x, y);
    case Op::Shl:
    case Op::Shr: return b.isZero(y) ? x : Value();
    case Op::Eq:
    case Op::Ne:
    case Op::Lt:
    case Op::Le: return compared(b, op, x, y);
    case Op::Select: return chosen(b, x, y, operands[2]);
    case Op::Convert:
    case Op::Bitcast: return converted(b, op, type, x);
    default: return {};
  }
}

/// Operand `index` of a Construct or Table, or none.
Value partOf(const Folder& b, Op op, Value whole, Value index) {
  const Body& body = b.body();
  if (body.op(whole) != op || !isConst(b, index) || body[index].imm >= body[whole].operandCount) return {};
  return body.operand(whole, static_cast<uint32_t>(body[index].imm));
}

}  // namespace

Value simplified(Folder& b, Op op, TypeId type, Values operands, uint64_t imm) {
  const Body& body = b.body();
  if (isArithmetic(op)) {
    if (const Value constant = evaluated(b, op, type, operands)) return constant;
    return b.precise && isFloat(type) && op != Op::Select && op != Op::Convert ? Value()
                                                                               : arithmetic(b, op, type, operands);
  }
  switch (op) {
    case Op::Asm: return b.module().assemblies[imm].givesOperand && isConst(b, operands[0]) ? operands[0] : Value();
    case Op::Extract: return partOf(b, Op::Construct, operands[0], operands[1]);
    case Op::Offset: return b.isZero(operands[1]) ? operands[0] : Value();
    case Op::Load:
      if (body.op(operands[0]) != Op::Access) return {};
      return partOf(b, Op::Table, body.operand(operands[0], 0), body.operand(operands[0], 1));
    case Op::WithTangent:
      // A hidden rule gives even a constant a slope.
      if (Marker::unpack(imm).cut == Cut::HiddenSlope) return {};
      return isConst(b, operands[0]) && b.isZero(operands[1]) ? operands[0] : Value();
    case Op::TangentOf:
      if (isConst(b, operands[0])) return b.zero(type);
      return body.op(operands[0]) == Op::WithTangent && body[operands[0]].imm == imm ? body.operand(operands[0], 1)
                                                                                     : Value();
    default: return {};
  }
}

}  // namespace ombre::ir
