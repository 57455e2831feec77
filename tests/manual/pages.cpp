// Runs the manual's examples. A shader whose first line is `// NAME.slang` is saved under that name, and each command
// of a console block must print what follows it.

#include <doctest/doctest.h>

#include <fstream>
#include <vector>

#include "support/workspace.h"

namespace {

struct Fence {
  std::string language;
  std::vector<std::string> lines;
};

std::vector<Fence> fencesOf(const std::string& page) {
  std::ifstream in(std::string(OMBRE_ROOT) + "/" + page);
  std::vector<Fence> fences;
  bool inside = false;
  for (std::string line; std::getline(in, line);) {
    if (line.starts_with("```")) {
      inside = !inside;
      if (inside) fences.push_back({line.substr(3)});
    } else if (inside) {
      fences.back().lines.push_back(line);
    }
  }
  return fences;
}

int runCommands(const ombre::test::Workspace& workspace, const std::vector<std::string>& lines) {
  int commands = 0;
  for (auto line = lines.begin(); line != lines.end(); ++commands) {
    const std::string command = (line++)->substr(2);
    std::string expected;
    for (; line != lines.end() && !line->starts_with("$ "); ++line) expected += *line + "\n";
    const auto outcome = workspace.run(command);
    INFO(command, "\n", outcome.err);
    CHECK(outcome.status == 0);
    CHECK(outcome.out == expected);
  }
  return commands;
}

void runPage(const std::string& page) {
  const ombre::test::Workspace workspace;
  int commands = 0;
  for (const Fence& fence : fencesOf(page)) {
    if (fence.language == "console") commands += runCommands(workspace, fence.lines);
    if (fence.language != "hlsl" || !fence.lines.front().ends_with(".slang")) continue;
    std::string text;
    for (const std::string& line : fence.lines) text += line + "\n";
    workspace.write(fence.lines.front().substr(3), text);
  }
  CHECK(commands > 0);
}

}  // namespace

TEST_CASE("the tutorial's commands print what it shows") { runPage("docs/tutorial.md"); }

TEST_CASE("so do those of the page on differentiation") { runPage("docs/differentiation.md"); }
