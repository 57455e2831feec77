#include <doctest/doctest.h>

#include "runtime/arrays/npy.h"
#include "support/workspace.h"

using namespace ombre;

namespace {

constexpr std::string_view kLengths = R"(
StructuredBuffer<float3> points;
RWStructuredBuffer<float3> slopes;
uniform float scale;
uniform bool loud;

[Differentiable] float energy(float3 p) { return scale * dot(p, p); }

[shader("compute")] [numthreads(1, 1, 1)]
void main(uint i : SV_DispatchThreadID) {
  var p = diffPair(points[i]);
  bwd_diff(energy)(p, 1);
  slopes[i] = p.d;
  if (loud) printf("{%d} %.1f", i, p.d.x);
})";

struct RunWorkspace : test::Workspace {
  RunWorkspace() { write("lengths.slang", kLengths); }

  Outcome runLengths(const std::string& arguments) const {
    return run("ombre run --validate lengths.slang " + arguments);
  }
  void save(const std::string& name, ScalarType type, std::vector<size_t> shape) const {
    arrays::Array array = arrays::Array::zeros(type, std::move(shape));
    for (size_t i = 0; i < array.count(); ++i) array.set(i, i);
    write(name, arrays::encodeNpy(array));
  }
};

}  // namespace

TEST_CASE_FIXTURE(RunWorkspace, "run prints what the shader can write") {
  const Outcome outcome = runLengths("points=1,2,3,-4,5,6 slopes=zeros:2 scale=0.25 loud=false --threads 2");
  CHECK(outcome.err == "");
  CHECK(outcome.out == "slopes =\n  [0] 0.5 1 1.5\n  [1] -2 2.5 3\n");
}

TEST_CASE_FIXTURE(RunWorkspace, "run converts and saves .npy files, and shows printf") {
  save("my points.npy", ScalarType::Int16, {2, 1, 3});
  const Outcome outcome =
      runLengths("'points=my points.npy' slopes=zeros:2,1 scale=1 loud=1 -g 1 --save slopes=slopes.npy");
  CHECK(outcome.err == "");
  CHECK(outcome.out == "{0} 0.0\n");
  const arrays::Array slopes = arrays::decodeNpy(read("slopes.npy"));
  CHECK(slopes.type == ScalarType::Float32);
  CHECK(slopes.shape == std::vector<size_t>{2, 1, 3});
  CHECK(slopes.toDoubles() == std::vector{0., 2., 4., 0., 0., 0.});
}

TEST_CASE_FIXTURE(test::Workspace, "run takes zeros for a uniform array") {
  write("a.slang", R"(RWStructuredBuffer<float> sum; uniform float2 terms[3];
    [shader("compute")] void main() { sum[0] += terms[2].y; })");
  replay("$ ombre run a.slang sum=5 terms=zeros:3\nsum = 5");
}

TEST_CASE_FIXTURE(RunWorkspace, "run says how much printf output was dropped") {
  const Outcome outcome = runLengths("points=zeros:5 slopes=zeros:5 scale=1 loud=1 -g 5 --print-bytes 24");
  CHECK(outcome.err.find("3 calls of printf were dropped") != std::string::npos);
}

TEST_CASE_FIXTURE(RunWorkspace, "run reads and writes textures") {
  write("shift.slang", R"(Texture2D<float3> image; SamplerState wrap; RWTexture2D<float> red;
    [shader("compute")] [numthreads(2, 1, 1)]
    void main(uint2 at : SV_DispatchThreadID) { red[at] = image.SampleLevel(wrap, float2(0.75 + at.x / 2.0, 0), 0).r; })");
  save("image.npy", ScalarType::UInt8, {1, 2, 3});
  const Outcome outcome = run("ombre run --validate shift.slang image=image.npy wrap=nearest,repeat red=zeros:1,2");
  CHECK(outcome.err == "");
  CHECK(outcome.out == "red =\n  [0] 3 0\n");
}

TEST_CASE_FIXTURE(RunWorkspace, "run takes a DiffSampler as it takes a sampler") {
  write("look.slang", R"(
    [shader("compute")] [numthreads(1, 1, 1)]
    void main(DiffTexture1D<float> line, uniform DiffSampler how, RWStructuredBuffer<float> seen)
    {
        seen[0] = line.SampleLevel(how, 1.4, 0);
    })");
  CHECK(run("ombre run look.slang line=1,2,3,4 how=nearest,repeat seen=0 -p seen").out == "seen = 2\n");
}

TEST_CASE_FIXTURE(RunWorkspace, "run refuses bad arguments by name, and leaves the output as it was") {
  save("columns.npy", ScalarType::Float32, {3, 2});
  write("kept.npy", "as it was");
  const std::pair<std::string, std::string> cases[] = {
      {"points=1,2,3 loud=0", "needs a value for scale"},
      {"points=1,2,3,4", "each float3 takes 3 numbers"},
      {"points=columns.npy", "its shape is (3, 2), but must end in (3,)"},
      {"points=absent.npy", "cannot read absent.npy"},
      {"points=zeros:-1", "whole sizes"},
      {"piints=1,2,3", "did you mean 'points'?"},
      {"scale=fast", "'fast' is not a number"},
      {"loud=2", "2 is not a value of type bool"},
      {"--print points", "no buffer 'points' was given"},
      {"--device 99", "no device matches '99'"},
      {"-entry other", "other"},
  };
  for (const auto& each : cases) {
    const Outcome outcome = runLengths("slopes=zeros:1 --save slopes=kept.npy " + each.first);
    CHECK(outcome.status == 1);
    CHECK_MESSAGE(outcome.err.find(each.second) != std::string::npos, outcome.err);
  }
  CHECK(read("kept.npy") == "as it was");
}

TEST_CASE_FIXTURE(test::Workspace, "devices lists the default, or says what to install") {
  CHECK(run("ombre devices").out.find("(default)") != std::string::npos);
  const Outcome unmatched = run("OMBRE_DEVICE=abacus ombre devices");
  CHECK(unmatched.out.starts_with("0: "));
  CHECK(unmatched.out.find("(default)") == std::string::npos);
  const Outcome none = run("VK_ICD_FILENAMES=absent.json VK_DRIVER_FILES=absent.json ombre devices");
  CHECK(none.status == 1);
  CHECK(none.err.find("lavapipe") != std::string::npos);
}
