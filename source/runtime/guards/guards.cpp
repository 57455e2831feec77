#include "runtime/guards/guards.h"

#include "runtime/guards/passes.h"

namespace ombre::guards {

Instrumented prepare(std::span<const uint32_t> spirv, std::string_view entryPoint, const Request& request) {
  Binary binary(spirv);
  Report report(binary);
  Instrumented result{.arraySizeIds = sizeResourceArrays(binary)};
  result.usage = usageOf(binary, entryPoint);
  if (request.guardIndices) guardIndices(binary);
  if (request.guardPointers) guardPointers(binary, *request.guardPointers);
  if (request.guardLanes) guardLanes(binary, entryPoint, *request.guardLanes);
  if (request.guardLoops) guardLoops(binary, report, entryPoint);
  result.printSites = capturePrints(binary, report, request);
  result.reportBinding = report.binding();
  result.spirv = binary.assemble();
  return result;
}

}  // namespace ombre::guards
