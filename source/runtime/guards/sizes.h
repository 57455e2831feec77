#pragma once

#include <cstdint>

namespace ombre::guards {

class Binary;

/// Of a type without any padding.
uint64_t packedBytes(const Binary& binary, uint32_t type);
uint64_t std430Bytes(const Binary& binary, uint32_t type);
/// Whether a struct's own offsets and strides break the rules that Vulkan has without scalarBlockLayout.
bool needsScalarLayout(const Binary& binary, uint32_t structure);

}  // namespace ombre::guards
