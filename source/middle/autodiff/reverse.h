#pragma once

#include "ir/rewriter.h"
#include "middle/autodiff/plan.h"

namespace ombre::autodiff {

/// Builds a Reverse's block and then its reverse sweep.
void reverse(ir::Rewriter::Mapping& mapping, const Activity& activity, const MustStore& must, const Plan& plan,
             bool reportsFailures);

}  // namespace ombre::autodiff
