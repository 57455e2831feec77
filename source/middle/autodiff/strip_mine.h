#pragma once

#include "middle/autodiff/autodiff.h"

namespace ombre::autodiff {

/// Gives the innermost Reverse blocks the Loops that their Plans ask for, or nothing if they ask for none.
std::optional<ir::Body> stripMineLoops(ir::Module& module, const ir::Body& body, const Options& options);

}  // namespace ombre::autodiff
