#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace ombre::autodiff {

/// A value that a sweep may recompute from its inputs, or load from a tape.
struct Choice {
  static constexpr int64_t kImpossible = int64_t{1} << 40;

  int64_t recomputing = 0;
  int64_t keeping = kImpossible;
  bool required = false;  // The sweep itself reads it.
  std::vector<uint32_t> inputs;
};

/// Which values to keep, so that the required ones are had at the least cost: a minimum cut.
std::vector<uint32_t> cheapestToKeep(std::span<const Choice> choices);

}  // namespace ombre::autodiff
