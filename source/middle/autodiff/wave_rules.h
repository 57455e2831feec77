#pragma once

#include "middle/autodiff/real.h"
#include "middle/autodiff/rules.h"

namespace ombre::autodiff {

/// `applyPartial` for a wave operation. It holds for any set of active lanes.
Real acrossLanes(const Primal& primal, Real seed, Mode mode);

}  // namespace ombre::autodiff
