#include <doctest/doctest.h>

#include "support/device.h"

using namespace ombre;

namespace {

/// 3x^2 + 3, whose slope at 2 is 12. `vector` is the expression for (x, 2x, 3).
Source termsWith(const std::string& vector = "float3(x, 2 * x, 3)") {
  return {"terms.slang", R"(import ombre;
RWStructuredBuffer<float> data;
[Differentiable] float terms(float x) {
  float3 v = )" + vector + R"(;
  float parts[2];
  for (int i = 0; i < 2; i++)
    parts[i] = v[i] * x;
  return parts[0] + parts[1] + v.z;
}
[shader("compute")] [numthreads(1, 1, 1)] void main() {
  var x = diffPair(data[0]);
  bwd_diff(terms)(x, 1);
  data[1] = x.d;
  data[2] = fwd_diff(terms)(diffPair(data[0], 1)).d;
  data[3] = terms(data[0]);
})"};
}

std::string printedByTerms(const Source& source, const CompileOptions& options) {
  const Buffer data(test::device(), std::vector<float>{2, 0, 0, 0});
  const Kernel kernel(test::device(), test::compileOrThrow(source, options));
  std::string text = Batch(test::device()).dispatch(Arguments(kernel).set("data", data), {}).submit().text;
  CHECK(data.read<float>() == std::vector<float>{2, 12, 12, 15});
  return text;
}

std::string errorOf(const Source& source, const CompileOptions& options = {}) {
  return compile({source}, options).diagnostics.at(0).message;
}

bool holdsText(const Compilation& compilation, std::string_view text) {
  const std::string_view bytes(reinterpret_cast<const char*>(compilation.spirv.data()),
                               std::span(compilation.spirv).size_bytes());
  return bytes.find(text) != std::string_view::npos;
}

}  // namespace

TEST_CASE("printAdjoint prints once under each derivative, and its label is no format") {
  for (const bool debugInfo : {false, true}) {
    CHECK(printedByTerms(termsWith(R"(printAdjoint("5%s", float3(x, 2 * x, 3)))"), {.debugInfo = debugInfo}) ==
          "terms.slang:4: adjoint of 5%s.x = 2, 5%s.y = 2, 5%s.z = 1\n"
          "terms.slang:4: tangent of 5%s.x = 1, 5%s.y = 2, 5%s.z = 0\n");
  }
}

TEST_CASE("the option prints the adjoint of each variable") {
  for (const bool debugInfo : {false, true}) {
    CHECK(printedByTerms(termsWith(), {.debugInfo = debugInfo, .printAdjoints = {"terms"}}) ==
          "terms.slang:8: adjoint of result = 1\n"
          "terms.slang:7: adjoint of parts[1] = 1 in iteration 1\n"
          "terms.slang:7: adjoint of parts[0] = 1 in iteration 0\n"
          "terms.slang:4: adjoint of v.x = 2, v.y = 2, v.z = 1\n"
          "terms.slang:3: adjoint of x = 12\n");
  }
}

TEST_CASE("a request that could print nothing of use is refused") {
  CHECK(errorOf(termsWith(), {.printAdjoints = {"term"}}) ==
        "this code calls no function 'term'; did you mean 'terms'?");
  CHECK(errorOf(termsWith(R"(x; printAdjoint("x", x))")).find("its result is unused") != std::string::npos);
}

TEST_CASE("a module that asks for none of this has no trace of it") {
  CHECK(holdsText(test::compileOrThrow(termsWith(), {.printAdjoints = {"terms"}}), "NonSemantic.DebugPrintf"));
  const Compilation plain = test::compileOrThrow(termsWith());
  for (const char* text : {"NonSemantic", "non_semantic", "terms.slang", "__log"}) CHECK(!holdsText(plain, text));
  CHECK(test::compileOrThrow(termsWith(), {.reportCheckpoints = true}).spirv == plain.spirv);
}
