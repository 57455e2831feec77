#pragma once

#include "middle/autodiff/activity.h"

namespace ombre::autodiff {

/// The memoryOf of each place that an address may lie in: several, if its pointer is chosen at run time.
std::vector<uint64_t> memoriesOf(const Activity& activity, ir::Value address);

/// Whether a block's reverse sweep hands adjoints on through memory that is not the thread's own, so that the order of
/// its steps matters. Atomic adds alone do not.
bool passesAdjointsThroughMemory(const Activity& activity, ir::BlockId block);

/// Pairs of pointers to numbers, of which the forward sweep reads through the first and gradients or an
/// RWDiffBuffer's values are written through the second. Planning takes them to be apart. Only shader parameters are
/// listed.
std::vector<std::pair<ir::Value, ir::Value>> pointersTakenToDiffer(const Activity& activity);

}  // namespace ombre::autodiff
