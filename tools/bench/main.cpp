#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "base/files.h"
#include "report.h"
#include "rig.h"

namespace ombre::bench {
namespace {

struct Request {
  Rig::Options rig;
  std::vector<std::string> filters;
  std::string json;
  std::string chart;
  std::string page;
};

std::vector<Section> chosenSections(const Request& request) {
  std::vector<Section> sections{workloadSection("workloads", ""),
                                workloadSection("by_hand", "by_hand"),
                                workloadSection("further", "further"),
                                workloadSection("held_out", "held_out"),
                                beyondSection(),
                                commandSection(),
                                scalingSection()};
  if (!request.rig.python.empty()) sections.insert(sections.end(), {interfaceSection(), trainingSection()});
  for (Section& section : sections) {
    std::erase_if(section.rows, [&](const Row& row) {
      const std::string path = section.name + "/" + row.name;
      const auto matches = [&](const std::string& filter) { return path.find(filter) != std::string::npos; };
      return !request.filters.empty() && std::ranges::none_of(request.filters, matches);
    });
    if (section.besidePeer && !section.rows.empty() && request.rig.peer.empty()) {
      throw std::runtime_error(fmt::format("the section '{}' needs --peer SLANGC", section.name));
    }
  }
  std::erase_if(sections, [](const Section& section) { return section.rows.empty(); });
  if (sections.empty()) throw std::runtime_error("no section or row has such a name");
  return sections;
}

/// A row that fails does not stop the others. Returns whether none did.
bool measure(const Rig& rig, Section& section) {
  for (Row& row : section.rows) {
    fmt::print(stderr, "{}/{}\n", section.name, row.name);
    try {
      row.figures = row.measure(rig);
    } catch (const std::exception& error) {
      row.failure = error.what();
      fmt::print(stderr, "error: {}\n", row.failure);
    }
  }
  return std::ranges::all_of(section.rows, &std::string::empty, &Row::failure);
}

std::string filledPage(const std::string& path, const std::string& machine, const std::vector<Section>& sections) {
  std::string page = readFile(path).value();
  fillIn(page, "machine", machine + "\n");
  for (const Section& section : sections) fillIn(page, section.name, toMarkdown(section));
  return page;
}

bool runBenchmark(const Request& request) {
  std::vector<Section> sections = chosenSections(request);
  const Rig rig(request.rig);
  const std::string machine = rig.describe();
  // A page without its marks should not wait for the measurements.
  if (!request.page.empty()) filledPage(request.page, machine, sections);
  fmt::print("{}\n", machine);
  bool allRight = true;
  for (Section& section : sections) {
    allRight = measure(rig, section) && allRight;
    fmt::print("\n## {}\n\n{}", section.name, toMarkdown(section));
    std::fflush(stdout);
  }
  if (!request.json.empty()) writeFileWhole(request.json, toJson(machine, sections));
  if (!request.chart.empty()) writeFileWhole(request.chart, toSvg(machine, sections));
  if (!request.page.empty()) writeFileWhole(request.page, filledPage(request.page, machine, sections));
  return allRight;
}

}  // namespace
}  // namespace ombre::bench

int main(int argc, char** argv) {
  ombre::bench::Request request;
  CLI::App app("Checks Ombre's results, then times it, beside slangc where slangc can do the same.", "bench");
  app.add_option("filters", request.filters, "Run the rows whose SECTION/NAME holds one of these")->type_name("");
  app.add_option("--peer", request.rig.peer, "The compiler to compare with")->type_name("SLANGC");
  app.add_option("--python", request.rig.python, "One that has ombre, slangpy, torch and warp")->type_name("PYTHON");
  app.add_option("--device", request.rig.device, "An index from `ombre devices`, or part of a name");
  app.add_option("--rounds", request.rig.rounds, "Of timing, each at least a fifth of a second")
      ->capture_default_str()
      ->check(CLI::Range(1, 1000));
  app.add_option("--json", request.json, "Write the figures")->type_name("FILE");
  app.add_option("--chart", request.chart, "Draw the speed-ups")->type_name("FILE.svg");
  app.add_option("--page", request.page, "Replace the tables of a Markdown page")->check(CLI::ExistingFile);
  app.footer(
      "Sections: workloads, by_hand, further and held_out, which need --peer; beyond, commands and scaling; and "
      "interfaces and training, which need --python.");
  CLI11_PARSE(app, argc, argv);
  try {
    return ombre::bench::runBenchmark(request) ? 0 : 1;
  } catch (const std::exception& error) {
    fmt::print(stderr, "error: {}\n", error.what());
    return 1;
  }
}
