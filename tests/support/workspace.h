#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace ombre::test {

/// A temporary folder in which to run our programs as a user would.
class Workspace {
 public:
  struct Outcome {
    int status;
    std::string out;
    std::string err;
  };

  Workspace();
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace();

  const std::filesystem::path& path() const { return path_; }
  void write(const std::string& name, std::string_view bytes) const;
  std::string read(const std::string& name) const;
  /// A line for the shell, with `ombre` and `ombrec` on its path.
  Outcome run(const std::string& command) const;
  /// Checks that each command after `$ ` prints what follows it, up to the next command or a `# ` remark.
  void replay(const std::string& transcript) const;

 private:
  std::filesystem::path path_;
};

}  // namespace ombre::test
