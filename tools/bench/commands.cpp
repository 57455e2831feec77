#include <fmt/format.h>

#include "base/files.h"
#include "rig.h"
#include "runtime/arrays/npy.h"
#include "section.h"

namespace ombre::bench {
namespace {

constexpr const char* kTenFunctions = OMBRE_WORKLOADS "/commands/ten_functions.slang";

Figures measureCommand(const Rig& rig, const char* name, Command arguments) {
  arguments.insert(arguments.begin(), {kOmbre, name, kTenFunctions});
  arguments.insert(arguments.end(), {"--device", std::to_string(rig.device().info().index)});
  return {{"memory_mb", rig.peakMegabytes(arguments)}, {"time_ms", rig.fastest(std::vector<Command>{arguments})[0]}};
}

Row runRow(const char* name, size_t count) {
  return {name, [count](const Rig& rig) {
            arrays::Array inputs = arrays::Array::zeros(ScalarType::Float32, {count});
            for (size_t i = 0; i < count; ++i) inputs.set(i, static_cast<double>(i) / count);
            writeFileWhole(rig.scratch("inputs.npy"), arrays::encodeNpy(inputs));
            return measureCommand(rig, "run",
                                  {"inputs=" + rig.scratch("inputs.npy"), fmt::format("slopes=zeros:{}", count),
                                   fmt::format("--threads={}", count), "--save=slopes=" + rig.scratch("slopes.npy")});
          }};
}

Row checkRow(const char* name, const Command& arguments) {
  return {name, [arguments](const Rig& rig) { return measureCommand(rig, "check", arguments); }};
}

}  // namespace

Section commandSection() {
  return {.name = "commands",
          .rowTitle = "Command",
          .tables = {{{"Time, ms", "time_ms"}, {"Memory, MB", "memory_mb"}}},
          .rows = {runRow("ombre run, 64 elements", 64), runRow("ombre run, 1,000,000 elements", 1'000'000),
                   checkRow("ombre check, one function", {"softplus"}), checkRow("ombre check, ten functions", {}),
                   checkRow("ombre check, ten functions, 500 samples each", {"--samples=500"})}};
}

}  // namespace ombre::bench
