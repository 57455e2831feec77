#include "driver/validate.h"

#include <spirv-tools/libspirv.hpp>

#include "base/diagnostics.h"

namespace ombre::driver {

void validate(const std::vector<uint32_t>& module) {
  spvtools::SpirvTools tools(SPV_ENV_VULKAN_1_3);
  std::string complaint;
  tools.SetMessageConsumer(
      [&](spv_message_level_t, const char*, const spv_position_t&, const char* text) { complaint += text; });
  spvtools::ValidatorOptions options;
  options.SetScalarBlockLayout(true);
  if (!tools.Validate(module.data(), module.size(), options)) throw InternalError("invalid SPIR-V: " + complaint);
}

}  // namespace ombre::driver
