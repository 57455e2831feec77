#pragma once

#include <array>

#include "ir/type.h"
#include "ombre/reflection.h"

// The public API lists the scalars in the IR's order.

namespace ombre::ir {

constexpr TypeId typeOf(ScalarType scalar) { return TypeId(kBool.index + static_cast<uint32_t>(scalar)); }
constexpr ScalarType hostScalar(TypeId scalar) { return static_cast<ScalarType>(scalar.index - kBool.index); }
static_assert(typeOf(ScalarType::UInt32) == kU32 && typeOf(ScalarType::Float64) == kF64);

/// As Slang spells it.
constexpr std::string_view slangName(ScalarType scalar) {
  constexpr std::array kNames = {"bool",     "int8_t", "int16_t",  "int",  "int64_t", "uint8_t",
                                 "uint16_t", "uint",   "uint64_t", "half", "float",   "double"};
  return kNames.at(static_cast<size_t>(scalar));
}

}  // namespace ombre::ir
