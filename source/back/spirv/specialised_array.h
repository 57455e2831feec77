#pragma once

#include "back/spirv/variables.h"

namespace ombre::spirv {

/// The type of an array whose length is worked out from specialisation constants when its pipeline is made.
Word specialisedArray(const ir::Global& array, Floats floats, Variables& variables, TypeTable& types, Writer& writer);

}  // namespace ombre::spirv
