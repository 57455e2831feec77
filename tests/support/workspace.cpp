#include "support/workspace.h"

#include <doctest/doctest.h>
#include <sys/wait.h>

#include <cstdlib>
#include <sstream>
#include <vector>

#include "base/files.h"

namespace ombre::test {
namespace {

std::string quotedForShell(std::string_view text) {
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? "'\\''" : std::string(1, c);
  return quoted + "'";
}

struct Exchange {
  std::string command;
  std::string output;
};

std::vector<Exchange> exchangesIn(const std::string& transcript) {
  std::istringstream lines(transcript);
  std::vector<Exchange> exchanges;
  bool isOutput = false;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("$ ")) {
      exchanges.push_back({line.substr(2)});
      while (line.ends_with('\\') && std::getline(lines, line)) exchanges.back().command += "\n" + line;
      isOutput = true;
    } else if (line.starts_with("# ")) {
      isOutput = false;
    } else if (isOutput) {
      exchanges.back().output += line + "\n";
    }
  }
  return exchanges;
}

std::string withoutBlankEnd(std::string text) { return text.erase(text.find_last_not_of('\n') + 1); }

}  // namespace

Workspace::Workspace() {
  std::string name = std::filesystem::temp_directory_path() / "ombre-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::system_error(errno, std::generic_category(), name);
  path_ = name;
}

Workspace::~Workspace() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

void Workspace::write(const std::string& name, std::string_view bytes) const {
  std::filesystem::create_directories((path_ / name).parent_path());
  writeFileWhole(path_ / name, bytes);
}

std::string Workspace::read(const std::string& name) const { return readFile(path_ / name).value(); }

Workspace::Outcome Workspace::run(const std::string& command) const {
  const std::string line = "cd " + quotedForShell(path_.native()) + " && PATH=" + quotedForShell(OMBRE_BIN) +
                           ":$PATH && { " + command + "\n} >.out 2>.err";
  const int status = std::system(line.c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read(".out"), read(".err")};
}

void Workspace::replay(const std::string& transcript) const {
  const std::vector<Exchange> exchanges = exchangesIn(transcript);
  REQUIRE(!exchanges.empty());
  for (const Exchange& exchange : exchanges) {
    INFO(exchange.command);
    CHECK(withoutBlankEnd(run("{ " + exchange.command + "; } 2>&1").out) == withoutBlankEnd(exchange.output));
  }
}

}  // namespace ombre::test
