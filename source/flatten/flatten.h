#pragma once

#include "ir/module.h"

namespace ombre::flatten {

/// A function that takes nothing, in flat form: every call inlined, every aggregate taken apart, every exit turned
/// into a condition. Each fwd_diff and bwd_diff becomes a Forward or Reverse block, with the custom rules in place.
ir::Body flatten(ir::Module& module, ir::FunctionId function);

}  // namespace ombre::flatten
