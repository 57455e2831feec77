#include "vulkan/shaders.h"

using namespace ombre;
using namespace ombre::test;

TEST_CASE("uniforms are set by path, converted, and laid out as the shader reads them") {
  const Kernel kernel = kernelWith(
      "struct Light { float3 color; int kind; }; uniform Light lights[2]; uniform float2x3 m; uniform bool on;"
      "struct Push { double scale; }; [[vk::push_constant]] ConstantBuffer<Push> push;",
      "result[0] = lights[1].color.z; result[1] = lights[0].kind; result[2] = m[1][0]; result[3] = on ? "
      "float(push.scale) : 0;");
  Arguments arguments(kernel);
  arguments.set("lights[1].color", {1, 2, 3}).set("lights[0]", {0, 0, 0, -7}).set("m", std::array{1, 2, 3, 4, 5, 6});
  CHECK(resultsOf(arguments.set("on", true).set("push.scale", 0.5F), 4) == Floats{3, -7, 4, 0.5});
}

TEST_CASE("a constant buffer takes fields or a buffer") {
  const Kernel kernel = kernelWith("struct S { float a; float b; }; ConstantBuffer<S> s;", "result[0] = s.a - s.b;");
  CHECK(resultsOf(Arguments(kernel).set("s.a", 5).set("s.b", 1), 1) == Floats{4});
  CHECK(resultsOf(Arguments(kernel).set("s", Buffer(device(), Floats{9, 2, 0, 0})), 1) == Floats{7});
}

TEST_CASE("an array of resources without a size ends with the last element that is set") {
  Arguments arguments(kernelWith("StructuredBuffer<float> tables[]; uniform int k;", "result[0] = tables[k][0];"));
  arguments.set("tables[0]", Buffer(device(), Floats{5})).set("k", 2);
  CHECK(resultsOf(arguments, 1) == Floats{5});
  arguments.set("tables[2]", Buffer(device(), Floats{7}));
  CHECK_THROWS_WITH(resultsOf(arguments, 1), Contains("needs a value for tables[1]"));
  CHECK(resultsOf(arguments.set("tables[1]", Buffer(device(), Floats{6})), 1) == Floats{7});
  CHECK_THROWS_WITH(arguments.set("tables", Buffer(device(), 4)), Contains("'tables[0]'"));
}

TEST_CASE("resources in an array of structs go by their paths") {
  Arguments arguments(kernelWith("struct S { float gain; StructuredBuffer<float> table; }; uniform S all[2];",
                                 "result[0] = all[1].gain * all[1].table[0];"));
  arguments.set("all[0].table", Buffer(device(), 4)).set("all[1].table", Buffer(device(), Floats{3}));
  CHECK(resultsOf(arguments.set("all[1].gain", 2), 1) == Floats{6});
}

TEST_CASE("a parameter block holds data and resources") {
  const Kernel kernel = kernelWith("struct M { float gain; StructuredBuffer<float> table; }; ParameterBlock<M> m;",
                                   "result[0] = m.gain * m.table[1];");
  CHECK(resultsOf(Arguments(kernel).set("m.gain", 3).set("m.table", Buffer(device(), Floats{1, 2})), 1) == Floats{6});
}

TEST_CASE("a pointer keeps its buffer alive") {
  Arguments arguments(kernelWith("uniform float* p;", "result[0] = p[2];"));
  arguments.set("p", Buffer(device(), Floats{1, 2, 3}));
  const Buffer wouldReuseIt(device(), Floats{0, 0, 0});
  CHECK(resultsOf(arguments, 1) == Floats{3});
}

TEST_CASE("each value of a specialisation constant gets its pipeline") {
  const Kernel kernel = kernelWith("[vk::constant_id(3)] const int n = 4;", "result[0] = n;");
  CHECK(resultsOf(Arguments(kernel), 1) == Floats{4});
  CHECK(resultsOf(Arguments(kernel).set("n", -2), 1) == Floats{-2});
  CHECK(resultsOf(Arguments(kernel), 1) == Floats{4});
}

TEST_CASE("a specialisation constant may size the group") {
  const Kernel kernel = kernelWith("[vk::constant_id(0)] const int n = 1;", "result[i] = 1;", "n");
  const Buffer result(device(), 8 * sizeof(float));
  Batch(device()).dispatchThreads(Arguments(kernel).set("result", result).set("n", 3), {4}).submit();
  CHECK(result.read<float>() == Floats{1, 1, 1, 1, 1, 1, 0, 0});
}

TEST_CASE("textures are sampled, written and read back") {
  const Kernel kernel =
      kernelWith("Texture2D<float> image; SamplerState smooth; RWTexture2D<float> copy; Buffer<float2> pairs;",
                 "result[0] = image.SampleLevel(smooth, float2(0.5, 0.5), 0); result[1] = pairs[1].x;"
                 "result[2] = image.Load(int3(0, 0, 1)); copy[uint2(1, 0)] = 8;");
  const Floats texels{1, 3, 50};
  const Texture image(device(), {.size = {2, 1, 1}, .levels = 2, .channels = 1}, Numbers(texels).bytes);
  const Texture copy(device(), {.size = {2, 1, 1}, .channels = 1});
  Arguments arguments(kernel);
  arguments.set("image", image).set("smooth", Sampler(device())).set("copy", copy);
  CHECK(resultsOf(arguments.set("pairs", Buffer(device(), Floats{1, 2, 3, 4})), 3) == Floats{2, 3, 50});
  const Floats written{0, 8};
  CHECK(std::ranges::equal(copy.read(), Numbers(written).bytes));
}

TEST_CASE("a wrong argument is refused by name") {
  const Kernel kernel =
      kernelWith("uniform uint count; uniform float2 pair; uniform float spare; Texture2D<uint> image;",
                 "result[0] = count + pair.x;");
  Arguments arguments(kernel);
  CHECK_THROWS_WITH(arguments.set("cuont", 1), Contains("no parameter 'cuont'"));
  CHECK_THROWS_WITH(arguments.set("count", -1), Contains("'count'"));
  CHECK_THROWS_WITH(arguments.set("pair", {1, 2, 3}), Contains("takes 2 numbers, not 3"));
  CHECK_THROWS_WITH(arguments.set("pair.w", 1), Contains("'pair' is a float2"));
  CHECK_THROWS_WITH(arguments.set("result", 1), Contains("does not take numbers"));
  CHECK_THROWS_WITH(arguments.set("count", Buffer(device(), 4)), Contains("does not take a buffer"));
  CHECK_THROWS_WITH(arguments.set("image", Texture(device(), {})), Contains("holds float"));
  CHECK_THROWS_WITH(Batch(device()).dispatch(arguments.set("count", 1), {}), "'main' needs a value for result, pair");
}
