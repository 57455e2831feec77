#pragma once

#include "middle/autodiff/activity.h"

namespace ombre::autodiff {

/// Pairs of pointers to numbers, of which the forward sweep reads through the first and the reverse sweep adds
/// gradients through the second. Planning takes them to be apart. Only shader parameters are listed.
std::vector<std::pair<ir::Value, ir::Value>> pointersTakenToDiffer(const Activity& activity);

}  // namespace ombre::autodiff
