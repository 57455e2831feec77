#pragma once

#include "check/program.h"

namespace ombre::check {

/// Reports where a differentiable function drops a derivative without saying so.
void findLostDerivatives(Program& program, Decl* function);

}  // namespace ombre::check
