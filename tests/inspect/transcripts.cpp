// The numbers in the transcripts are exact in binary, so that any device gives them.

#include <doctest/doctest.h>

#include "support/workspace.h"

TEST_CASE_FIXTURE(ombre::test::Workspace, "each command prints what its transcript shows") {
  const std::filesystem::path folder = OMBRE_ROOT "/tests/inspect/transcripts";
  std::filesystem::copy(folder, path());
  for (const std::filesystem::path& file : std::filesystem::directory_iterator(folder)) {
    INFO(file.filename().string());
    if (file.extension() == ".txt") replay(read(file.filename()));
  }
}
