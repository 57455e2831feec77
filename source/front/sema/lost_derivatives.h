#pragma once

#include "front/sema/model.h"

namespace ombre::sema {

/// Reports where a differentiable function drops a derivative without saying so.
void findLostDerivatives(SemanticModel& model, Decl* function);

}  // namespace ombre::sema
