#include <spirv-tools/optimizer.hpp>

#include "back/spirv/reconvergence.h"
#include "back/text/cross.h"

namespace ombre::text {
namespace {

std::string disassembly(const std::vector<uint32_t>& module) {
  constexpr uint32_t kStyle = SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES | SPV_BINARY_TO_TEXT_OPTION_INDENT;
  // SPIRV-Tools cannot name the one execution mode, so another stands in for it.
  constexpr std::string_view kStandIn = " Initializer\n";
  const std::vector<uint32_t> known = spirv::replacingReconvergence(module, spv::ExecutionModeInitializer);
  std::string text;
  if (!spvtools::SpirvTools(SPV_ENV_VULKAN_1_3).Disassemble(known, &text, kStyle))
    throw std::runtime_error(
        "SPIRV-Tools cannot read this module, which is newer than it or has a faulty spirv_asm block; use -target "
        "spirv");
  for (size_t at = text.find("OpExecutionMode ");
       known != module && (at = text.find(kStandIn, at)) < text.find("OpName");)
    text.replace(at, kStandIn.size(), " MaximallyReconvergesKHR\n");
  return text;
}

}  // namespace

Translation toText(const std::vector<uint32_t>& module, Target target) try {
  switch (target) {
    case Target::SpirvAssembly: return {disassembly(module), target};
    case Target::Glsl: return glsl(module);
    case Target::Hlsl: return hlsl(module);
    default: return metal(module);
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
