#pragma once

#include "ir/rewriter.h"
#include "middle/autodiff/activity.h"

namespace ombre::autodiff {

/// Builds a derivative's block with tangents beside its values. A Reverse whose inputs are told apart carries one
/// tangent for each, and weighs them by its seeds: that needs no tape.
void linearize(ir::Rewriter::Mapping& mapping, const Activity& activity);

}  // namespace ombre::autodiff
