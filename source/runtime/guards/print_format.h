#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "ombre/reflection.h"

namespace ombre::guards {

/// In a record.
constexpr uint32_t wordsOf(ScalarType type) {
  return type == ScalarType::Int64 || type == ScalarType::UInt64 || type == ScalarType::Float64 ? 2 : 1;
}

struct PrintArgument {
  ScalarType type = ScalarType::UInt32;
  uint32_t count = 1;  // Of its components. A string has none,
  std::string text;    // and this instead.
};

/// One printf in a module.
struct PrintSite {
  std::string format;
  std::vector<PrintArgument> arguments;

  size_t words() const;
  /// Each argument is printed as what it is, whatever its conversion claims. What is no conversion stays as text.
  std::string render(std::span<const uint32_t> words) const;
};

}  // namespace ombre::guards
