#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "support/device.h"
#include "support/directives/run.h"

namespace {

/// Of one work group.
std::vector<double> gradientsOf(const std::string& path, bool debugInfo) {
  using namespace ombre;
  directives::Directives directives = directives::Directives::read(path);
  directives.groups = {};
  const CompileOptions options{
      .entryPoints = {"gradient"}, .features = test::device().info().features, .debugInfo = debugInfo};
  const directives::Run run(test::device(), directives, test::compileOrThrow({path}, options));
  run.dispatch();
  return run.contentsOf(directives.compare.at(0)).toDoubles();
}

}  // namespace

TEST_CASE("with debug information, each workload is valid and has the same gradients" * doctest::test_suite("long")) {
  for (const std::filesystem::path& path : std::filesystem::directory_iterator(OMBRE_ROOT "/shaders/bench")) {
    if (path.extension() != ".slang") continue;
    INFO(path.filename().string());
    const std::vector<double> plain = gradientsOf(path, false), debug = gradientsOf(path, true);
    double largest = 0;
    for (const double each : plain) largest = std::max(largest, std::abs(each));
    CHECK(largest > 0);
    // Sums may be taken in another order.
    CHECK(std::ranges::equal(plain, debug, [&](double a, double b) { return std::abs(a - b) <= 1e-4 * largest; }));
  }
}
