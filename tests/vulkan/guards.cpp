#include "vulkan/shaders.h"

using namespace ombre;
using namespace ombre::test;

TEST_CASE("a long loop gives the right answer or an error") {
  const Kernel kernel = kernelWith("uniform uint outer; uniform uint inner;",
                                   "uint x = 1; for (uint a = 0; a < outer; a++) for (uint b = 0; b < inner; b++) x = "
                                   "x * 5 + 1; result[0] = x % 65521;");
  for (const auto& [outer, inner] : {std::pair{1U, 60'000U}, {1U, 65'600U}, {400U, 400U}, {3U, 3U}}) {
    uint32_t x = 1;
    for (uint32_t trip = 0; trip < outer * inner; ++trip) x = x * 5 + 1;
    try {
      const Floats got = resultsOf(Arguments(kernel).set("outer", outer).set("inner", inner), 1);
      CHECK(got == Floats{static_cast<float>(x % 65521)});
    } catch (const Error& error) {
      CHECK(error.kind() == Error::Kind::LoopsCutShort);
      CHECK(outer * inner > 65'000);
    }
  }
}

TEST_CASE("branches that nest deeper than a driver follows are right or refused") {
  std::string body;
  for (int level = 0; level < 100; ++level)
    body += "if (level == " + std::to_string(level) + ") return; result[0] += 1;";
  try {
    CHECK(resultsOf(Arguments(kernelWith("uniform int level;", body)).set("level", 90), 1) == Floats{90});
  } catch (const Error& error) {
    CHECK(doctest::String(error.what()) == doctest::Contains("levels of nested branches"));
  }
}

TEST_CASE("a stray index into an array takes element 0 on any device") {
  const Kernel kernel = kernelWith("uniform int far; uniform float given[3]; groupshared float common[4];",
                                   "common[far] = 2; GroupMemoryBarrierWithGroupSync();"
                                   "result[0] = common[0]; result[1] = given[-far];");
  CHECK(resultsOf(Arguments(kernel).set("far", 400'000'001).set("given", {5, 6, 7}), 2) == Floats{2, 5});
}

TEST_CASE("stray indices and pointers leave the host as it was") {
  if (device().info().kind != DeviceInfo::Kind::Cpu) return;  // A GPU would fault, and be lost to the other tests.
  const Kernel kernel =
      kernelWith("uniform float* p; uniform int far; groupshared float common[4];",
                 "float mine[64]; for (int k = 0; k < 64; k++) mine[(k * far) & 63] = k;"
                 "mine[far] = 1; common[far] = 2; GroupMemoryBarrierWithGroupSync();"
                 "result[far] = mine[-far] + common[-far]; p[0] = 3; p[far] = p[-far]; result[0] = 7;");
  volatile float bystander = 5;
  Arguments arguments(kernel);
  for (const uintptr_t address : {reinterpret_cast<uintptr_t>(&bystander), uintptr_t{0}}) {
    CHECK(resultsOf(arguments.set("p", address).set("far", 400'000'001), 1) == Floats{7});
  }
  CHECK(static_cast<float>(bystander) == 5);
}

TEST_CASE("arrays that would overflow a CPU driver's stack are refused") {
  if (device().info().kind != DeviceInfo::Kind::Cpu) return;
  CHECK_THROWS_WITH(kernelWith("", "float big[1000000]; big[i] = 1; big[i * 2] = 2; result[0] = big[uint(result[0])];"),
                    Contains("bytes of arrays and tapes"));
  CHECK_THROWS_WITH(
      kernelWith("", "float big[65536]; big[i] = 1; AllMemoryBarrierWithGroupSync(); result[0] = big[uint(result[0])];",
                 "8"),
      Contains("a kernel with a barrier"));
}
