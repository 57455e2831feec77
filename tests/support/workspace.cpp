#include "support/workspace.h"

#include <sys/wait.h>

#include <cstdlib>

#include "base/files.h"

namespace ombre::test {
namespace {

std::string quotedForShell(std::string_view text) {
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? "'\\''" : std::string(1, c);
  return quoted + "'";
}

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

}  // namespace ombre::test
