#include <doctest/doctest.h>
#include <fmt/format.h>

#include "support/workspace.h"

TEST_CASE_FIXTURE(ombre::test::Workspace, "a project builds against the install, and follows its shaders' imports") {
  const auto cmake = [&](const std::string& arguments) {
    const Outcome outcome = run(fmt::format("'{}' {}", CMAKE_COMMAND, arguments));
    REQUIRE_MESSAGE(outcome.status == 0, outcome.out, outcome.err);
  };
  std::filesystem::create_directory_symlink(OMBRE_BIN "/..", path() / "ombre-build");
  std::filesystem::copy(OMBRE_ROOT "/tests/package/consumer", path() / "my project");
  cmake("--install ombre-build --prefix \"$PWD/staged\"");
  std::filesystem::rename(path() / "staged", path() / "moved");

  cmake(fmt::format("-S 'my project' -B build -G '{}' -DCMAKE_PREFIX_PATH=\"$PWD/moved\"", CMAKE_GENERATOR));
  cmake("--build build");
  CHECK(run("cd 'my project' && ../build/slopes").out == "3 12 27\n");

  const std::string before = read("build/shaders/cube.spv");
  write("my project/power.slang", "[Differentiable] public float cube(float x) { return sin(x); }");
  cmake("--build build");
  CHECK(read("build/shaders/cube.spv") != before);
}
