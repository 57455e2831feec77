#include "runtime/arrays/literal.h"

#include <doctest/doctest.h>

#include <cmath>

using namespace ombre;
using namespace ombre::arrays;

TEST_CASE("a literal is numbers as Slang, Python or a shell user writes them") {
  CHECK(parseLiteral("[[1, -2.5f], {+3e2 0x10u}]").toDoubles() == std::vector{1., -2.5, 300., 16.});
  CHECK(parseLiteral("true,False").toDoubles() == std::vector{1., 0.});
  CHECK(std::isnan(parseLiteral("nan")[0]));
  CHECK(parseLiteral("-inf")[0] == -INFINITY);
}

TEST_CASE("whole numbers keep all 64 bits") {
  CHECK(toText(ScalarType::UInt64, parseLiteral("18446744073709551615")[0]) == "18446744073709551615");
  CHECK(toText(ScalarType::Int64, parseLiteral("-9007199254740993")[0]) == "-9007199254740993");
}

TEST_CASE("what is no number is refused by name") {
  for (const char* text : {"1,two", "1.2.3", "--4", "0x", "1e999", "1;2"}) {
    CHECK_THROWS_WITH(parseLiteral(text), doctest::Contains("is not a number"));
  }
  CHECK_THROWS_WITH(parseLiteral("[]"), doctest::Contains("no value"));
  CHECK_THROWS_WITH(parseAssignment("=3"), doctest::Contains("NAME=VALUE"));
}

TEST_CASE("an empty field is not skipped") {
  for (const char* text : {"1, ,2", "1,\t,2", ",2", "[[1, 2], [, 4]]", "1,2\n,4"}) {
    CHECK_THROWS_WITH(parseLiteral(text), doctest::Contains("missing before a comma"));
  }
  CHECK(parseLiteral("(1, 2,)").count() == 2);
}

TEST_CASE("an integer refuses what it cannot hold") {
  Array array = Array::zeros(ScalarType::UInt8, {1});
  for (const double value : {-1., 256., 0.5, static_cast<double>(NAN)}) {
    CHECK_THROWS_WITH(array.set(0, value), doctest::Contains("not a value of type uint8_t"));
  }
}

TEST_CASE("a float prints as the shortest text of its own width") {
  Array half = Array::zeros(ScalarType::Float16, {1});
  half.set(0, 0.1);
  CHECK(half[0] == 0.0999755859375);
  CHECK(toText(half.type, half[0]) == "0.1");
  CHECK(toText(ScalarType::Float32, 0.1F) == "0.1");
}
