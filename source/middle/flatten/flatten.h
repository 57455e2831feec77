#pragma once

#include <functional>

#include "ir/module.h"

namespace ombre::flatten {

/// Which code gets Watches.
struct Watching {
  std::function<bool(const ir::Function&)> includes;  // Without this, none does.
  bool exhaustive = false;  // Also what may stop a gradient, and the adjoints of what depends on no input.
};

/// A function that takes nothing, in flat form: every call inlined, every aggregate taken apart, every exit turned
/// into a condition. Each fwd_diff and bwd_diff becomes a Forward or Reverse block, with the custom rules in place.
ir::Body flatten(ir::Module& module, ir::FunctionId function, const Watching& watching);

}  // namespace ombre::flatten
