#pragma once

#include <compare>
#include <concepts>
#include <cstdint>
#include <type_traits>

namespace ombre::arrays {

/// Holds every value of every scalar type exactly: as the nearest double, and what that misses of a 64-bit integer.
class Number {
 public:
  Number() = default;
  Number(std::floating_point auto value) : nearest_(value) {}
  template <std::integral T>
  Number(T value) : nearest_(static_cast<double>(value)) {
    if constexpr (sizeof value == 8) rest_ = static_cast<int16_t>(static_cast<uint64_t>(value) - wrapped());
  }

  /// Arithmetic is done in doubles.
  operator double() const { return nearest_; }
  /// The value must be one of the type's.
  template <std::integral T>
  explicit operator T() const {
    return static_cast<T>(wrapped() + rest_);
  }

  Number operator-() const {
    Number negated(-nearest_);
    negated.rest_ = static_cast<int16_t>(-rest_);
    return negated;
  }
  template <std::convertible_to<double> T>
  std::partial_ordering operator<=>(T value) const {
    const Number other = value;
    return nearest_ == other.nearest_ ? rest_ <=> other.rest_ : nearest_ <=> other.nearest_;
  }
  template <std::convertible_to<double> T>
  bool operator==(T other) const {
    return std::is_eq(operator<=>(other));
  }

 private:
  /// `nearest_` modulo 2^64, which the largest integers round up to.
  uint64_t wrapped() const {
    const double size = nearest_ < 0 ? -nearest_ : nearest_;
    const uint64_t whole = size < 0x1p64 ? static_cast<uint64_t>(size) : 0;
    return nearest_ < 0 ? 0 - whole : whole;
  }

  double nearest_ = 0;
  int16_t rest_ = 0;
};

}  // namespace ombre::arrays
