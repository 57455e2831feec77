#pragma once

#include <cstdint>
#include <vector>

#include "base/diagnostics.h"

namespace ombre::spirv {

/// Turns a module of SPIR-V 1.5, as `emit` writes it, into one of 1.`minor`. What became core after that version is
/// declared as an extension. If the code needs a later version, the module gets that, with a warning.
void retarget(std::vector<uint32_t>& module, uint32_t minor, Diagnostics& diagnostics);

}  // namespace ombre::spirv
