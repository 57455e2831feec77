#pragma once

#include <cstddef>
#include <ranges>
#include <span>
#include <type_traits>

#include "ombre/reflection.h"

namespace ombre {

template <class T>
concept Arithmetic = std::is_arithmetic_v<T> && sizeof(T) <= sizeof(double);

template <Arithmetic T>
constexpr ScalarType scalarTypeOf() {
  using S = ScalarType;
  if (std::is_same_v<T, bool>) return S::Bool;
  if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? S::Float32 : S::Float64;
  switch (sizeof(T)) {
    case 1: return std::is_signed_v<T> ? S::Int8 : S::UInt8;
    case 2: return std::is_signed_v<T> ? S::Int16 : S::UInt16;
    case 4: return std::is_signed_v<T> ? S::Int32 : S::UInt32;
    default: return std::is_signed_v<T> ? S::Int64 : S::UInt64;
  }
}

/// A view of host scalars of one type with nothing between them. Here a bool is one byte.
struct Numbers {
  ScalarType type;
  std::span<const std::byte> bytes;

  Numbers(ScalarType of, std::span<const std::byte> data) : type(of), bytes(data) {}
  template <Arithmetic T>
  Numbers(const T& one) : Numbers(std::span(&one, 1)) {}
  template <std::ranges::contiguous_range Range>
  requires Arithmetic<std::ranges::range_value_t<Range>> Numbers(const Range& many)
      : type(scalarTypeOf<std::ranges::range_value_t<Range>>()),
        bytes(std::as_bytes(std::span(std::data(many), std::size(many)))) {}
};

}  // namespace ombre
