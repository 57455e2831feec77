#pragma once

#include <map>

#include "ir/uniformity.h"

namespace ombre::opt {

/// A guess at an address, as a constant plus multiples of other values. It takes no notice of clamping and wrapping,
/// which seldom happen, so only speed may depend on it. The sums wrap.
struct Strides {
  std::map<ir::Value, uint32_t> multiples;  // Addresses for which these are equal are a constant apart.
  uint32_t constant = 0;
  uint32_t perLane = 0;  // What each lane adds to the one before, or zero if that is not regular.

  static Strides of(const ir::Body& body, const Table<ir::Value, ir::Variation>& variations, ir::Value address);
  /// What an iteration of a Loop adds in all lanes.
  uint32_t perIteration(const ir::Body& body, const Table<ir::Value, ir::Variation>& variations, ir::Value loop) const;
};

}  // namespace ombre::opt
