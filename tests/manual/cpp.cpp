#include <doctest/doctest.h>

#include <filesystem>
#include <iostream>

#include "ombre/runtime.h"

TEST_CASE("the C++ blocks give the slopes of a cube") {
  // The driver stays loaded, so that LeakSanitizer can tell which leaks are its own.
  static const ombre::Device* const kept = new ombre::Device;
  INFO(kept->info().name);
  std::filesystem::current_path(OMBRE_ROOT "/tests/package/consumer");
  std::string compiled;
  const auto use = [&](const std::vector<uint32_t>& /*spirv*/, const ombre::Reflection& reflection) {
    compiled = reflection.entryPoints.at(0).name;
  };
#include "cpp_blocks.inc"
  CHECK(compiled == "slope");
  CHECK(slopes == std::vector<float>{3, 12, 27});
}
