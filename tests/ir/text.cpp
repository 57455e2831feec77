#include "ir/text.h"

#include <doctest/doctest.h>

#include "base/diagnostics.h"
#include "ir/verify.h"

namespace ombre::ir {

TEST_CASE("source form reads back as it was printed") {
  const std::string text = R"(struct $Ray differential $Ray { t: f32 -> 0, next: &device $"Pair<f32>" }
struct $"Pair<f32>" { p: f32, d: f32 }
global parameter @data: structured_buffer<f32x3, rw, scalar>
global spec_constant @count: u32 = 7u
fn @main() {
  %m: &local f16x2x3 = var
  store %m, zero:f16x2x3
  %m'1: &local [f32; 4] = var
  %0: f32 = call @f 1e-07, %m'1
  %1: structured_buffer<f32x3, rw, scalar> = load @data
  print "a \"b\" %f\n" %0, -3:i64, 0.5:f16, -inf
}
fn @f(diff %x: f32, inout %ys: [f32; 4]) -> diff f32 differentiable substitute @f'1 {
  %0: &local f32 = access %ys, 2
  scope ^0 {
    loop force_unroll max_iters 3 {
      %1: bool = lt %x, 0.5
      if %1 {
        exit ^0
      }
      %2: f32 = precise mul %x, %x
      store %0, %2
      yield true
    }
  }
  return %x
}
fn @f'1(%x: f32)
entry @main 64 1 1
)";
  const Module module = parse(text);
  verify(module);
  CHECK(print(module) == text);
}

TEST_CASE("flat form reads back as it was printed") {
  const std::string body = R"({
  %0: f32, %1: i32 = loop 1.0, 0 (%2: f32, %3: i32) {
    %4: bool = lt %3, 9
    %5: f32 = if %4 {
      %6: f32 = tangent_of #1 %2
      yield %6
    } else {
      yield 2.0
    }
    yield %4, %5, %3
  }
}
)";
  const Module module = parse("fn @main() " + body);
  verify(module, module.functions[0].body, Form::Flat);
  CHECK(print(module, module.functions[0].body) == body);
}

TEST_CASE("the parser names the line that it cannot read") {
  CHECK_THROWS_WITH_AS(parse("fn @f() {\n  return %x\n}"), "line 2 of the IR: `%x` is not defined", InternalError);
  for (const char* text : {"struct f32 {}", "fn @f()\nfn @f()", "fn @f() fn @f()", "fn @f(%x: voidx2)",
                           "global spec_constant @n: f32x2 = 1:f32x2", "global spec_constant @n: f32 = 1",
                           "fn @f() {\n  %0: f32 = global #7\n}"})
    CHECK_THROWS_AS(parse(text), InternalError);
  CHECK_THROWS_WITH_AS(parse("fn @f(%x: float)"), "line 1 of the IR: `float` is not a type", InternalError);
}

}  // namespace ombre::ir
