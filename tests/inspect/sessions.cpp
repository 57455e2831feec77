// A transcript has commands after `$ `, each followed by all that it prints, up to the next command, a line that starts
// with `# `, or a fence. Their numbers are exact in binary, so that any device gives them.

#include <doctest/doctest.h>

#include <fstream>

#include "support/workspace.h"

namespace {

namespace fs = std::filesystem;

struct Exchange {
  std::string command;
  std::string output;
};

std::vector<Exchange> readTranscript(const fs::path& path) {
  std::ifstream file(path);
  std::vector<Exchange> exchanges;
  bool isOutput = false;
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with("$ ")) {
      exchanges.push_back({line.substr(2)});
      while (line.ends_with('\\') && std::getline(file, line)) exchanges.back().command += "\n" + line;
      isOutput = true;
    } else if (isOutput = isOutput && !line.starts_with("# ") && !line.starts_with("```"); isOutput) {
      exchanges.back().output += line + "\n";
    }
  }
  return exchanges;
}

std::string withoutBlankEnd(std::string text) { return text.erase(text.find_last_not_of('\n') + 1); }

void replay(const fs::path& transcript, const fs::path& shaders) {
  const ombre::test::Workspace workspace;
  fs::copy(shaders, workspace.path());
  const std::vector<Exchange> exchanges = readTranscript(transcript);
  REQUIRE(!exchanges.empty());
  for (const Exchange& exchange : exchanges) {
    INFO(transcript.filename().string(), ": ", exchange.command);
    CHECK(withoutBlankEnd(workspace.run("{ " + exchange.command + "; } 2>&1").out) == withoutBlankEnd(exchange.output));
  }
}

}  // namespace

TEST_CASE("each session goes as its transcript says") {
  const fs::path folder = OMBRE_ROOT "/tests/inspect/sessions";
  for (const fs::path& path : fs::directory_iterator(folder))
    if (path.extension() == ".txt") replay(path, folder);
}

TEST_CASE("the manual's commands print what it shows") {
  replay(OMBRE_ROOT "/docs/debugging.md", OMBRE_ROOT "/shaders/examples");
}
