#pragma once

#include "back/spirv/code.h"
#include "ombre/compiler.h"

// Under Vulkan's memory model, each access and barrier says for itself what decorations say under GLSL's.
namespace ombre::spirv {

/// The options may ask for it, and cooperative types and some spirv_asm blocks need it.
bool needsVulkanMemoryModel(const ir::Module& module, std::span<const ir::Body> bodies, const CompileOptions& options);

inline bool hasVulkanMemoryModel(const Writer& writer) { return writer.has(spv::CapabilityVulkanMemoryModel); }

/// The constant for all the threads of a dispatch or a draw.
Word deviceScope(Code& code);

/// How other threads may see what a load or store reaches.
struct Sharing {
  spv::StorageClass storage = spv::StorageClassFunction;
  bool isCoherent = false;
  bool isVolatile = false;
};

/// The memory operands of a load or store. An `alignment` of 0 is left unsaid.
std::vector<Word> memoryOperands(Code& code, const Sharing& sharing, bool writes, uint32_t alignment);

}  // namespace ombre::spirv
