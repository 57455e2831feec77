#pragma once

#include "middle/autodiff/activity.h"

namespace ombre::autodiff {

/// Whether a Loop's iterations can be pulled back in any order: all that it carries with a derivative is sums, and
/// nothing else in its reverse sweep can tell which came first.
bool isOrderFree(const Activity& activity, ir::Value loop);

}  // namespace ombre::autodiff
