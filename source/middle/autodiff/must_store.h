#pragma once

#include "middle/autodiff/plan.h"

namespace ombre::autodiff {

/// Loops that would let a Plan do without a bound, or with less memory.
struct Reshaping {
  std::unordered_map<ir::Value, uint32_t> strips;  // Loops to run so many iterations at a time.
  std::unordered_set<ir::Value> snapshots;         // Ifs and Loops before which to save groupshared memory.
};

/// The first step of planning: what is pulled back, and what has to be kept because running it again would not give it.
Plan findUnrepeatable(const Activity& activity, const Options& options, Reshaping& wanted);

}  // namespace ombre::autodiff
