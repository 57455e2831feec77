#include "vulkan/shaders.h"

// What Vulkan leaves undefined is refused, and its valid neighbours still run.

using namespace ombre;
using namespace ombre::test;

TEST_CASE("a buffer that is written goes to one parameter only") {
  const Kernel kernel = kernelWith(
      "StructuredBuffer<float> a; RWStructuredBuffer<float> b; RWStructuredBuffer<float> spare;"
      "RWStructuredBuffer<Atomic<int>> left, right; RWStructuredBuffer<float> rows[2];",
      "result[0] = a[0] + b[1]; left[0].add(1); right[0].add(2); rows[0][0] = 4; rows[1][1] = 5;");
  const Buffer read(device(), Floats{1, 2});
  const Buffer sum(device(), 4);
  const Buffer row(device(), 8);
  Arguments arguments(kernel);
  arguments.set("a", read).set("b", read).set("left", sum).set("right", sum);
  arguments.set("rows[0]", row).set("rows[1]", row).set("spare", row);
  CHECK(resultsOf(arguments, 1) == Floats{3});
  CHECK(sum.read<int>() == std::vector{3});
  CHECK(row.read<float>() == Floats{4, 5});
  CHECK_THROWS_WITH(Batch(device()).dispatch(arguments.set("result", read), {}),
                    Contains("'result' and 'a' were given the same buffer"));
  CHECK_THROWS_WITH(resultsOf(arguments.set("b", sum), 1), Contains("'b' and 'left'"));
}

TEST_CASE("a comparison sampler is refused, but only for the entry point that uses it") {
  const Compilation both = compileOrThrow({"test.slang", R"(
      Texture2D<float> depths; SamplerComparisonState comparing; RWStructuredBuffer<float> result;
      [shader("compute")] [numthreads(1, 1, 1)] void shadow() { result[0] = depths.SampleCmpLevelZero(comparing, 0.5, 1); }
      [shader("compute")] [numthreads(1, 1, 1)] void plain() { result[0] = 1; })"});
  CHECK_THROWS_WITH(Kernel(device(), both, "shadow"), Contains("no depth textures"));
  CHECK_NOTHROW(Kernel(device(), both, "plain"));
}

TEST_CASE("a texture of integers takes a nearest sampler, and its border is zero") {
  Arguments arguments(kernelWith("Texture2D<int> counts; SamplerState pick; Sampler2D<float> tones;",
                                 "result[0] = counts.SampleLevel(pick, 0.5, 0); result[2] = tones.SampleLevel(0.5, 0);"
                                 "result[1] = counts.SampleLevel(pick, 2, 0);"));
  const std::vector counts{7};
  const Floats tones{3};
  arguments.set("counts", Texture(device(), {.scalar = ScalarType::Int32, .channels = 1}, Numbers(counts).bytes));
  arguments.set("tones", Texture(device(), {.channels = 1}, Numbers(tones).bytes)).set("tones", Sampler(device()));
  CHECK_THROWS_WITH(resultsOf(arguments.set("pick", Sampler(device())), 3), Contains("give 'pick' a nearest sampler"));
  arguments.set("pick", Sampler(device(), SamplerDescription::parse("nearest,zero")));
  CHECK(resultsOf(arguments, 3) == Floats{7, 0, 3});
}

TEST_CASE("the format of a texel buffer must be that of its elements") {
  Arguments arguments(kernelWith(R"([format("rgba8")] RWBuffer<float4> bytes; [format("rgba32f")] RWBuffer<float4> same;
                                    [format("unknown")] RWBuffer<float4> open;)",
                                 "bytes[0] = 1;"));
  const Buffer texel(device(), 16);
  CHECK_THROWS_WITH(arguments.set("bytes", texel), Contains("its format is rgba8, and the buffer's rgba32f"));
  CHECK_NOTHROW(arguments.set("same", texel).set("open", texel));
}

TEST_CASE("a capability that the runtime does not enable is named") {
  CHECK_THROWS_WITH(kernelWith("", R"(result[0] = spirv_asm { OpCapability ShaderClockKHR;
                        OpExtension "SPV_KHR_shader_clock"; result:$$uint2 = OpReadClockKHR Subgroup }.x;)"),
                    Contains("capability ShaderClockKHR"));
}

TEST_CASE("an empty buffer holds nothing of an older one") {
  const Kernel kernel = kernelWith("uniform float* p;", "result[0] = p[0];");
  const Buffer result(device(), 4);
  const uint64_t older = Buffer(device(), Floats{9}).address();
  std::vector<Buffer> empties{Buffer(device(), 0)};
  while (empties.back().address() != older && empties.size() < 256) empties.emplace_back(device(), 0);
  REQUIRE(empties.back().address() == older);
  Batch(device()).dispatch(Arguments(kernel).set("result", result).set("p", empties.back()), {}).submit();
  CHECK(result.read<float>() == Floats{0});
}

TEST_CASE("gradients may not be added through a pointer that equals one that is read") {
  Arguments arguments(
      kernelWith("uniform float* values; uniform float* gradients;"
                 "[BackwardDerivative(readBackward)] float read(int i) { return values[i]; }"
                 "void readBackward(int i, float d) { InterlockedAdd(gradients[i], d); }"
                 "[Differentiable] float f(float x, int n) { for (int i = 0; i < n; i++) x *= read(0); return x; }",
                 "var x = diffPair(1.0); bwd_diff(f)(x, int(values[1]), 1.0); result[0] = x.d;"));
  const Buffer values(device(), Floats{3, 2});
  const Buffer gradients(device(), Floats{0, 0});
  CHECK(resultsOf(arguments.set("values", values).set("gradients", gradients), 1) == Floats{9});
  CHECK(gradients.read<float>() == Floats{6, 0});
  CHECK_THROWS_WITH(resultsOf(arguments.set("gradients", values), 1), Contains("equals one that is read"));
}

TEST_CASE("nor may an RWDiffBuffer's values be written through one") {
  Arguments arguments(kernelWith(
      "import ombre; uniform float* x; uniform float* y; uniform float* dx; uniform float* dy;"
      "[Differentiable] void f(int n) {"
      "  [MaxIters(2)] for (int i = 0; i < n; i++) RWDiffBuffer<float>(y, dy)[i] = 3 * DiffBuffer<float>(x, dx)[i]; }",
      "bwd_diff(f)(int(x[1])); result[0] = dx[0];"));
  const Buffer x(device(), Floats{3, 2}), y(device(), Floats{0, 0}), dx(device(), Floats{0, 0}),
      dy(device(), Floats{1, 1});
  CHECK(resultsOf(arguments.set("x", x).set("y", y).set("dx", dx).set("dy", dy), 1) == Floats{3});
  CHECK_THROWS_WITH(resultsOf(arguments.set("y", x), 1), Contains("equals one that is read"));
}
