#pragma once

#include "runtime/call/footprint.h"

namespace ombre::call {

/// Makes a derivative's kernel fit to run after the call that it differentiates, which wrote to `written`: the
/// function's own printf calls go. Throws Refusal if the derivative depends on the order in which threads reach an
/// atomic operation, since that cannot be had twice.
void prepareReplay(const ir::Module& module, ir::Body& body, const Paths& written);

}  // namespace ombre::call
