#include "trial.h"

#include <fmt/format.h>

#include <cmath>
#include <cstring>
#include <numeric>
#include <set>

#include "base/files.h"

namespace ombre::bench {
namespace {

constexpr uint32_t kThreadsOnAGpu = 1U << 22;

constexpr double kNormTolerance = 2e-3;
constexpr double kElementTolerance = 1e-2;
constexpr double kNegligible = 1e-4;  // Of a typical element.
constexpr double kTippedShare = 0.005;

/// The module that the compiler's process writes. Ombre's reflection describes the peer's modules too.
Compilation compilationOf(const Rig& rig, const Build& build) {
  const std::string path = rig.scratch("trial.spv");
  Command command = compileCommand(build.compiler, build.source, build.entry, path);
  command.insert(command.end(), build.flags.begin(), build.flags.end());
  rig.run(command);
  const std::string module = readFile(path).value_or("");

  Compilation compilation = compile({{build.source}}, {.entryPoints = {build.entry}});
  if (!compilation.ok()) throw std::runtime_error(render(compilation.diagnostics));
  compilation.spirv.resize(module.size() / sizeof(uint32_t));
  std::memcpy(compilation.spirv.data(), module.data(), compilation.spirv.size() * sizeof(uint32_t));
  std::set<std::pair<uint32_t, uint32_t>> bound;  // The first of several views of one buffer stands for all.
  for (Descriptor& descriptor : compilation.reflection.entryPoints[0].descriptors)
    descriptor.used = bound.emplace(descriptor.set, descriptor.binding).second;
  return compilation;
}

/// Close as a whole, and in all but the few elements where rounding tips a branch. NaNs, or only zeros, never are.
void checkClose(const std::string& what, const std::vector<double>& got, const std::vector<double>& wanted) {
  const double squares = std::inner_product(wanted.begin(), wanted.end(), wanted.begin(), 0.0);
  const double floor = kNegligible * std::sqrt(squares / wanted.size());
  double squaredError = 0;
  size_t apart = 0;
  for (size_t i = 0; i < wanted.size(); ++i) {
    const double gap = std::abs(got.at(i) - wanted[i]);
    squaredError += gap * gap;
    if (gap > kElementTolerance * std::abs(wanted[i]) + floor) ++apart;
  }
  const double error = std::sqrt(squaredError / squares);
  if (error < kNormTolerance && apart <= kTippedShare * wanted.size()) return;
  throw std::runtime_error(
      fmt::format("{} by {:.2g} in norm, and in {} of {} elements", what, error, apart, got.size()));
}

}  // namespace

Trial::Trial(const Rig& rig, const directives::Directives& directives, const Build& build)
    : label_(fmt::format("{}'s {}", std::filesystem::path(build.compiler).filename().native(), build.entry)),
      device_(rig.device()),
      groups_(directives.groups),
      run_(rig.device(), directives, compilationOf(rig, build)),
      firstMilliseconds_(millisecondsOf([this] { run_.dispatch(); })) {
  if (device_.info().kind == DeviceInfo::Kind::Cpu) return;
  groups_.y = std::max(run_.arguments().groupsCovering({kThreadsOnAGpu}).x / groups_.x, 1U);
}

void Trial::checkAgainst(const Trial& reference, const std::vector<std::string>& buffers) const {
  if (buffers.empty()) throw std::runtime_error("the workload names no buffer to compare");
  for (const std::string& name : buffers) {
    checkClose(fmt::format("in '{}', {} differs from {}", name, label_, reference.label_),
               run_.contentsOf(name).toDoubles(), reference.run_.contentsOf(name).toDoubles());
  }
}

Action Trial::dispatcher() const {
  return [this] { Batch(device_).dispatch(run_.arguments(), groups_).submit(); };
}

}  // namespace ombre::bench
