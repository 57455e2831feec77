#include "ir/verify.h"

#include <doctest/doctest.h>

#include "base/diagnostics.h"
#include "ir/builder.h"
#include "ir/text.h"

namespace ombre::ir {
namespace {

std::string complaint(const std::string& statements, Form form = Form::Source) {
  const Module module = parse("fn @f(%x: f32, inout %v: f32x2) {\n" + statements + "\n}");
  try {
    verify(module, module.functions[0].body, form);
  } catch (const InternalError& error) {
    const std::string text = error.what();
    return text.substr(0, text.find('\n')).substr(text.find(": ") + 2);
  }
  return "";
}

}  // namespace

TEST_CASE("the verifier checks scopes") {
  CHECK(complaint("if true {\n %0: f32 = neg %x\n}\n %1: f32 = neg %0") == "a value is used where it is not visible");
  CHECK(complaint("scope ^0 {\n}\n exit ^0") == "it is not inside that scope");
}

TEST_CASE("the verifier checks operands and types") {
  CHECK(complaint("%0: f32 = add %x") == "the count of operands is wrong");
  CHECK(complaint("%0: f32 = add %x, 1") == "found i32 where f32 belongs");
  CHECK(complaint("%0: i32 = sin 1") == "the operation is not for this type");
  CHECK(complaint("store %v, %x") == "found f32 where f32x2 belongs");
  CHECK(complaint("call @f %x") == "the count of arguments is wrong");
  CHECK(complaint("%0: f32x2 = construct %x") == "the parts are miscounted");
}

TEST_CASE("the verifier rejects a use of poison") {
  Module module;
  Body body;
  Builder b(module, body);
  b.append(Op::Neg, kF32, {b.poison(kF32)});
  CHECK_THROWS_WITH(verify(module, body, Form::Flat), doctest::Contains("a value that was judged unneeded is used"));
}

TEST_CASE("the verifier checks yields") {
  CHECK(complaint("loop {\n}") == "the block has the wrong number of yields");
  CHECK(complaint("%0: f32 = if true {\n yield %x\n} else {\n yield 1\n}", Form::Flat) ==
        "found i32 where f32 belongs");
}

TEST_CASE("the verifier tells the forms apart") {
  const std::string vectorSum = "%0: f32x2 = load %v\n %1: f32x2 = add %0, %0";
  CHECK(complaint(vectorSum).empty());
  CHECK(complaint(vectorSum, Form::Flat) == "an aggregate is computed in flat form");
  CHECK(complaint("return", Form::Flat) == "the operation does not belong in a block of this form");
}

}  // namespace ombre::ir
