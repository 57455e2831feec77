#include "driver/validate.h"

#ifndef OMBRE_COMPILER_ONLY
#include <spirv-tools/libspirv.hpp>
#endif

#include "back/spirv/reconvergence.h"
#include "base/diagnostics.h"

namespace ombre::driver {

SourceLoc usersAssembly(std::span<const ir::Body> bodies, const SourceMap& sources) {
  for (const ir::Body& body : bodies) {
    for (const ir::Inst& inst : body.insts)
      if (inst.op == ir::Op::Asm && sources.isUsers(inst.origin.loc)) return inst.origin.loc;
  }
  return {};
}

#ifdef OMBRE_COMPILER_ONLY
void validate(const std::vector<uint32_t>& /*module*/, SourceLoc /*assembly*/) {}
#else
void validate(const std::vector<uint32_t>& module, SourceLoc assembly) {
  spvtools::SpirvTools tools(SPV_ENV_VULKAN_1_3);
  std::string complaint;
  tools.SetMessageConsumer(
      [&](spv_message_level_t, const char*, const spv_position_t&, const char* text) { complaint += text; });
  spvtools::ValidatorOptions options;
  options.SetScalarBlockLayout(true);
  const std::vector<uint32_t> known = spirv::replacingReconvergence(module);
  if (tools.Validate(known.data(), known.size(), options)) return;
  // The validator that we build with is older than some extensions, and can say nothing of a module that has one.
  // It knows derivatives in compute shaders only by NVIDIA's name.
  if (complaint.starts_with("Invalid capability operand") ||
      complaint.find("SPV_NV_compute_shader_derivatives") != std::string::npos)
    return;
  complaint.erase(complaint.find_last_not_of('\n') + 1);
  if (assembly) throw Refusal(assembly, "this spirv_asm block, or a later one, makes invalid SPIR-V: " + complaint);
  throw InternalError("invalid SPIR-V: " + complaint);
}
#endif

}  // namespace ombre::driver
