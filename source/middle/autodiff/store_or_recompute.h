#pragma once

#include "middle/autodiff/plan.h"

// The last step of planning: keeping what could be recomputed, where a run that happens anyway has it at hand.

namespace ombre::autodiff {

/// What one block's sweep computes before it pulls anything back.
struct Recomputation {
  std::unordered_set<ir::Value> needed;                // In the block or not.
  std::vector<ir::Value> required;                     // By the pullback itself.
  std::vector<std::pair<ir::Value, ir::Value>> needs;  // Each needed value, with one that it needs.
};

using Recomputations = std::unordered_map<ir::BlockId, Recomputation>;

/// Lets the run of `home` keep values for the sweeps of the Ifs and Loops in it.
void keepWhatIsCheaper(const Activity& activity, const Recomputations& recomputations, ir::BlockId home, Plan& plan);

}  // namespace ombre::autodiff
