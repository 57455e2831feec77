#pragma once

#include <unordered_set>

#include "middle/autodiff/activity.h"

namespace ombre::autodiff {

/// The steps of the ray queries that a reverse sweep can trace again, rather than store what they found. A sweep of a
/// region sees a query from outside it in its last state, so such a region may only read one that is finished.
std::unordered_set<ir::Value> findRetracedSteps(const Activity& activity,
                                                const std::unordered_set<ir::Value>& pulledBack);

}  // namespace ombre::autodiff
