// Past each limit, the real ombrec names it, within 2 GB and ten seconds of the processor.

#include "base/limits.h"

#include <doctest/doctest.h>

#include <algorithm>

#include "support/workspace.h"

namespace ombre {
namespace {

/// Copies of a pattern, in which `@` counts them from 0 and `^` from 1.
std::string times(size_t count, std::string_view pattern) {
  std::string text;
  for (size_t i = 0; i < count; ++i) {
    for (const char each : pattern) {
      if (each == '@' || each == '^') {
        text += std::to_string(each == '@' ? i : i + 1);
      } else {
        text += each;
      }
    }
  }
  return text;
}

test::Workspace::Outcome compileCapped(const std::string& declarations, const std::string& body) {
  const test::Workspace folder;
  folder.write("a.slang", "RWStructuredBuffer<float> data;\n" + declarations +
                              "\n[shader(\"compute\")] void main(uint id : SV_DispatchThreadID) { float x = data[0]; " +
                              body + " data[1] = x; }");
  return folder.run("ulimit -v 2000000; ulimit -t 10; ombrec a.slang -o a.spv");
}

void checkPast(uint32_t limit, std::string_view what, const std::string& declarations, const std::string& body = "") {
  const test::Workspace::Outcome done = compileCapped(declarations, body);
  const std::string named = " " + std::to_string(limit) + (what.empty() ? "" : " ") + std::string(what);
  CHECK_MESSAGE(done.status == 1, named);
  CHECK_MESSAGE(done.err.find(named) != std::string::npos, named, " is not in ", done.err.substr(0, 300));
}

void checkWithin(const std::string& declarations, const std::string& body) {
  const test::Workspace::Outcome done = compileCapped(declarations, body);
  CHECK_MESSAGE(done.status == 0, body.substr(0, 80), done.err.substr(0, 300));
}

constexpr const char* kPullBack = "var p = diffPair(x); bwd_diff(f)(p, 1); x = p.d;";

}  // namespace

using namespace limits;

TEST_CASE("source and macros") {
  checkPast(kSourceBytes, "bytes", "#include \"/dev/zero\"");
  checkPast(kIncludeDepth, "levels", times(2, "#include \"a.slang\"\n"));
  checkPast(kMacroDepth, "levels", "#define F(x) x\n" + times(300, "F(") + "x" + times(300, ")"));
  checkPast(kTokens, "tokens", "#define A0\n" + times(60, "#define A^ A@ A@\n") + "A60");
  checkPast(kTokens, "tokens", "#define P(x) x##x\n#define F(x) P(x)\n" + times(60, "F(") + "a" + times(60, ")"));
  checkPast(kTokens, "tokens", "#define A0 \"" + times(1'000'000, "a") + "\"\n" + times(20, "#define A^ A@ A@\n"),
            "printf(A20);");
}

TEST_CASE("nesting") {
  constexpr size_t kDeep = 100'000;
  checkPast(kNesting, "levels", "", "x = " + times(kDeep, "(") + "x" + times(kDeep, ")") + ";");
  checkPast(kNesting, "levels", "", times(kDeep, "{") + times(kDeep, "}"));
  checkPast(kNesting, "levels", "", "x = x" + times(kDeep, " + x") + ";");
  checkPast(kNesting, "levels", "", "int" + times(kDeep, "*") + " p;");
  checkPast(kNesting, "levels", "#if " + times(kDeep, "!") + "1\n#endif");
  checkPast(kControlFlowDepth, "here", "",
            times(2'000, "float y@ = data[@]; if (y@ == 1) return;") + times(2'000, "x += y@;"));
}

TEST_CASE("messages") {
  checkPast(kErrors, "errors", "", times(100'000, "float value@ = missing@;"));
  checkPast(kErrors, "errors", times(100'000, "#error\n"));
  const std::string warned = compileCapped(times(100'000, "#warning\n"), "").err;
  CHECK(std::ranges::count(warned, '^') == kWarnings);
}

TEST_CASE("generics") {
  checkPast(kInstances, "instances", "struct A<T> {} struct B<T> {} void f<T>() { f<A<T>>(); f<B<T>>(); }",
            "f<int>();");
  checkPast(kSteps, "steps",
            "struct A<T> {} struct B<T> {} void f<T>() { f<A<T>>(); f<B<T>>(); $for (i in Range(4000)) {} }",
            "f<int>();");
  checkPast(kTypeDepth, "deep", "struct P<T, U> { T a; U b; } void f<T>() { f<P<T, T>>(); }", "f<int>();");
  checkPast(kGenericArguments, "elements", "void f<each T>(expand each T a) { f(a, a); }", "f(1);");
  checkPast(kGenericArguments, "elements", "", "let t0 = makeTuple(x);" + times(60, "let t^ = concat(t@, t@);"));
  checkPast(kDefinitionDepth, "definitions", "struct S0 { float a; }" + times(5'000, "struct S^ { S@ a; }"),
            "S5000 s;");
}

TEST_CASE("inheritance") {
  const std::string chain = "struct S0 { float a; }" + times(5'000, "struct S^ : S@ {}");
  checkPast(kInheritanceDepth, "levels of inheritance", chain);
  CHECK(std::ranges::count(compileCapped(chain, "S5000 s; x = s.a;").err, '^') == 1);
  checkPast(kInheritanceDepth, "levels of inheritance", "interface I0 {}" + times(5'000, "interface I^ : I@ {}"));
}

TEST_CASE("inlining and unrolling") {
  const std::string doubling = times(60, "float f^(float x) { return f@(f@(x)); }");
  checkPast(kInlinedCalls, "inlined calls", "float f0(float x) { return x; }" + doubling, "x = f60(x);");
  checkPast(kInstructions, "instructions", "", times(3, "$for (i in Range(4000)) ") + "x = sin(x);");
  checkPast(kSteps, "steps", "float f0(float x) {" + times(3'000, "x = x;") + "return x; }" + doubling, "x = f60(x);");
  checkPast(kSteps, "steps", "", times(3, "$for (i in Range(4000)) ") + "{}");
  checkPast(kUnrolledIterations, "unrolled", "", "[ForceUnroll] for (;;) x = sin(x);");
  checkPast(kAllUnrolledIterations, "unrolled", "", times(3, "[ForceUnroll] for (int i = 0; i < 4000; i++) ") + ";");
}

TEST_CASE("arrays and structs") {
  const std::string doubling = times(60, "struct S^ { S@ a; S@ b; }");
  checkPast(kLocalElements, "elements", "", "float a[65536][65536][65536][65536]; a[id][id][id][id] = 1;");
  checkPast(kLocalElements, "elements", "struct S { float a = 1; }", "S a[2000000000] = {{}}; x = a[id].a;");
  checkPast(kLocalElements, "elements", "struct S0 { float a; }" + doubling, "S60 s;");
  checkPast(kSteps, "steps", "", times(300, "float a@[1000000] = {x};"));
  checkPast(kBindings, "bindings", "struct S0 { Texture2D a; }" + doubling + "S60 s;");
  checkPast(kBufferTypeBytes, "bytes", "uniform float many[1000000000];");
}

TEST_CASE("derivatives") {
  checkPast(kDerivativeOrder, "here",
            "[Differentiable] float f0(float x) { return sin(x); }" +
                times(9, "[Differentiable] float f^(float x) { return fwd_diff(f@)(diffPair(x, 1.0)).d; }"),
            "x = f9(x);");
  checkPast(kDerivativeOrder, "here",
            "[ForwardDerivative(rule)] float f(float x) { return x; }"
            "DifferentialPair<float> rule(DifferentialPair<float> x) { return fwd_diff(f)(x); }",
            kPullBack);
  checkPast(kTapeElements, "",
            "[Differentiable] float f(float x) {"
            "  [MaxIters(100000000)] for (int i = 0; i < data[2]; i++) { x = sin(x) * data[3]; data[3] = i; }"
            "  return x; }",
            kPullBack);
}

TEST_CASE("what is large but within the limits compiles") {
  const auto differentiable = [](const std::string& body) {
    return "[Differentiable] float f(float x) {" + body + "return x; }";
  };
  checkWithin(differentiable(times(20'000, "x = sin(x) * data[@];")), kPullBack);
  checkWithin(differentiable(times(5'000, "if (x < @) x = sin(x) * data[@]; else ") + ";"), kPullBack);
  checkWithin(differentiable(times(5'000, "float y@ = x * data[@]; if (y@ > 1) return sin(y@);")), kPullBack);
  checkWithin(differentiable("switch (int(x)) {" + times(5'000, "case @: x = sin(x) * data[@]; break;") + "}"),
              kPullBack);
  checkWithin("[Differentiable] float g0(float x) { return x; }" +
                  times(5'000, "[Differentiable] float g^(float x) { return sin(g@(x)); }") +
                  differentiable("x = g5000(x);"),
              kPullBack);
  checkWithin("struct S : IDifferentiable {" + times(5'000, "float a@;") + "}" +
                  differentiable("S s;" + times(5'000, "s.a@ = x * @;") + times(5'000, "x += sin(s.a@);")),
              kPullBack);
  checkWithin(differentiable("float a[100000]; for (int i = 0; i < 100000; i++) a[i] = x * i; x = a[int(data[2])];"),
              kPullBack);
  checkWithin("static const float table[] = {" + times(3'000, "@,") + "};",
              "[ForceUnroll] for (int i = 0; i < 3000; i++) x += table[i] * data[i];");
  checkWithin(times(5'000, "struct A@ {} float g(A@ a) { return @; }"), times(5'000, "x += g(A@());"));
}

}  // namespace ombre
