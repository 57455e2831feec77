#pragma once

#include <cstdint>
#include <string_view>

/// Random numbers as a function of a key, so that each is the same whatever else is drawn, and on every machine.
namespace ombre::gradcheck {

constexpr uint64_t mix(uint64_t key, uint64_t more) {
  uint64_t bits = key + (more + 1) * 0x9E3779B97F4A7C15;
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
  return bits ^ bits >> 31;
}

constexpr uint64_t mix(uint64_t key, std::string_view text) {
  for (const char c : text) key = mix(key, static_cast<unsigned char>(c));
  return key;
}

/// From 0 up to 1.
constexpr double fractionOf(uint64_t key) { return static_cast<double>(key >> 11) * 0x1p-53; }

}  // namespace ombre::gradcheck
