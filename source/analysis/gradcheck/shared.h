#pragma once

#include "ir/module.h"

namespace ombre::gradcheck {

/// A groupshared variable, and the buffers that stand for it. Each has an element for each group.
struct SharedStandIn {
  ir::GlobalId variable;
  ir::GlobalId values;
  ir::GlobalId gradients;  // None unless its type is differentiable.
};

/// Adds a function with the same signature, for which the groupshared memory that `function` uses is an input and an
/// output, as an RWDiffBuffer is.
ir::FunctionId exposeShared(ir::Module& module, ir::FunctionId function, std::vector<SharedStandIn>& standIns);

}  // namespace ombre::gradcheck
