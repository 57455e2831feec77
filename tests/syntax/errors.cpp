#include <doctest/doctest.h>

#include "base/limits.h"
#include "project.h"

namespace ombre::syntax {
namespace {

using doctest::Contains;

TEST_CASE("each independent error is reported once") {
  CHECK(messagesOf(R"(struct S { int a int b; float ; };
void f(int x y) {
  x = 1
  x = (2 + ;
  for (int i = 0; i < ; i++) { g(,); }
  if (x x) { return 1 2; } else { }
  int ok[] = {1, 2 3}, more;
  else x = 2;
}
})") == R"(1:18 expected ';', but found 'int'
1:31 expected a name, but found ';'
2:14 expected ')', but found 'y'
3:8 expected ';' here; add it
4:12 expected an expression, but found ';'
5:23 expected an expression, but found ';'
5:34 expected an expression, but found ','
6:9 expected ')', but found 'x'
6:23 expected ';', but found '2'
7:20 expected '}', but found '3'
8:3 this 'else' has no 'if'; check the braces and semicolons before it
10:1 this '}' closes nothing; remove it, or add the '{' that it should close
)");
}

TEST_CASE("a brace that is never closed is reported where it opens") {
  CHECK(messagesOf("void f() {\n  if (a) {\n") == "2:10 this '{' is never closed; add '}'\n");
}

TEST_CASE("habits from other languages get advice") {
  CHECK(messagesOf("template <class T> T f();") == Contains("write a generic"));
  CHECK(messagesOf("using A = int;") == Contains("typealias"));
  CHECK(messagesOf("struct S { int f() const { return 1; } }") == Contains("remove 'const'"));
}

TEST_CASE("a tree cannot grow past the nesting limit in any direction") {
  const size_t n = limits::kNesting + 1;
  for (const std::string& body :
       {repeated("(", n) + "1" + repeated(")", n), repeated("{", n), repeated("- ", n) + "1", "1" + repeated("+1", n),
        "a" + repeated(".b", n), repeated("a = ", n), repeated("a ? b : ", n), repeated("if (a) ", n),
        "int a" + repeated("[1]", n), "int" + repeated("*", n) + " a;", repeated("struct S {", n),
        repeated("(", 40) + "1" + repeated(repeated("+1", 40) + ")", 40)})
    CHECK(messagesOf("void f() {" + body + ";}") == Contains("nest past the limit"));
}

TEST_CASE("length costs no depth") {
  const size_t n = 2 * size_t{limits::kNesting};
  CHECK(messagesOf("void f() { if (a) {}" + repeated(" else if (a) {}", n) + " }") == "");
  CHECK(messagesOf("int a[] = {" + repeated("b < c + 1,", n) + "};") == "");
}

TEST_CASE("a file full of errors is given up") {
  CHECK(messagesOf(repeated("int;", size_t{2} * limits::kErrors)) == Contains("stopping at the limit"));
}

}  // namespace
}  // namespace ombre::syntax
