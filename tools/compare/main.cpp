// Runs random programs without derivatives beside another Slang compiler, and shrinks each check that differs.

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <map>

#include "base/files.h"
#include "support/differential/comparison.h"

namespace ombre::differential {
namespace {

struct Campaign {
  std::string peer;
  std::string flags;
  std::string topic;
  uint64_t first = 1;
  uint64_t count = 100;
  uint64_t batch = 20;
  uint32_t shrinksPerTopic = 1;
  std::filesystem::path folder = "differences";
  DeviceOptions device{.guards = false};
  bool verbose = false;
};

struct Tally {
  std::map<Verdict::Kind, uint64_t> checks;
  std::map<std::string_view, uint32_t> faults;  // By topic.
  uint64_t scalars = 0;
};

void save(const Check& check, const std::filesystem::path& folder) {
  const Files files = render({&check, 1});
  std::filesystem::create_directories(folder);
  writeFileWhole(folder / "main.slang", files.main);
  writeFileWhole(folder / "library.slang", files.library);
}

void compareBatch(Comparison& comparison, const Campaign& campaign, uint64_t first, uint64_t end, Tally& tally) {
  std::vector<Check> checks;
  std::vector<std::string> names;
  for (uint64_t seed = first; seed < end; ++seed) {
    const std::vector<Check> program = generateProgram(seed);
    for (size_t i = 0; i < program.size(); ++i) {
      if (!campaign.topic.empty() && program[i].topic != campaign.topic) continue;
      checks.push_back(program[i]);
      names.push_back(fmt::format("{}-{}", seed, i));
    }
  }
  const std::vector<Verdict> verdicts = comparison.judge(checks);
  for (size_t i = 0; i < checks.size(); ++i) {
    const Verdict& verdict = verdicts[i];
    ++tally.checks[verdict.kind];
    tally.scalars += verdict.scalars;
    if (verdict.kind == Verdict::Kind::PeerRefuses && campaign.verbose) {
      save(checks[i], campaign.folder / names[i]);
      fmt::print("{}, {}: the peer says {}\n", names[i], checks[i].topic, verdict.details);
    }
    if (!verdict.isFault()) continue;
    const bool shrinks = tally.faults[checks[i].topic]++ < campaign.shrinksPerTopic;
    const Check least = shrinks ? comparison.shrink(checks[i], verdict.kind) : checks[i];
    save(least, campaign.folder / names[i]);
    fmt::print("{}, {}: {}\n", names[i], least.topic, (shrinks ? comparison.judge({&least, 1})[0] : verdict).details);
  }
}

int run(const Campaign& campaign) {
  const std::filesystem::path ours = std::filesystem::canonical("/proc/self/exe").replace_filename("ombrec");
  const std::string flags =
      campaign.flags + (campaign.flags.find("-fvk-use-") != std::string::npos ? " -DLAYOUT_BY_FLAG" : "");
  Comparison comparison(Device(campaign.device), fmt::format("'{}' {}", ours.native(), flags),
                        fmt::format("{} {}", campaign.peer, flags), campaign.folder / "work");
  Tally tally;
  const uint64_t end = campaign.first + campaign.count;
  for (uint64_t seed = campaign.first; seed < end; seed += campaign.batch) {
    compareBatch(comparison, campaign, seed, std::min(seed + campaign.batch, end), tally);
    std::fflush(stdout);
  }
  using enum Verdict::Kind;
  fmt::print(
      "{} programs from seed {}: {} checks agree, on {} scalars; {} differ; {} are refused by Ombre alone, and {} by "
      "the peer\n",
      campaign.count, campaign.first, tally.checks[Same], tally.scalars, tally.checks[Differs], tally.checks[Refused],
      tally.checks[PeerRefuses]);
  return tally.faults.empty() && tally.checks[Same] > 0 ? 0 : 1;
}

}  // namespace
}  // namespace ombre::differential

int main(int argc, char** argv) try {
  ombre::differential::Campaign campaign;
  CLI::App app("Runs random programs without derivatives beside slangc, and shrinks each check that differs.");
  app.option_defaults()->always_capture_default();
  app.add_option("--peer", campaign.peer, "slangc's command, with any flags for it alone")->required();
  app.add_option("--flags", campaign.flags, "Flags for both compilers");
  app.add_option("--seed", campaign.first, "The first program's seed; each has the next");
  app.add_option("--count", campaign.count, "How many programs");
  app.add_option("--batch", campaign.batch, "How many share a compilation")->check(CLI::PositiveNumber);
  app.add_option("--topic", campaign.topic, "Only the checks of one topic, such as `overloads`");
  app.add_option("--shrink", campaign.shrinksPerTopic, "How many differences in one topic to shrink");
  app.add_option("--out", campaign.folder, "Where the checks that differ go");
  app.add_option("--device", campaign.device.device, "A device's index, or part of its name");
  app.add_flag("--verbose", campaign.verbose, "Also keep each check that the peer refuses, and say why");
  CLI11_PARSE(app, argc, argv);
  return run(campaign);
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 2;
}
