#include <algorithm>
#include <spirv_cross/spirv_msl.hpp>

#include "back/text/cross.h"

namespace ombre::text {
namespace {

constexpr std::string_view kMetal = "Metal";

/// SPIRV-Cross would call GLSL's function. Metal 3 has its own, for device memory.
constexpr const char* kAddAtomically = R"(
static inline float addAtomically(volatile device float* sum, float term)
{
    return metal::atomic_fetch_add_explicit((volatile device metal::atomic_float*)sum, term, metal::memory_order_relaxed);
}

static inline float addAtomically(volatile device float& sum, float term)
{
    return addAtomically(&sum, term);
})";

std::vector<std::string> tablesOf(Resource::Kind kind) {
  using enum Resource::Kind;
  if (kind == TextureAndSampler) return {"texture", "sampler"};
  if (kind == Sampler) return {"sampler"};
  return {kind == Texture || kind == WritableTexture ? "texture" : "buffer"};
}

/// Metal has a table for each of three kinds, and no sets. The last slot is that of the buffers' sizes.
std::vector<Slot> assignIndices(spirv_cross::CompilerMSL& compiler, bool needsSizes) {
  constexpr uint32_t kPushConstants = 30, kSizes = 25;
  const std::vector<Resource> resources = resourcesOf(compiler);
  std::vector<Slot> slots;
  for (const Resource& each : resources) {
    if (each.count == 0) refuse(kMetal, "an array of buffers, textures or samplers that has no length");
    if (each.count > 1 && each.variables.size() > 1)
      refuse(kMetal, "an array of buffers that are seen as several types");
    for (const std::string& table : tablesOf(each.kind))
      slots.push_back({each.name, table, each.binding, 0, each.count});
  }
  const auto pushed = compiler.get_shader_resources().push_constant_buffers;
  if (!pushed.empty()) slots.push_back({compiler.get_name(pushed[0].id), "buffer", kPushConstants});
  if (needsSizes) slots.push_back({"spvBufferSizeConstants", "buffer", kSizes});
  if (!settle(slots, {{"buffer", 31}, {"texture", 128}, {"sampler", 16}}))
    refuse(kMetal, "more than 31 buffers, 128 textures or 16 samplers");

  auto slot = slots.begin();
  const auto bind = [&](uint32_t set, uint32_t binding, size_t tables) {
    const uint32_t first = slot->index, last = slot[static_cast<ptrdiff_t>(tables) - 1].index;
    compiler.add_msl_resource_binding({.stage = compiler.get_execution_model(),
                                       .desc_set = set,
                                       .binding = binding,
                                       .count = slot->count,
                                       .msl_buffer = first,
                                       .msl_texture = first,
                                       .msl_sampler = last});
    slot += static_cast<ptrdiff_t>(tables);
  };
  for (uint32_t i = 0; i < resources.size(); ++i) {
    // Two resources may share a binding, so each is looked up by a number of its own.
    for (const uint32_t variable : resources[i].variables) compiler.set_decoration(variable, spv::DecorationBinding, i);
    bind(resources[i].set, i, tablesOf(resources[i].kind).size());
  }
  if (!pushed.empty()) bind(spirv_cross::kPushConstDescSet, spirv_cross::kPushConstBinding, 1);
  return slots;
}

}  // namespace

Translation metal(const std::vector<uint32_t>& module) {
  using enum spv::Capability;
  InOrder<spirv_cross::CompilerMSL> compiler(module);
  refuseOtherStages(compiler, kMetal);
  refuseAny(compiler, kMetal,
            {{CapabilityFloat64, "doubles"},
             {CapabilityInt64Atomics, "atomics on 64 bits"},
             {CapabilityAtomicFloat16AddEXT, "atomics on halves"},
             {CapabilityAtomicFloat16MinMaxEXT, "atomics on halves"}});
  if (has(module, spv::OpImageTexelPointer)) refuse(kMetal, "atomics on a texture");
  const bool needsSizes = has(module, spv::OpArrayLength);
  std::vector<Slot> slots = assignIndices(compiler, needsSizes);
  spirv_cross::CompilerMSL::Options options;
  options.set_msl_version(3);
  options.texture_buffer_native = true;
  if (needsSizes) options.buffer_size_buffer_index = slots.back().index;
  compiler.set_msl_options(options);
  const bool addsFloats = has(compiler, CapabilityAtomicFloat32AddEXT);
  if (addsFloats) compiler.add_header_line(kAddAtomically);

  std::string text = compiler.compile();
  if (text.find(" debugPrintfEXT(") != std::string::npos) refuse(kMetal, "printf");
  if (addsFloats) replaceAll(text, " atomicAdd(", " addAtomically(");
  refuseUntranslated(text, kMetal);
  const spirv_cross::EntryPoint entry = compiler.get_entry_points_and_stages()[0];
  return {std::move(text), Target::Metal, compiler.get_cleansed_entry_point_name(entry.name, entry.execution_model),
          std::move(slots)};
}

}  // namespace ombre::text
