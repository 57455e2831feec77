#pragma once

#include "autodiff/plan.h"

namespace ombre::autodiff {

/// The first step of planning. Fills in `pulledBack`, and `kept` with all that could not be recomputed if it were
/// needed. Each Loop that is pulled back gets its bound, and the arrays that are cheaper to copy than their loads.
void findUnrepeatable(const Activity& activity, Plan& plan);

}  // namespace ombre::autodiff
