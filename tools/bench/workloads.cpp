#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "base/files.h"
#include "section.h"
#include "trial.h"

namespace ombre::bench {
namespace {

Figures measureKernels(const Rig& rig, const std::string& source) {
  const auto directives = directives::Directives::read(source);
  const auto trial = [&](const char* entry, const std::string& compiler, Command flags = {}) {
    return Trial(rig, directives, {source, entry, compiler, std::move(flags)});
  };
  // The primals go first, so that neither gradient pays for starting the driver's compiler.
  const Trial primal = trial("primal", kOmbrec);
  const Trial peerPrimal = trial("primal", rig.peer());
  primal.checkAgainst(peerPrimal, {directives.buffers.back().name});
  const Trial gradient = trial("gradient", kOmbrec);
  const auto ifAccepted = [&](Command flags) -> std::optional<Trial> {
    try {
      return trial("gradient", rig.peer(), std::move(flags));
    } catch (const Error& error) {
      fmt::print(stderr, "the peer's gradient does not run: {}\n", error.what());
      return std::nullopt;
    }
  };
  const std::optional<Trial> peerGradient = ifAccepted({});
  const std::optional<Trial> peerOptimised = ifAccepted({"-O3"});
  std::optional<Trial> byHand;
  if (readFile(source)->find("void byHand") != std::string::npos) byHand.emplace(trial("byHand", rig.peer()));
  const auto check = [&](const Trial& reference) { gradient.checkAgainst(reference, directives.compare); };
  if (peerGradient) check(*peerGradient);
  if (byHand) check(*byHand);
  if (!peerGradient && !byHand) check(trial("gradient", kOmbrec, {"-no-subgroups"}));

  std::vector<std::string> names{"gradient_ms", "primal_ms", "peer_primal_ms"};
  std::vector<Action> turns{gradient.dispatcher(), primal.dispatcher(), peerPrimal.dispatcher()};
  const auto enter = [&](const char* name, const std::optional<Trial>& contender) {
    if (!contender) return;
    names.emplace_back(name);
    turns.push_back(contender->dispatcher());
  };
  enter("peer_gradient_ms", peerGradient);
  enter("peer_gradient_ms", peerOptimised);
  enter("by_hand_ms", byHand);
  const std::vector<double> times = rig.fastest(turns);
  Figures figures{{"first_ms", gradient.firstMilliseconds()}};
  if (peerGradient) figures["peer_first_ms"] = peerGradient->firstMilliseconds();
  for (size_t i = 0; i < times.size(); ++i) {
    double& least = figures.try_emplace(names[i], times[i]).first->second;
    least = std::min(least, times[i]);
  }
  return figures;
}

Figures measureWorkload(const Rig& rig, const std::string& source) {
  Figures figures = measureKernels(rig, source);
  const Command ours = compileCommand(kOmbrec, source, "gradient", rig.scratch("timed.spv"));
  const Command peers = compileCommand(rig.peer(), source, "gradient", rig.scratch("timed.spv"));
  const std::vector<double> times = rig.fastest({ours, peers});
  figures.insert({{"compile_ms", times[0]},
                  {"peer_compile_ms", times[1]},
                  {"memory_mb", rig.peakMegabytes(ours)},
                  {"peer_memory_mb", rig.peakMegabytes(peers)}});
  return figures;
}

}  // namespace

Section workloadSection(std::string name, const std::string& folder) {
  Section section{.name = std::move(name), .rowTitle = "Workload", .besidePeer = true};
  section.tables = {{{"Gradient, ms", "gradient_ms"},
                     {"slangc", "peer_gradient_ms"},
                     {"Speed-up", "peer_gradient_ms", "gradient_ms"},
                     {"By hand", "by_hand_ms"},
                     {"Primal, ms", "primal_ms"},
                     {"slangc", "peer_primal_ms"},
                     {"Speed-up", "peer_primal_ms", "primal_ms"}},
                    {{"Compile, ms", "compile_ms"},
                     {"slangc", "peer_compile_ms"},
                     {"Speed-up", "peer_compile_ms", "compile_ms"},
                     {"Memory, MB", "memory_mb"},
                     {"slangc", "peer_memory_mb"},
                     {"First result, ms", "first_ms"},
                     {"slangc", "peer_first_ms"},
                     {"Speed-up", "peer_first_ms", "first_ms"}}};
  for (const auto& entry : std::filesystem::directory_iterator(OMBRE_WORKLOADS "/" + folder)) {
    const std::filesystem::path& file = entry.path();
    if (file.extension() != ".slang") continue;
    section.rows.push_back({file.stem(), [file](const Rig& rig) { return measureWorkload(rig, file); }});
  }
  std::ranges::sort(section.rows, {}, &Row::name);
  return section;
}

}  // namespace ombre::bench
