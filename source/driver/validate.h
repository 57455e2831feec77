#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ir/module.h"

namespace ombre::driver {

/// Where the first spirv_asm block of the user's own is, if these bodies have one. Nothing else checks what it does.
SourceLoc usersAssembly(std::span<const ir::Body> bodies, const SourceMap& sources);

/// Throws what SPIRV-Tools says, unless the module is valid for Vulkan 1.3: as a Refusal if there is such a block, and
/// else as an InternalError.
void validate(const std::vector<uint32_t>& module, SourceLoc assembly);

}  // namespace ombre::driver
