#pragma once

#include "middle/autodiff/must_store.h"

namespace ombre::autodiff {

/// Strip-mines loops: `for i < n` becomes `for each strip { for i in the strip }`. A tape holds an array either whole
/// at each iteration, or load by load within a bound. With strips it holds the array once for each strip and the loads
/// of one strip, so it needs no bound. A snapshot is a Loop that runs once, behind a barrier.
ir::Body stripMineLoops(ir::Module& module, const ir::Body& body, const WantedLoops& wanted);

}  // namespace ombre::autodiff
