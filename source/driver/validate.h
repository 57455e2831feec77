#pragma once

#include <cstdint>
#include <vector>

namespace ombre::driver {

/// Throws InternalError, with what SPIRV-Tools says, unless the module is valid for Vulkan 1.3.
void validate(const std::vector<uint32_t>& module);

}  // namespace ombre::driver
