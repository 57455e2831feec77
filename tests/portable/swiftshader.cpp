#include <doctest/doctest.h>

#include "support/workspace.h"

namespace ombre {
namespace {

struct OnSwiftShader : test::Workspace {
  Outcome check(const std::string& arguments) const {
    return run("VK_ICD_FILENAMES='" SWIFTSHADER "' ombre check " + arguments);
  }
};

}  // namespace

TEST_CASE_FIXTURE(OnSwiftShader, "loose sines raise no false alarm, even where their errors add up") {
  write("waves.slang", R"(
      [Differentiable] float3 plain(float x) { return float3(sin(x), cos(x), tan(x / 2)); }
      [Differentiable] float sum(float x) { float s = 0; for (int i = 0; i < 200; i++) s += sin(x + i * 1e-3); return s; })");
  const Outcome waves = check("waves.slang");
  CHECK_MESSAGE(waves.status == 0, waves.out, waves.err);
  const Outcome splats = check("'" OMBRE_ROOT "/shaders/examples/splats.slang' render --samples 8");
  CHECK_MESSAGE(splats.status == 0, splats.out, splats.err);
}

TEST_CASE_FIXTURE(OnSwiftShader, "a rule for loose sines that is 1% off is still caught") {
  write("off.slang", R"(
      [ForwardDerivative(rule)] float ripple(float x) { return sin(3 * x) * cos(x); }
      DifferentialPair<float> rule(DifferentialPair<float> x) {
        let slope = 3 * cos(3 * x.p) * cos(x.p) - sin(3 * x.p) * sin(x.p);
        return diffPair(ripple(x.p), SCALE * slope * x.d);
      })");
  CHECK(check("off.slang ripple -DSCALE=1.0").status == 0);
  CHECK(check("off.slang ripple -DSCALE=1.01").status == 1);
}

TEST_CASE_FIXTURE(test::Workspace, "a driver that is layered on another API, as MoltenVK is, is found") {
  const std::string library = std::filesystem::path(SWIFTSHADER).replace_filename("libvk_swiftshader.so");
  write("layered.json", R"({"file_format_version": "1.0.1", "ICD": {"is_portability_driver": true,
      "api_version": "1.3.0", "library_path": ")" +
                            library + R"("}})");
  CHECK(run("VK_ICD_FILENAMES=$PWD/layered.json ombre devices").out.find("SwiftShader") != std::string::npos);
}

}  // namespace ombre
