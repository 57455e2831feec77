#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <span>

#include "ir/op.h"
#include "ir/type.h"

namespace ombre::ir {

/// A scalar at compile time. A float of any width is held as a double, a signed integer sign-extended, and an
/// unsigned one or a bool zero-extended.
struct Scalar {
  TypeId type;
  uint64_t bits = 0;

  /// The nearest value of `type`.
  static Scalar ofFloat(TypeId type, double value);
  /// Wraps around to fit `type`.
  static Scalar ofInteger(TypeId type, uint64_t value);
  /// From and to the bit pattern that the device uses.
  static Scalar decode(TypeId type, uint64_t pattern);
  uint64_t encode() const;

  double asFloat() const { return std::bit_cast<double>(bits); }
  int64_t asSigned() const { return static_cast<int64_t>(bits); }
};

enum class Rounding : uint8_t {
  ToType,
  Float64,  // Floats of every width keep a double's precision: the oracle's arithmetic.
};

/// The result of an arithmetic operation, or nothing where SPIR-V leaves an integer undefined.
std::optional<Scalar> evaluate(Op op, TypeId result, std::span<const Scalar> operands,
                               Rounding rounding = Rounding::ToType);

}  // namespace ombre::ir
