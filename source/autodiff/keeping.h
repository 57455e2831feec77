#pragma once

#include "autodiff/plan.h"

namespace ombre::autodiff {

/// The first step of planning. Fills in `pulledBack`, and `kept` with all that could not be recomputed if it were
/// needed. Each Loop that is pulled back gets its bound, and the arrays that are cheaper to copy than their loads.
void findUnrepeatable(const ir::Module& module, const ir::Body& body, const ir::Dependence& dependence, const Activity& activity,
                      const Derivative& derivative, Plan& plan);

}  // namespace ombre::autodiff
