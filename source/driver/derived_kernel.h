#pragma once

#include "ir/module.h"
#include "ombre/compiler.h"

namespace ombre::driver {

/// Makes an entry point run its own derivative, which flows through its DiffBuffers. Throws Refusal if it has none.
void differentiate(ir::Module& module, ir::EntryPoint& entry, KernelDerivative derivative);

}  // namespace ombre::driver
