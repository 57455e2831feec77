#pragma once

#include <cstdint>
#include <string>
#include <vector>

// What libraries make of a finished module. Each throws std::runtime_error if it cannot.

namespace ombre::text {

enum class Target : uint8_t { Spirv, SpirvAssembly, Glsl, Hlsl, Metal };

/// The bytes of the output file.
std::string translate(const std::vector<uint32_t>& module, Target target);

/// After SPIRV-Tools' passes for performance.
std::vector<uint32_t> optimised(const std::vector<uint32_t>& module);

}  // namespace ombre::text
