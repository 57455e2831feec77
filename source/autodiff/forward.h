#pragma once

#include "autodiff/activity.h"
#include "ir/rewriter.h"

namespace ombre::autodiff {

/// Builds a derivative's block with tangents beside its values. A Reverse whose inputs are told apart carries one
/// tangent for each, and weighs them by its seeds: that needs no tape.
void linearize(ir::Rewriter::Mapping& mapping, const Activity& activity);

}  // namespace ombre::autodiff
