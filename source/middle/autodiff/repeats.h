#pragma once

#include <unordered_map>

#include "middle/autodiff/activity.h"

// A call within a derivative may have a backward rule for a derivative further out. To recompute the call is to make
// another, which gets its own share of the adjoint. That is harmless only if the rule is linear in its adjoints.

namespace ombre::autodiff {

/// For such calls in Loops that may run any number of times: each DiffIn has its rule's BackwardRule, and the
/// BackwardRule its DiffOuts.
using RepeatableCalls = std::unordered_map<ir::Value, std::vector<ir::Value>>;

RepeatableCalls findRepeatableCalls(const Activity& activity);

}  // namespace ombre::autodiff
