#pragma once

#include <functional>

#include "base/diagnostics.h"
#include "ir/module.h"

namespace ombre::autodiff {

/// Backward rules run once the whole forward sweep is over, in slangc too. This warns where one loads what the sweep
/// surely overwrites after the rule's function has returned. Memory that some rule writes is the rules' own affair.
///
///   k = 1; a = scaled(x); k = 2; b = scaled(x);      a warning, if the rule of `scaled` reads the static `k`
void reportStaleReads(const ir::Module& module, const ir::Body& body, const std::function<void(Message)>& report);

}  // namespace ombre::autodiff
