#include <doctest/doctest.h>

#include <nlohmann/json.hpp>

#include "runtime/arrays/npy.h"
#include "support/workspace.h"

namespace ombre::gradcheck {
namespace {

struct CheckWorkspace : test::Workspace {
  CheckWorkspace() {
    write("my shapes.slang", R"(StructuredBuffer<float> scales;
[Differentiable] float area(float2 size, int i) { return size.x * size.y * scales[i]; }
[BackwardDerivative(cubeBackward)] float cube(float x) { return x * x * x; }
void cubeBackward(inout DifferentialPair<float> x, float d) { x = diffPair(x.p, 2 * x.p * x.p * d); }
[Differentiable] float volume(float side) { return cube(2 * side); }
)");
  }

  Outcome check(const std::string& arguments) const { return run("ombre check 'my shapes.slang' " + arguments); }

  void writeReference(const std::string& gradient, int scalesBinding = 0) const {
    write("area.comp", R"(#version 450
#extension GL_EXT_scalar_block_layout : require
layout(local_size_x = 4) in;
struct Arguments { vec2 size; int i; };
layout(binding = )" + std::to_string(scalesBinding) +
                           R"() readonly buffer Scales { float scales[]; };
layout(binding = 100, scalar) readonly buffer In { Arguments arguments[]; };
layout(binding = 101, scalar) readonly buffer Seeds { float seeds[]; };
layout(binding = 102, scalar) writeonly buffer Out { vec2 gradients[]; };
void main() {
  uint t = gl_GlobalInvocationID.x;
  gradients[t] = seeds[t] * scales[arguments[t].i] * arguments[t].size.)" +
                           gradient + ";\n}");
  }
};

}  // namespace

TEST_CASE_FIXTURE(CheckWorkspace, "check prints a line for each function, and a command that repeats a failure") {
  const Outcome outcome = check("--at side=1.5 --at x=1 --range size=1:2 --effects");
  CHECK(outcome.status == 1);
  const std::string failure = R"(wrong      d(result) / d(side) is 36 by backward mode, but 54 by finite differences
    at side=1.5
    in the call of cube at my shapes.slang:5
      d(result) / d(x) is 18 by backward mode, but 27 by finite differences
      at x=3
    the rule cubeBackward at my shapes.slang:4 disagrees with cube
    repeat: )";
  const std::string repeat = "ombre check 'my shapes.slang' volume --at side=1.5 --effects --seed 1 --samples 1\n";
  CHECK(outcome.out.starts_with("area    right      32 samples\ncube    wrong  "));
  CHECK(outcome.out.ends_with("volume  " + failure + repeat));
  CHECK(run(repeat.substr(0, repeat.size() - 1)).out == "volume  " + failure + repeat);
}

TEST_CASE_FIXTURE(CheckWorkspace, "check's status tells right from unchecked") {
  CHECK(check("area").status == 0);
  CHECK(check("cube --mode forward").status == 0);
  CHECK(check("cube --rtol 0.5").status == 0);
  CHECK(check("area --at scales=1,2 --at i=2").status == 2);
  CHECK(check("nothing").status == 2);
  CHECK(check("--samples 0").status == 2);
  CHECK(run("ombre check missing.slang").status == 2);
}

TEST_CASE_FIXTURE(test::Workspace, "a short name stands for each overload and instance, and a line picks one") {
  write("a.slang", R"([Differentiable] float twice(float x) { return 2 * x; }
[Differentiable] float2 twice(float2 x) { return 2 * x; }
struct Power<int N> { [Differentiable] static float of(float x) { return pow(x * x, N); } }
[Differentiable] float both(float x) { return Power<2>.of(x) + Power<3>.of(x); })");
  replay(R"($ ombre check a.slang twice of 'Power<4>.of' --samples 1 --at x=0.5
Power<4>.of  right      1 sample
twice:1      right      1 sample
twice:2      right      1 sample
Power<2>.of  right      1 sample
Power<3>.of  right      1 sample
$ ombre inspect a.slang twice x=1
error: 'twice' may be 'twice:1' or 'twice:2'; name one
$ ombre inspect a.slang twice:2 x=1,2 | head -n 1
twice (a.slang:2)
$ ombre check a.slang bath
error: there is no function 'bath'; did you mean 'both'?)");
}

TEST_CASE_FIXTURE(CheckWorkspace, "check reads .npy files and writes JSON") {
  arrays::Array x = arrays::Array::zeros(ScalarType::Float32, {1});
  x.set(0, 2);
  write("x.npy", arrays::encodeNpy(x));
  const auto json = nlohmann::json::parse(check("area cube --at x=x.npy --samples 5 --json").out);
  CHECK(json["status"] == 1);
  CHECK(json["functions"][0]["samples"] == 5);
  const nlohmann::json& culprit = json["functions"][1]["trail"][0];
  CHECK(culprit["rule"] == "cubeBackward");
  CHECK(culprit["found"]["value"] == 8);
  CHECK(culprit["expected"]["value"].get<double>() == doctest::Approx(12));
}

TEST_CASE_FIXTURE(CheckWorkspace, "check compares a hand-written gradient in GLSL or SPIR-V") {
  writeReference("yx");
  CHECK(check("area --reference area.comp").status == 0);
  writeReference("xy");
  const Outcome wrong = check("area --reference area.comp");
  CHECK(wrong.status == 1);
  CHECK(wrong.out.find("by the reference") != std::string::npos);
  writeReference("yx", 7);
  CHECK(check("area --reference area.comp").err.find("uses set 0 binding 7") != std::string::npos);

  write("cube.slang", R"([[vk::binding(100)]] StructuredBuffer<float> x;
[[vk::binding(101)]] StructuredBuffer<float> seeds;
[[vk::binding(102)]] RWStructuredBuffer<float> gradients;
[shader("compute")] [numthreads(2, 1, 1)] void main(uint t: SV_GroupIndex) { gradients[t] = 3 * x[t] * x[t] * seeds[t]; })");
  write("right.slang", "[Differentiable] float cube(float x) { return x * x * x; }");
  CHECK(run("ombrec cube.slang -o cube.spv && ombre check right.slang --reference cube.spv").status == 0);
}

}  // namespace ombre::gradcheck
