#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "ombre/compiler.h"

// What libraries make of a finished module. Each throws std::runtime_error if it cannot.

namespace ombre::text {

enum class Target : uint8_t { Spirv, SpirvAssembly, Glsl, Hlsl, Metal };

constexpr bool isTranslated(Target target) { return target != Target::Spirv && target != Target::SpirvAssembly; }

/// Where a resource went in HLSL or Metal, whose numbering is not quite Vulkan's.
struct Slot {
  std::string name;
  std::string kind;  // A register's letter, or Metal's "buffer", "texture" or "sampler".
  uint32_t index = 0;
  uint32_t space = 0;
  uint32_t count = 1;  // Zero for an array of unknown length.
};

struct Translation {
  std::string bytes;  // Of the output file.
  Target target = Target::Spirv;
  std::string entryPoint;  // As the text calls it.
  std::vector<Slot> slots;
};

/// Those of the features that the target's language can express. A module for it is compiled with these.
DeviceFeatures featuresFor(Target target, DeviceFeatures features);

Translation translate(const std::vector<uint32_t>& module, Target target);
/// The same, for any target but Spirv.
Translation toText(const std::vector<uint32_t>& module, Target target);

/// Reflection as JSON, with a list of the slots in those translations that have any.
std::string withSlots(std::string reflection, std::span<const Translation> translations);

/// After SPIRV-Tools' passes for performance.
std::vector<uint32_t> optimised(const std::vector<uint32_t>& module);

}  // namespace ombre::text
