#include <fmt/format.h>

#include <algorithm>
#include <spirv_cross/spirv_hlsl.hpp>
#include <sstream>

#include "back/text/cross.h"

namespace ombre::text {
namespace {

constexpr std::string_view kHlsl = "HLSL";

const char* registerOf(Resource::Kind kind) {
  using enum Resource::Kind;
  if (kind == Uniforms) return "b";
  if (kind == Sampler) return "s";
  return kind == WritableBuffer || kind == WritableTexture ? "u" : "t";
}

/// The earliest that has what the module needs, so that the most compilers read the text.
uint32_t shaderModelFor(const spirv_cross::Compiler& compiler) {
  using enum spv::Capability;
  for (const spv::Capability each :
       {CapabilityFloat16, CapabilityFloat64, CapabilityInt16, CapabilityInt64, CapabilityStorageBuffer16BitAccess,
        CapabilityMultiView, CapabilityRayQueryKHR, CapabilityFragmentBarycentricKHR})
    if (has(compiler, each)) return 66;
  return 60;
}

std::string aliasName(uint32_t variable) { return fmt::format("ombreAlias{}End", variable); }

/// Push constants and the count of groups are constant buffers in HLSL. They come last, and take registers that are
/// free.
std::vector<Resource> resourcesWithConstants(spirv_cross::CompilerHLSL& compiler) {
  std::vector<Resource> resources = resourcesOf(compiler);
  const auto add = [&](uint32_t variable) {
    resources.push_back(
        {.name = compiler.get_name(variable), .kind = Resource::Kind::Uniforms, .variables = {variable}});
  };
  for (const spirv_cross::Resource& each : compiler.get_shader_resources().push_constant_buffers) add(each.id);
  if (const uint32_t groups = compiler.remap_num_workgroups_builtin()) add(groups);
  return resources;
}

/// Gives each resource registers of its own, in the order of `resources`. Those of combined samplers follow.
std::vector<Slot> assignRegisters(spirv_cross::CompilerHLSL& compiler, const std::vector<Resource>& resources) {
  std::vector<Slot> slots;
  for (const Resource& each : resources)
    slots.push_back({each.name, registerOf(each.kind), each.binding, each.set, each.count});
  for (const Resource& each : resources)
    if (each.kind == Resource::Kind::TextureAndSampler)
      slots.push_back({each.name, "s", each.binding, each.set, each.count});
  settle(slots);

  size_t sampler = resources.size();
  for (uint32_t i = 0; i < resources.size(); ++i) {
    const spirv_cross::HLSLResourceBinding::Binding at{slots[i].space, slots[i].index};
    spirv_cross::HLSLResourceBinding binding{compiler.get_execution_model(), resources[i].set, i, at, at, at, at};
    if (resources[i].kind == Resource::Kind::TextureAndSampler) {
      binding.sampler = {slots[sampler].space, slots[sampler].index};
      ++sampler;
    }
    if (compiler.get_storage_class(resources[i].variables[0]) == spv::StorageClassPushConstant) {
      binding.desc_set = spirv_cross::ResourceBindingPushConstantDescriptorSet;
      binding.binding = spirv_cross::ResourceBindingPushConstantBinding;
    } else {
      // Two resources may share a binding, so each is looked up by a number of its own.
      for (const uint32_t each : resources[i].variables) compiler.set_decoration(each, spv::DecorationBinding, i);
    }
    compiler.add_hlsl_resource_binding(binding);
  }
  return slots;
}

/// SPIRV-Cross declares the result of an atomic where it is made, even if it has already declared it outside the loop.
/// What follows the loop would then read a variable that was never set. The result of an exchange that stands for an
/// atomic store, it does not declare at all.
std::string declaringResultsOnce(const std::string& text) {
  std::vector<std::pair<size_t, std::string>> inScope;  // With their indentation.
  std::istringstream lines(text);
  std::string result;
  for (std::string line; std::getline(lines, line);) {
    const size_t indent = line.find_first_not_of(' ');
    while (!inScope.empty() && inScope.back().first > indent) inScope.pop_back();
    const size_t name = line.rfind(" _");
    if (name != std::string::npos && line.find(' ', indent) == name && line.ends_with(';') && indent > 0 &&
        line.find_first_not_of("0123456789", name + 2) == line.size() - 1 && line.compare(indent, 7, "return ") != 0) {
      if (std::ranges::any_of(inScope, [&](const auto& each) { return each.second == line.substr(indent); })) continue;
      inScope.emplace_back(indent, line.substr(indent));
    }
    if (name != std::string::npos && line.ends_with(");") && line.find("InterlockedExchange(") < name) {
      const std::string old = line.substr(name, line.size() - 2 - name) + ';';
      if (std::ranges::none_of(inScope, [&](const auto& each) { return each.second.ends_with(old); }))
        result += line.substr(0, indent) + "uint" + old + '\n';
    }
    result += line + '\n';
  }
  return result;
}

}  // namespace

Translation hlsl(const std::vector<uint32_t>& module) {
  using enum spv::Capability;
  InOrder<spirv_cross::CompilerHLSL> compiler(module);
  constexpr std::string_view kFloatAtomics = "atomic arithmetic on halves, on groupshared doubles or on float texels";
  refuseOtherStages(compiler, kHlsl);
  refuseAny(compiler, kHlsl,
            {{CapabilityPhysicalStorageBufferAddresses, "pointers"},
             {CapabilityInt8, "8-bit integers"},
             {CapabilityInt64Atomics, "atomics on 64 bits"},
             {CapabilityAtomicFloat16AddEXT, kFloatAtomics},
             {CapabilityAtomicFloat32AddEXT, kFloatAtomics},
             {CapabilityAtomicFloat64AddEXT, kFloatAtomics},
             {CapabilityAtomicFloat16MinMaxEXT, kFloatAtomics},
             {CapabilityAtomicFloat32MinMaxEXT, kFloatAtomics},
             {CapabilityAtomicFloat64MinMaxEXT, kFloatAtomics}});
  const uint32_t model = shaderModelFor(compiler);
  compiler.set_hlsl_options({.shader_model = model,
                             .point_size_compat = true,
                             .enable_16bit_types = model >= 62,
                             .use_entry_point_name = true});
  const std::vector<Resource> resources = resourcesWithConstants(compiler);
  std::vector<Slot> slots = assignRegisters(compiler, resources);
  // Every view of a buffer is the same ByteAddressBuffer, so only the first is declared.
  for (const Resource& each : resources)
    for (const uint32_t view : std::span(each.variables).subspan(1)) compiler.set_name(view, aliasName(view));

  std::string text = declaringResultsOnce(compiler.compile());
  for (const Resource& each : resources) {
    for (const uint32_t view : std::span(each.variables).subspan(1)) {
      const size_t declared = text.find(aliasName(view));
      if (declared == std::string::npos) continue;
      const size_t start = text.rfind('\n', declared) + 1;
      text.erase(start, text.find('\n', declared) + 1 - start);
      replaceAll(text, aliasName(view), compiler.get_name(each.variables[0]));
    }
  }
  replaceAll(text, " debugPrintfEXT(", " printf(");
  refuseUntranslated(text, kHlsl);
  return {std::move(text), Target::Hlsl, compiler.get_entry_points_and_stages()[0].name, std::move(slots)};
}

}  // namespace ombre::text
