#include "analysis/gradcheck/check.h"

#include <doctest/doctest.h>

#include "support/device.h"

namespace ombre::gradcheck {
namespace {

using doctest::Approx;

Report checked(const std::string& text, const CheckOptions& options = {}, const std::string& function = "f") {
  const wrapper::Project project({{"test.slang", text}}, {.features = test::device().info().features, .verify = true},
                                 {function});
  return check(project, test::device(), options).at(0);
}

/// `f` reaches `bend` through `layer`, among other calls. The right rule is `a.d = da; b.d = db`.
std::string withBackwardRule(const std::string& da, const std::string& db) {
  return R"([BackwardDerivative(bendBackward)] float bend(float a, float b) { return a > 0 ? a * a * b : a * sin(b); }
    void bendBackward(inout DifferentialPair<float> a, inout DifferentialPair<float> b, float d) {
      float da = d * (a.p > 0 ? 2 * a.p * b.p : sin(b.p));
      float db = d * (a.p > 0 ? a.p * a.p : a.p * cos(b.p));
      a = diffPair(a.p, )" +
         da + "); b = diffPair(b.p, " + db + R"();
    }
    [Differentiable] float other(float x) { return x * x; }
    [Differentiable] float layer(float3 v) { return other(v.x) + bend(v.y, v.z); }
    [Differentiable] float2 f(float s, float3 v) { return float2(other(s), s * layer(v)); })";
}

void checkBlamesBend(const Report& report) {
  REQUIRE(report.verdict == Verdict::Wrong);
  REQUIRE(report.trail.size() == 3);
  CHECK(report.trail[0].mismatch.output == "result.y");
  CHECK(report.trail[0].mismatch.found.method == Method::Backward);
  CHECK(report.trail[1].function == "layer");
  CHECK(report.trail[2].function == "bend");
  CHECK(report.trail[2].calledAt == "test.slang:8");
  CHECK(report.trail[2].rule == "bendBackward");
  CHECK(report.trail[2].ruleAt == "test.slang:2");
}

double ratioOf(const Mismatch& mismatch) { return mismatch.found.value / mismatch.expected.value; }

std::string withAddingRule(const std::string& add) {
  return R"(StructuredBuffer<float> weights;
    RWStructuredBuffer<Atomic<float>> grads;
    [BackwardDerivative(weightBackward)] float weight(int at) { return weights[at]; }
    void weightBackward(int at, float d) { )" +
         add + R"( }
    [Differentiable] float f(no_diff float x) {
      float sum = 0;
      for (int i = 0; i < 100; i++) sum += x * sin(weight(i));
      return sum;
    })";
}

}  // namespace

TEST_CASE("a function that loses a derivative is never right") {
  const std::string box = "struct Box { float value; }; [Differentiable] float f(float x) { Box box = { x * x }; ";
  const Report reached = checked(box + "return box.value + x; }");
  CHECK(reached.verdict == Verdict::Wrong);
  CHECK(toText(reached).find("`Box` keeps none") != std::string::npos);
  CHECK(checked(box + "return x > 100 ? box.value : x; }").verdict == Verdict::Unchecked);
  CHECK(checked(box + "return detach(box.value) + x; }").verdict == Verdict::Right);
  const std::string getter = "import ombre; DiffBuffer<float> weights; float weight() { return weights[0]; }";
  CHECK(checked(getter + "[Differentiable] float f() { return weight(); }").verdict == Verdict::Unchecked);
}

TEST_CASE("a right rule passes") {
  const Report report = checked(withBackwardRule("da", "db"));
  CHECK(report.verdict == Verdict::Right);
  CHECK(report.samples == 32);
}

TEST_CASE("a wrong sign is caught and located") {
  const Report report = checked(withBackwardRule("da", "-db"));
  checkBlamesBend(report);
  CHECK(report.trail[0].mismatch.input == "v.z");
  CHECK(report.trail[2].mismatch.input == "b");
  CHECK(ratioOf(report.trail[0].mismatch) == Approx(-1));
}

TEST_CASE("a scale that is 1% off is caught and located") {
  const Report report = checked(withBackwardRule("1.01 * da", "db"));
  checkBlamesBend(report);
  CHECK(report.trail[0].mismatch.input == "v.y");
  CHECK(ratioOf(report.trail[0].mismatch) == Approx(1.01));
}

TEST_CASE("swapped parameters are caught and located") { checkBlamesBend(checked(withBackwardRule("db", "da"))); }

TEST_CASE("one wrong branch is caught and located") {
  const std::string text = withBackwardRule("a.p > 0 ? da : 0", "db");
  const Report report = checked(text);
  checkBlamesBend(report);
  CHECK(report.trail[2].mismatch.arguments.at(0).value.starts_with('-'));
  CHECK(checked(text, {.inputs = {parseRange("v.y=0.1:2")}}).verdict == Verdict::Right);
}

TEST_CASE("a forward rule is checked for its tangent and for its value") {
  const auto withRule = [](const std::string& pair) {
    return checked(
        "[ForwardDerivative(g)] float f(float x) { return x * x; }\n"
        "[Differentiable] DifferentialPair<float> g(DifferentialPair<float> x) { return diffPair(" +
            pair + "); }",
        {.inputs = {parseFixed("x=3")}, .backward = false});
  };
  CHECK(withRule("x.p * x.p, 2 * x.p * x.d").verdict == Verdict::Right);
  const Culprit tangent = withRule("x.p * x.p, x.p * x.d").trail.at(0);
  CHECK(tangent.rule == "g");
  CHECK(tangent.mismatch.found.value == Approx(3));
  CHECK(tangent.mismatch.expected.value == Approx(6));
  const Mismatch value = withRule("x.p, 2 * x.p * x.d").trail.at(0).mismatch;
  CHECK(value.input.empty());
  CHECK(value.expected.value == 9);
}

TEST_CASE("a failure of forward mode says if only backward mode has a rule") {
  const Report report = checked(R"([BackwardDerivative(g)] float f(float x) { return detach(x * x); }
    void g(inout DifferentialPair<float> x, float d) { x = diffPair(x.p, 2 * x.p * d); })");
  CHECK(toText(report).find("f has only a backward rule") != std::string::npos);
}

TEST_CASE("gradients that a rule adds into a buffer are checked once the pair is named" * doctest::test_suite("long")) {
  const CheckOptions paired{.pairs = {{"weights", "grads"}}, .samples = 4};
  CHECK(checked(withAddingRule("grads[at].add(d);"), paired).verdict == Verdict::Right);
  CHECK(checked(withAddingRule("grads[at].add(d);")).reason.find("--gradient") != std::string::npos);

  const Report scaled = checked(withAddingRule("grads[at].add(at == 57 ? 1.01 * d : d);"), paired);
  REQUIRE(scaled.trail.size() == 2);
  CHECK(scaled.trail[0].mismatch.input == "weights[57]");
  CHECK(scaled.trail[1].mismatch.arguments.at(0).value == "57");

  const Report stray = checked(withAddingRule("grads[at].add(d); if (at == 0) grads[200].add(d);"), paired);
  CHECK(stray.trail.at(0).mismatch.input == "weights[200]");
}

TEST_CASE("a rule that takes the adjoint of a store from a buffer is checked once the pair is named") {
  const auto withSeed = [](const std::string& seed) {
    return checked(R"(RWStructuredBuffer<float> values, seeds;
      [BackwardDerivative(putBackward)] void put(int at, float y) { values[at] = y; }
      void putBackward(int at, inout DifferentialPair<float> y) { y = diffPair(y.p, )" +
                       seed + R"(); }
      [Differentiable] float f(float x) { put(1, x * x); put(2, sin(x)); return exp(x); })",
                   {.pairs = {{"values", "seeds"}}, .samples = 4});
  };
  CHECK(withSeed("seeds[at]").verdict == Verdict::Right);
  const Report wrong = withSeed("seeds[at] * at");
  REQUIRE(wrong.trail.size() == 2);
  CHECK(wrong.trail[0].mismatch.output == "values[2]");
  CHECK(ratioOf(wrong.trail[1].mismatch) == Approx(2));
}

TEST_CASE("an output that is never assigned is left out, but not one that is computed from such a variable") {
  const std::string start = "[Differentiable] float2 f(float x) { float2 r; r.x = x * x; return r";
  CHECK(checked(start + "; }").verdict == Verdict::Right);
  CHECK(checked(start + " * x; }").verdict == Verdict::Unchecked);
}

TEST_CASE("a nested derivative outside the domain raises no false alarm") {
  const Report report = checked(R"([Differentiable] float g(float x) { return sin(pow(x, 3)); }
    [Differentiable] float f(float x) { return fwd_diff(g)(diffPair(x, 1)).d; })");
  CHECK(report.verdict == Verdict::Right);
  CHECK(report.leftOut.contains("outside the domain"));
}

TEST_CASE("samples on a kink or outside the domain are counted and left out") {
  const Report kink = checked("[Differentiable] float f(float x) { return abs(x); }", {.inputs = {parseFixed("x=0")}});
  CHECK(kink.verdict == Verdict::Unchecked);
  CHECK(kink.leftOut.at("on a kink") == 32);

  const Report domain = checked("[Differentiable] float f(float x) { return log(x); }");
  CHECK(domain.verdict == Verdict::Right);
  CHECK(domain.samples + domain.leftOut.at("outside the domain") == 32);
}

TEST_CASE("rounding raises no false alarm") {
  for (const std::string body :
       {"x / x", "(x + 1e4) * (x + 1e4) - 1e8", "tanh(20 * x)", "sin(1000 * x)", "1 / (1 + exp(-15 * x))",
        "x * 0.1 * 10 < x ? x : 2 * x", "half(x) * half(x) - x * x"}) {
    CAPTURE(body);
    CHECK(checked("[Differentiable] float f(float x) { return " + body + "; }").verdict != Verdict::Wrong);
  }
}

TEST_CASE("what changes too fast for finite differences raises no false alarm") {
  const std::string chaos = R"(
    [Differentiable] float logistic(float x, int steps)
    {
        float s = 0.5 + 0.2 * sin(x);
        for (int i = 0; i < steps; i++) s = 3.9 * s * (1 - s);
        return s;
    })";
  for (const std::string body :
       {"logistic(x, 60)", "x + 1e-9 * logistic(x, 60)", "x + 1e-7 * logistic(x, 40)", "x + 1e-10 * sin(1e9 * x)"}) {
    CAPTURE(body);
    const std::string function = "[Differentiable] float f(float x) { return " + body + "; }";
    CHECK(checked(chaos + function).verdict != Verdict::Wrong);
  }
}

TEST_CASE("what cannot be run is unchecked, with the reason" * doctest::test_suite("long")) {
  const Report endless = checked("[Differentiable] float f(float x) { while (x < 9) x = sin(x); return x; }",
                                 {.inputs = {parseFixed("x=1")}, .samples = 1});
  CHECK(endless.verdict == Verdict::Unchecked);
  CHECK(endless.leftOut.contains("too long to run"));
  const Report gather =
      checked("Sampler2D<float> t; [Differentiable] float f(float x) { return x * no_diff t.Gather(float2(0.5)).y; }");
  CHECK(gather.reason.ends_with("texture in a way that the interpreter cannot at test.slang:1"));
  const Report stride = checked(R"(StructuredBuffer<float3> points;
    [Differentiable] float f(float x) { uint count, stride; points.GetDimensions(count, stride); return x * stride; })");
  CHECK(stride.reason.ends_with("the stride of a buffer at test.slang:2"));
}

TEST_CASE("a rule that gives a texel's gradient to its neighbour is caught") {
  const auto withPlace = [](const std::string& place) {
    return checked(R"(Texture2D<float> image;
      [format("r32f")] RWTexture2D<float> slopes;
      [BackwardDerivative(texelBackward)] float texel(int2 at) { return image[at]; }
      void texelBackward(int2 at, float d) { slopes[)" +
                       place + R"(] += d; }
      [Differentiable] float f(int2 at) { return sin(texel(at)); })",
                   {.pairs = {{"image", "slopes"}}, .samples = 4});
  };
  CHECK(withPlace("at").verdict == Verdict::Right);
  CHECK(withPlace("at + int2(0, 1)").verdict == Verdict::Wrong);
}

TEST_CASE("a function with no gradient is skipped, and does not count as right") {
  const Report report = checked("[Differentiable] void f(inout int count) { count++; }");
  CHECK(report.verdict == Verdict::Skipped);
  CHECK(exitStatus({&report, 1}) == 2);
  CHECK(exitStatus(std::array{report, Report{.verdict = Verdict::Right}}) == 0);
}

TEST_CASE("a driver that cuts loops short gives neither a pass nor a false alarm") {
  const Report report =
      checked("[Differentiable] float f(float x, int n) { float s = 0; while (n-- > 0) s += x; return s; }",
              {.inputs = {parseFixed("x=0.5"), parseFixed("n=70000")}, .samples = 1});
  const bool cuts = test::device().info().driver.find("Mesa 22") != std::string::npos;
  CHECK(report.verdict == (cuts ? Verdict::Unchecked : Verdict::Right));
}

TEST_CASE("a sample depends only on its seed") {
  const std::string text = withBackwardRule("a.p > 0 ? da : 0", "db");
  const Mismatch first = checked(text, {.seed = 4}).trail.at(0).mismatch;
  CHECK(checked(text, {.seed = first.seed, .samples = 1}).trail.at(0).mismatch.expected.value == first.expected.value);
}

TEST_CASE("options that do not fit are refused") {
  const std::string text = "[Differentiable] float f(float2 v, int n) { return v.x * n; }";
  CHECK_THROWS_WITH(checked(text, {.inputs = {parseFixed("w=1")}}),
                    "no function that was checked has an input called 'w'");
  CHECK_THROWS_WITH(checked(text, {.inputs = {parseFixed("v=1,2,3")}}), "'v' takes 2 values, but has been given 3");
  CHECK_THROWS_AS(checked(text, {.inputs = {parseFixed("n=0.5")}}), Error);
  CHECK_THROWS_AS(parseRange("v=2:1"), Error);
}

}  // namespace ombre::gradcheck
