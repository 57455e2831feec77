// What no compiler here can check of the text targets.

#include <doctest/doctest.h>

#include "support/workspace.h"

namespace ombre {
namespace {

struct TextTarget : test::Workspace {
  Outcome compile(const std::string& target, const std::string& declarations, const std::string& body) const {
    write("a.slang", declarations +
                         " [shader(\"compute\")] [numthreads(8, 1, 1)] void main(uint i : SV_DispatchThreadID) {" +
                         body + "}");
    return run("ombrec a.slang -reflection-json a.json -target " + target);
  }
  std::string textOf(const std::string& target, const std::string& declarations, const std::string& body) const {
    const Outcome outcome = compile(target, declarations, body);
    REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
    return outcome.out;
  }
  bool refuses(const std::string& target, const std::string& declarations, const std::string& body,
               const char* why) const {
    const Outcome outcome = compile(target, declarations, body);
    return outcome.status == 1 && outcome.out.empty() && outcome.err.find(why) != std::string::npos;
  }
};

size_t occurrences(const std::string& text, std::string_view part) {
  size_t count = 0;
  for (size_t at = 0; (at = text.find(part, at)) != std::string::npos; at += part.size()) ++count;
  return count;
}

constexpr const char* kFloats = "RWStructuredBuffer<float> o;";

}  // namespace

TEST_CASE_FIXTURE(TextTarget, "printf is each language's own, or refused") {
  const std::string body = R"(printf("\"%f\"\n", o[0]);)";
  CHECK(occurrences(textOf("glsl", kFloats, body), R"( debugPrintfEXT("\"%f\"\n")") == 1);
  CHECK(occurrences(textOf("hlsl", kFloats, body), R"( printf("\"%f\"\n")") == 1);
  CHECK(refuses("metal", kFloats, body, "printf"));
}

TEST_CASE_FIXTURE(TextTarget, "no two HLSL resources share a register") {
  const std::string text = textOf(
      "hlsl", "Texture2D three[3]; Texture2D one; RWStructuredBuffer<Atomic<float>> o; RWStructuredBuffer<float> p;",
      "o[0].add(three[i % 3].Load(0).x + one.Load(0).x); InterlockedAdd(p[1], p[2]);");
  for (const char* each : {"three[3] : register(t0,", "one : register(t3,", "register(u2,", "register(u3,"})
    CHECK_MESSAGE(occurrences(text, each) == 1, each, text);
  CHECK(occurrences(read("a.json"), R"("name": "one", "kind": "t", "index": 3)") == 1);
}

TEST_CASE_FIXTURE(TextTarget, "an atomic's result outlives its loop in HLSL") {
  const std::string text = textOf("hlsl", "RWStructuredBuffer<uint> u;",
                                  "uint old; do InterlockedAdd(u[0], 1, old); while (old < 9); u[1] = old;");
  const size_t end = text.find(");", text.find("InterlockedAdd"));
  const size_t start = text.rfind(' ', end);
  CHECK(occurrences(text, "uint" + text.substr(start, end - start) + ";") == 1);
}

TEST_CASE_FIXTURE(TextTarget, "Metal's indices are the bindings where they can be, and reflection names them all") {
  const std::string text =
      textOf("metal",
             "[vk::binding(4)] StructuredBuffer<float> x; [vk::binding(2)] RWStructuredBuffer<Atomic<float>> o;"
             "[vk::binding(2, 1)] StructuredBuffer<float> y;",
             "o[i].add(x[i % x.getCount()] * y[i]);");
  for (const char* each : {" x [[buffer(4)]]", " o [[buffer(2)]]", " y [[buffer(0)]]", "SizeConstants [[buffer(25)]]"})
    CHECK_MESSAGE(occurrences(text, each) == 1, each, text);
  CHECK(occurrences(text, "atomicAdd") == 0);
  CHECK(occurrences(text, "atomic_fetch_add_explicit") == 1);
  CHECK(occurrences(read("a.json"), R"("name": "y", "kind": "buffer", "index": 0)") == 1);
  CHECK(occurrences(read("a.json"), R"("name": "spvBufferSizeConstants", "kind": "buffer", "index": 25)") == 1);
}

TEST_CASE_FIXTURE(TextTarget, "what a language lacks is refused by name") {
  CHECK(refuses("metal", "RWStructuredBuffer<float> o; StructuredBuffer<float> all[];", "o[i] = all[i][0];",
                "no length"));
  CHECK(refuses("metal", "RWStructuredBuffer<double> o;", "o[i] *= 3;", "doubles"));
  CHECK(refuses("hlsl", "uniform float* p;", "p[i] = 1;", "pointers"));
  write("b.slang", "[shader(\"miss\")] void main(inout float4 colour) { colour = 0; }");
  for (const std::string target : {"hlsl", "metal"})
    CHECK(run("ombrec b.slang -target " + target).err.find("stages other than") != std::string::npos);
}

}  // namespace ombre
