#pragma once

#include "middle/autodiff/plan.h"

// The last stage of planning: storing what could be rematerialised, where a run that happens anyway has it at hand.
// Within a Loop a minimum cut chooses, with the cost of a tape slot or of recomputing as each value's weight.

namespace ombre::autodiff {

/// What one block's sweep computes before it pulls anything back.
struct Recomputation {
  std::unordered_set<ir::Value> needed;                // In the block or not.
  std::vector<ir::Value> required;                     // By the pullback itself.
  std::vector<std::pair<ir::Value, ir::Value>> needs;  // Each needed value, with one that it needs.
};

using Recomputations = std::unordered_map<ir::BlockId, Recomputation>;

/// A Plan that is finished for one block and all within it.
struct PlanSoFar {
  const Activity& activity;
  const MustStore& must;
  const Plan& plan;
  const Recomputations& recomputations;
  uint64_t loopBudget;
};

struct WorthStoring {
  std::vector<ir::Value> values;
  std::vector<ir::Value> loops;  // Whose tapes to fill.
};

/// What the run of `home` should store for the sweeps of the Ifs and Loops in it.
WorthStoring storeOrRecompute(const PlanSoFar& known, ir::BlockId home);

}  // namespace ombre::autodiff
