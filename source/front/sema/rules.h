#pragma once

#include "front/sema/context.h"

// Custom derivatives and primal substitutes.
namespace ombre::sema {

void checkRules(Context& context);
/// Hands this function to the one that its `[...DerivativeOf]` attribute names.
void attachAsRule(Context& context);

}  // namespace ombre::sema
