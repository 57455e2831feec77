#pragma once

#include <optional>

#include "middle/autodiff/plan.h"

namespace ombre::autodiff {

/// What a pullback stores and what it recomputes, with a note at each line that has a part in it. With no plan, it was
/// built in forward mode.
Message describeTape(const Activity& activity, const std::optional<Plan>& plan);

}  // namespace ombre::autodiff
