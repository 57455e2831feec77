#include "ir/scalar.h"

#include <cmath>
#include <limits>

namespace ombre::ir {
namespace {

constexpr int kHalfFraction = 10;
constexpr int kHalfMinExponent = -14;
constexpr double kHalfMax = 65504;

double roundToHalf(double value) {
  if (!std::isfinite(value) || value == 0) return value;
  const int unit = std::max(std::ilogb(value), kHalfMinExponent) - kHalfFraction;
  const double rounded = std::ldexp(std::nearbyint(std::ldexp(value, -unit)), unit);
  return std::abs(rounded) > kHalfMax ? std::copysign(INFINITY, value) : rounded;
}

uint64_t encodeHalf(double value) {
  const uint64_t sign = std::signbit(value) ? 0x8000 : 0;
  if (!std::isfinite(value)) return sign | (std::isnan(value) ? 0x7E00 : 0x7C00);
  const int exponent = value == 0 ? kHalfMinExponent : std::max(std::ilogb(value), kHalfMinExponent);
  const auto significand = static_cast<uint64_t>(std::ldexp(std::abs(value), kHalfFraction - exponent));
  return sign | ((static_cast<uint64_t>(exponent - kHalfMinExponent) << kHalfFraction) + significand);
}

double decodeHalf(uint64_t pattern) {
  const int exponent = static_cast<int>(pattern >> kHalfFraction & 31);
  const auto fraction = static_cast<double>(pattern & 0x3FF);
  double magnitude = std::ldexp(exponent == 0 ? fraction : fraction + 1024, std::max(exponent, 1) - 25);
  if (exponent == 31) magnitude = fraction == 0 ? INFINITY : NAN;
  return (pattern & 0x8000) != 0 ? -magnitude : magnitude;
}

std::optional<double> floatResult(Op op, double a, double b, double c) {
  switch (op) {
    case Op::Neg: return -a;
    case Op::Add: return a + b;
    case Op::Sub: return a - b;
    case Op::Mul: return a * b;
    case Op::Div: return a / b;
    case Op::Rem: return std::fmod(a, b);
    case Op::Scale: return a == 0 ? 0 : a * b;
    case Op::AtMost:
    case Op::Min: return std::fmin(a, b);
    case Op::AtLeast:
    case Op::Max: return std::fmax(a, b);
    case Op::Abs: return std::abs(a);
    case Op::Fma: return std::fma(a, b, c);
    case Op::Floor: return std::floor(a);
    case Op::Ceil: return std::ceil(a);
    case Op::Trunc: return std::trunc(a);
    case Op::Round: return std::nearbyint(a);
    case Op::Sqrt: return std::sqrt(a);
    case Op::Rsqrt: return 1 / std::sqrt(a);
    case Op::Pow: return std::pow(a, b);
    case Op::Exp: return std::exp(a);
    case Op::Exp2: return std::exp2(a);
    case Op::Log: return std::log(a);
    case Op::Log2: return std::log2(a);
    case Op::Sin: return std::sin(a);
    case Op::Cos: return std::cos(a);
    case Op::Tan: return std::tan(a);
    case Op::Asin: return std::asin(a);
    case Op::Acos: return std::acos(a);
    case Op::Atan: return std::atan(a);
    case Op::Atan2: return std::atan2(a, b);
    case Op::Sinh: return std::sinh(a);
    case Op::Cosh: return std::cosh(a);
    case Op::Tanh: return std::tanh(a);
    case Op::Asinh: return std::asinh(a);
    case Op::Acosh: return std::acosh(a);
    case Op::Atanh: return std::atanh(a);
    // clang-format off
    case Op::Not: case Op::And: case Op::Or: case Op::Xor: case Op::Shl: case Op::Shr: case Op::Eq: case Op::Ne:
    case Op::Lt: case Op::Le: case Op::Select: case Op::Convert: case Op::Bitcast: case Op::IsNan: case Op::IsInf:
    case Op::BitReverse: case Op::BitCount: case Op::FindLsb: case Op::FindMsb:
    OMBRE_IR_ALL_BUT_ARITHMETIC break;
      // clang-format on
  }
  return std::nullopt;
}

bool less(Scalar a, Scalar b) {
  if (isFloat(a.type)) return a.asFloat() < b.asFloat();
  return isSigned(a.type) ? a.asSigned() < b.asSigned() : a.bits < b.bits;
}

bool equal(Scalar a, Scalar b) { return isFloat(a.type) ? a.asFloat() == b.asFloat() : a.bits == b.bits; }

std::optional<uint64_t> divide(Op op, Scalar a, Scalar b) {
  if (b.bits == 0) return std::nullopt;
  if (!isSigned(a.type)) return op == Op::Div ? a.bits / b.bits : a.bits % b.bits;
  if (b.asSigned() == -1) return op == Op::Div ? -a.bits : 0;
  return op == Op::Div ? a.asSigned() / b.asSigned() : a.asSigned() % b.asSigned();
}

uint32_t reverseBits(uint32_t word) {
  uint32_t reversed = 0;
  for (int bit = 0; bit < 32; ++bit) reversed |= (word >> bit & 1) << (31 - bit);
  return reversed;
}

std::optional<uint64_t> integerResult(Op op, Scalar a, Scalar b) {
  const auto word = static_cast<uint32_t>(a.bits);
  const bool negative = isSigned(a.type) && a.asSigned() < 0;
  switch (op) {
    case Op::Neg: return -a.bits;
    case Op::Add: return a.bits + b.bits;
    case Op::Sub: return a.bits - b.bits;
    case Op::Mul: return a.bits * b.bits;
    case Op::Div:
    case Op::Rem: return divide(op, a, b);
    case Op::Not: return ~a.bits;
    case Op::And: return a.bits & b.bits;
    case Op::Or: return a.bits | b.bits;
    case Op::Xor: return a.bits ^ b.bits;
    case Op::Shl:
    case Op::Shr:
      if (b.bits >= bitWidth(a.type)) return std::nullopt;
      if (op == Op::Shl) return a.bits << b.bits;
      return negative ? static_cast<uint64_t>(a.asSigned() >> b.bits) : a.bits >> b.bits;
    case Op::AtMost:
    case Op::Min: return less(b, a) ? b.bits : a.bits;
    case Op::AtLeast:
    case Op::Max: return less(a, b) ? b.bits : a.bits;
    case Op::Abs: return (a.bits >> (bitWidth(a.type) - 1) & 1) != 0 ? -a.bits : a.bits;
    case Op::BitReverse: return reverseBits(word);
    case Op::BitCount: return std::popcount(word);
    case Op::FindLsb: return word == 0 ? -1 : std::countr_zero(word);
    case Op::FindMsb: return 31 - std::countl_zero(negative ? ~word : word);
    default: return std::nullopt;
  }
}

Scalar makeFloat(TypeId type, double value, Rounding rounding) {
  return rounding == Rounding::ToType ? Scalar::ofFloat(type, value) : Scalar{type, std::bit_cast<uint64_t>(value)};
}

std::optional<Scalar> convert(TypeId to, Scalar from, Rounding rounding) {
  if (to == kBool) return Scalar{kBool, equal(from, {from.type, 0}) ? 0U : 1U};
  if (!isFloat(from.type)) {
    if (!isFloat(to)) return Scalar::ofInteger(to, from.bits);
    // By way of a double, a long integer would be rounded twice.
    const bool isSingle = to == kF32 && rounding == Rounding::ToType;
    const auto rounded = [&](auto whole) { return isSingle ? static_cast<float>(whole) : static_cast<double>(whole); };
    return makeFloat(to, isSigned(from.type) ? rounded(from.asSigned()) : rounded(from.bits), rounding);
  }
  if (isFloat(to)) return makeFloat(to, from.asFloat(), rounding);
  const double whole = std::trunc(from.asFloat());
  const double end = std::ldexp(1, static_cast<int>(bitWidth(to)) - (isSigned(to) ? 1 : 0));
  if (!(whole < end && whole >= (isSigned(to) ? -end : 0))) return std::nullopt;
  return Scalar{to, isSigned(to) ? static_cast<uint64_t>(static_cast<int64_t>(whole)) : static_cast<uint64_t>(whole)};
}

}  // namespace

Scalar Scalar::ofFloat(TypeId type, double value) {
  if (type == kF16) value = roundToHalf(value);
  if (type == kF32) value = static_cast<float>(value);
  return {type, std::bit_cast<uint64_t>(value)};
}

Scalar Scalar::ofInteger(TypeId type, uint64_t value) {
  const uint32_t unused = 64 - bitWidth(type);
  value <<= unused;
  return {type, isSigned(type) ? static_cast<uint64_t>(static_cast<int64_t>(value) >> unused) : value >> unused};
}

Scalar Scalar::decode(TypeId type, uint64_t pattern) {
  if (type == kF16) return ofFloat(type, decodeHalf(pattern));
  if (type == kF32) return ofFloat(type, std::bit_cast<float>(static_cast<uint32_t>(pattern)));
  return type == kF64 ? Scalar{type, pattern} : ofInteger(type, pattern);
}

uint64_t Scalar::encode() const {
  if (type == kF16) return encodeHalf(roundToHalf(asFloat()));
  if (type == kF32) return std::bit_cast<uint32_t>(static_cast<float>(asFloat()));
  return bits & ~uint64_t{0} >> (64 - bitWidth(type));
}

std::optional<Scalar> evaluate(Op op, TypeId result, std::span<const Scalar> operands, Rounding rounding) {
  const Scalar a = operands[0];
  const Scalar b = operands[operands.size() > 1 ? 1 : 0];
  const auto truth = [](bool value) { return Scalar{kBool, value ? 1U : 0U}; };
  switch (op) {
    case Op::Eq: return truth(equal(a, b));
    case Op::Ne: return truth(!equal(a, b));
    case Op::Lt: return truth(less(a, b));
    case Op::Le: return truth(less(a, b) || equal(a, b));
    case Op::IsNan: return truth(std::isnan(a.asFloat()));
    case Op::IsInf: return truth(std::isinf(a.asFloat()));
    case Op::Select: return operands[a.bits != 0 ? 1 : 2];
    case Op::Convert: return convert(result, a, rounding);
    case Op::Bitcast: return Scalar::decode(result, a.encode());
    default: break;
  }
  if (isFloat(result)) {
    const std::optional<double> value = floatResult(op, a.asFloat(), b.asFloat(), operands.back().asFloat());
    return value ? std::optional(makeFloat(result, *value, rounding)) : std::nullopt;
  }
  const std::optional<uint64_t> value = integerResult(op, a, b);
  return value ? std::optional(Scalar::ofInteger(result, *value)) : std::nullopt;
}

}  // namespace ombre::ir
