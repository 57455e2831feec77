#include "analysis/gradcheck/reference.h"

#include <fmt/format.h>
#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>

#include <algorithm>
#include <cstring>
#include <spirv-tools/libspirv.hpp>
#include <spirv_cross/spirv_cross.hpp>

#include "base/files.h"
#include "base/spirv_words.h"
#include "ombre/error.h"

namespace ombre::gradcheck {
namespace {

[[noreturn]] void refuseReference(const std::string& path, std::string_view why) {
  throw Error(Error::Kind::Usage, fmt::format("the reference '{}' {}", path, why));
}

std::vector<uint32_t> compileGlsl(const std::string& path, const std::string& text) {
  constexpr int kDefaultVersion = 450;
  glslang::InitializeProcess();
  glslang::TShader shader(EShLangCompute);
  const char* source = text.c_str();
  const char* name = path.c_str();
  shader.setStringsWithLengthsAndNames(&source, nullptr, &name, 1);
  shader.setEnvClient(glslang::EShClientVulkan, glslang::EShTargetVulkan_1_2);
  shader.setEnvTarget(glslang::EShTargetSpv, glslang::EShTargetSpv_1_5);
  const auto rules = static_cast<EShMessages>(EShMsgSpvRules | EShMsgVulkanRules);
  if (!shader.parse(GetDefaultResources(), kDefaultVersion, false, rules))
    refuseReference(path, fmt::format("does not compile as GLSL:\n{}", shader.getInfoLog()));
  glslang::TProgram program;
  program.addShader(&shader);
  if (!program.link(rules)) refuseReference(path, fmt::format("does not link:\n{}", program.getInfoLog()));
  std::vector<uint32_t> spirv;
  glslang::GlslangToSpv(*program.getIntermediate(EShLangCompute), spirv);
  return spirv;
}

std::vector<uint32_t> moduleOf(const std::string& path) {
  const std::optional<std::string> bytes = readFile(path);
  if (!bytes) refuseReference(path, "cannot be read");
  std::vector<uint32_t> words(bytes->size() / sizeof(uint32_t));
  std::copy_n(bytes->data(), words.size() * sizeof(uint32_t), reinterpret_cast<char*>(words.data()));
  if (words.empty() || words[0] != spv::MagicNumber) return compileGlsl(path, *bytes);

  spvtools::SpirvTools tools(SPV_ENV_VULKAN_1_2);
  std::string complaint;
  tools.SetMessageConsumer(
      [&](spv_message_level_t, const char*, const spv_position_t&, const char* text) { complaint = text; });
  spvtools::ValidatorOptions options;
  options.SetScalarBlockLayout(true);
  // The validator knows only the source languages of its own day.
  forEachInstruction(std::span(words), [](std::span<uint32_t> each) {
    if ((each[0] & spv::OpCodeMask) == spv::OpSource && each.size() > 1) each[1] = spv::SourceLanguageUnknown;
  });
  if (!tools.Validate(words.data(), words.size(), options))
    refuseReference(path, "is not valid SPIR-V for Vulkan 1.2: " + complaint);
  return words;
}

}  // namespace

Reference::Reference(const std::string& path) : path_(path), spirv_(moduleOf(path)) {
  try {
    const spirv_cross::Compiler module(spirv_);
    const auto entries = module.get_entry_points_and_stages();
    if (entries.size() != 1 || entries[0].execution_model != spv::ExecutionModelGLCompute)
      refuseReference(path, "must have one entry point, a compute shader");
    entryPoint_ = entries[0].name;
    for (uint32_t axis = 0; axis < groupSize_.size(); ++axis)
      groupSize_.at(axis) = std::max(module.get_execution_mode_argument(spv::ExecutionModeLocalSize, axis), 1U);
    const spirv_cross::ShaderResources used = module.get_shader_resources(module.get_active_interface_variables());
    if (!used.sampled_images.empty() || !used.separate_images.empty() || !used.storage_images.empty())
      refuseReference(path, "uses a texture, which cannot be checked");
    for (const auto& [kind, list] : {std::pair(DescriptorKind::StorageBuffer, &used.storage_buffers),
                                     {DescriptorKind::UniformBuffer, &used.uniform_buffers}}) {
      for (const spirv_cross::Resource& each : *list) {
        descriptors_.push_back({each.name, kind, module.get_decoration(each.id, spv::DecorationDescriptorSet),
                                module.get_decoration(each.id, spv::DecorationBinding)});
      }
    }
    pushesConstants_ = !used.push_constant_buffers.empty();
  } catch (const spirv_cross::CompilerError& error) {
    refuseReference(path, fmt::format("cannot be read: {}", error.what()));
  }
}

Compilation Reference::replacing(Compilation kernel) const {
  EntryPointLayout& layout = kernel.reflection.entryPoints.at(0);
  for (const Descriptor& wanted : descriptors_) {
    const auto fits = [&](const Descriptor& it) {
      return it.set == wanted.set && it.binding == wanted.binding && it.kind == wanted.kind;
    };
    if (std::ranges::any_of(layout.descriptors, fits)) continue;
    std::vector<std::string> offered;
    for (const Descriptor& it : layout.descriptors)
      offered.push_back(
          fmt::format("{} at set {} binding {}", it.name.empty() ? "the uniforms" : it.name, it.set, it.binding));
    refuseReference(path_, fmt::format("uses set {} binding {}, where there is no buffer of that kind; there are {}",
                                       wanted.set, wanted.binding, fmt::join(offered, ", ")));
  }
  if (pushesConstants_ && !layout.pushConstants) refuseReference(path_, "uses push constants, but the shader has none");
  layout.spirvName = entryPoint_;
  kernel.spirv = spirv_;
  return kernel;
}

}  // namespace ombre::gradcheck
