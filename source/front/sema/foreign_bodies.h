#pragma once

#include "front/sema/context.h"

namespace ombre::sema {

/// Gives a body to a function of the user's that names an instruction in place of one, with `__intrinsic_op` or
/// `[[vk::spirv_instruction]]`. It leaves any other function as it is.
void supplyForeignBody(Context& context);

}  // namespace ombre::sema
