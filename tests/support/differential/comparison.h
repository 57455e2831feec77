#pragma once

#include <filesystem>

#include "ombre/runtime.h"
#include "support/differential/program.h"

namespace ombre::differential {

struct Verdict {
  enum class Kind : uint8_t {
    Same,
    PeerRefuses,  // Or crashes. Then there is nothing to compare with.
    Refused,
    Differs,
  };

  Kind kind = Kind::Same;
  std::string details;
  size_t scalars = 0;  // How many were compared.

  bool isFault() const { return kind >= Kind::Refused; }
};

/// Compiles checks with two compilers, all in one file, and runs both modules.
class Comparison {
 public:
  /// Each compiler is a command for the shell, with any flags. Their files go into `folder`.
  Comparison(Device device, std::string compiler, std::string peer, std::filesystem::path folder);

  std::vector<Verdict> judge(std::span<const Check> checks);
  /// A smaller check with the same kind of verdict.
  Check shrink(Check check, Verdict::Kind kind);

 private:
  /// What a check wrote, or why it could not run.
  struct Outcome {
    std::vector<uint32_t> words;
    std::string error;
  };

  /// Fills in the outcomes of the checks at `positions`. Those that do not compile are left out of the next attempt.
  void run(const std::string& compiler, std::span<const Check> checks, std::vector<size_t> positions,
           std::vector<Outcome>& outcomes);
  std::vector<uint32_t> dispatch(std::string_view module, size_t checks);

  Device device_;
  std::string compiler_;
  std::string peer_;
  std::filesystem::path folder_;
  Compilation interface_;  // Of a program with no checks, whose reflection describes every module.
};

}  // namespace ombre::differential
