#include "back/text/targets.h"

#include <algorithm>
#include <spirv-tools/optimizer.hpp>
#include <spirv_cross/spirv_hlsl.hpp>
#include <spirv_cross/spirv_msl.hpp>

#include "back/spirv/reconvergence.h"

namespace ombre::text {
namespace {

std::string disassembly(const std::vector<uint32_t>& module) {
  constexpr uint32_t kStyle = SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES | SPV_BINARY_TO_TEXT_OPTION_INDENT;
  // SPIRV-Tools cannot name the one execution mode, so another stands in for it.
  constexpr std::string_view kStandIn = " Initializer\n";
  const std::vector<uint32_t> known = spirv::replacingReconvergence(module, spv::ExecutionModeInitializer);
  std::string text;
  if (!spvtools::SpirvTools(SPV_ENV_VULKAN_1_3).Disassemble(known, &text, kStyle))
    throw std::runtime_error("SPIRV-Tools cannot read this module; check its spirv_asm blocks");
  for (size_t at = text.find("OpExecutionMode ");
       known != module && (at = text.find(kStandIn, at)) < text.find("OpName");)
    text.replace(at, kStandIn.size(), " MaximallyReconvergesKHR\n");
  return text;
}

std::string glsl(const std::vector<uint32_t>& module) {
  spirv_cross::CompilerGLSL compiler(module);
  compiler.set_common_options({.version = 460, .vulkan_semantics = true});
  if (std::ranges::count(compiler.get_declared_extensions(), spirv::kReconvergenceExtension) == 0)
    return compiler.compile();
  constexpr std::string_view kMain = "void main()";
  compiler.require_extension("GL_EXT_maximal_reconvergence");
  std::string text = compiler.compile();
  return text.insert(text.rfind(kMain) + kMain.size(), " [[maximally_reconverges]]");
}

std::string hlsl(const std::vector<uint32_t>& module) {
  spirv_cross::CompilerHLSL compiler(module);
  // SPIRV-Cross would write them as GLSL does.
  if (std::ranges::count(compiler.get_declared_extensions(), "SPV_EXT_shader_atomic_float_add") != 0)
    throw std::runtime_error(
        "HLSL cannot add halves or groupshared floats atomically, as this shader or its gradient does; use -target "
        "spirv");
  compiler.set_hlsl_options({.shader_model = 66, .enable_16bit_types = true, .use_entry_point_name = true});
  compiler.remap_num_workgroups_builtin();
  return compiler.compile();
}

std::string metal(const std::vector<uint32_t>& module) {
  spirv_cross::CompilerMSL compiler(module);
  spirv_cross::CompilerMSL::Options options;
  options.set_msl_version(3);
  compiler.set_msl_options(options);
  return compiler.compile();
}

}  // namespace

std::string translate(const std::vector<uint32_t>& module, Target target) try {
  switch (target) {
    case Target::SpirvAssembly: return disassembly(module);
    case Target::Glsl: return glsl(module);
    case Target::Hlsl: return hlsl(module);
    case Target::Metal: return metal(module);
    default: return {reinterpret_cast<const char*>(module.data()), module.size() * sizeof(uint32_t)};
  }
} catch (const spirv_cross::CompilerError& error) {
  throw std::runtime_error(std::string("SPIRV-Cross cannot put this shader in that language, so use -target spirv: ") +
                           error.what());
}

std::vector<uint32_t> optimised(const std::vector<uint32_t>& module) {
  spvtools::Optimizer optimiser(SPV_ENV_VULKAN_1_3);
  std::string complaint;
  optimiser.SetMessageConsumer(
      [&](spv_message_level_t, const char*, const spv_position_t&, const char* text) { complaint += text; });
  optimiser.RegisterPerformancePasses();
  spvtools::OptimizerOptions options;
  options.set_run_validator(false);
  std::vector<uint32_t> result;
  if (!optimiser.Run(module.data(), module.size(), &result, options))
    throw std::runtime_error("SPIRV-Tools cannot optimise this module, so leave out -spirv-opt: " + complaint);
  return result;
}

}  // namespace ombre::text
