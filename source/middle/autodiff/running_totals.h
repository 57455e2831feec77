#pragma once

#include <optional>

#include "ir/module.h"

namespace ombre::autodiff {

/// bwd_diff takes back each store to an RWDiffBuffer that it reads too, which in a Loop needs a bound and a tape. Where
/// a Loop without a bound keeps to the same elements, as in `c[i] += a[k] * b[k]`, this leaves one store for each to
/// take back, after the Loop. Gives nothing if there is no such Loop.
std::optional<ir::Body> takeBackTotalsOnce(ir::Module& module, const ir::Body& body);

}  // namespace ombre::autodiff
