#include "back/spirv/memory_model.h"

#include <algorithm>

#include "ir/nesting.h"

namespace ombre::spirv {
namespace {

bool asksForIt(const ir::AsmInstruction& it) {
  if (it.opcode != "OpCapability" || it.operands.empty()) return false;
  const std::string& name = it.operands[0].text;
  return name.starts_with("VulkanMemoryModel") || name.starts_with("Cooperative");
}

}  // namespace

bool needsVulkanMemoryModel(const ir::Module& module, std::span<const ir::Body> bodies, const CompileOptions& options) {
  constexpr std::array kNames{"vk_mem_model", "spvVulkanMemoryModelKHR", "SPV_KHR_vulkan_memory_model"};
  for (const char* name : kNames)
    if (std::ranges::count(options.language.capabilities, name) > 0) return true;
  if (module.assemblies.empty()) return false;
  return std::ranges::any_of(bodies, [&](const ir::Body& body) {
    return body.entry && ir::anyInst(body, body.entry, [&](ir::Value value) {
             return body.op(value) == ir::Op::Asm &&
                    std::ranges::any_of(module.assemblies[body[value].imm].instructions, asksForIt);
           });
  });
}

Word deviceScope(Code& code) {
  return code.types().u32(hasVulkanMemoryModel(code.writer()) ? spv::ScopeQueueFamily : spv::ScopeDevice);
}

std::vector<Word> memoryOperands(Code& code, const Sharing& sharing, bool writes, uint32_t alignment) {
  std::vector<Word> words;
  if (alignment != 0) words = {spv::MemoryAccessAlignedMask, alignment};
  const bool isOfGroup = sharing.storage == spv::StorageClassWorkgroup;
  const bool isShared = isOfGroup || sharing.storage == spv::StorageClassStorageBuffer ||
                        sharing.storage == spv::StorageClassPhysicalStorageBuffer;
  if (!isShared || !hasVulkanMemoryModel(code.writer())) return words;
  if (words.empty()) words.push_back(0);
  words[0] |= spv::MemoryAccessNonPrivatePointerMask;
  if (sharing.isVolatile) words[0] |= spv::MemoryAccessVolatileMask;
  if (!sharing.isCoherent && !sharing.isVolatile) return words;
  words[0] |= writes ? spv::MemoryAccessMakePointerAvailableMask : spv::MemoryAccessMakePointerVisibleMask;
  words.push_back(isOfGroup ? code.types().u32(spv::ScopeWorkgroup) : deviceScope(code));
  return words;
}

}  // namespace ombre::spirv
