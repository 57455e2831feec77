#include <doctest/doctest.h>

#include "base/limits.h"
#include "project.h"

namespace ombre::syntax {
namespace {

using doctest::Contains;

std::string expansionOf(std::string text) {
  Project project;
  std::string tokens = project.tokens(std::move(text));
  CHECK(project.messages() == "");
  return tokens;
}

TEST_CASE("macros expand by the rules of C") {
  CHECK(expansionOf("#define A 1 + B\n#define B 2\nA") == "1 + 2");
  CHECK(expansionOf("#define F(x, y) y x\nF((a, b), c) F") == "c ( a , b ) F");
  CHECK(expansionOf("#define F (x)\nF") == "( x )");
  CHECK(expansionOf("#define F() 1\n#define G(x) [x]\nF() G()") == "1 [ ]");
  CHECK(expansionOf("#define F(x) x + x\nF(F(1))") == "1 + 1 + 1 + 1");
  CHECK(expansionOf("#define G F\n#define F(x) -x\nG(1)") == "- 1");
  CHECK(expansionOf("#define A 1\nA\n#undef A\nA") == "1 A");
  CHECK(expansionOf("#define A 1 \\\n  2\nA") == "1 2");
  CHECK(expansionOf("\n\n__LINE__ __FILE__") == "3 \"main.slang\"");
}

TEST_CASE("a macro does not expand within itself") {
  CHECK(expansionOf("#define A A B\n#define B A\nA") == "A A");
  CHECK(expansionOf("#define A A x\n#define F(p) p\nF(A)") == "A x");
  CHECK(expansionOf("#define f(a) a * g\n#define g(a) f(a)\nf(2)(9)") == "2 * 9 * g");
}

TEST_CASE("macros paste, quote and take any number of arguments") {
  CHECK(expansionOf("#define J(a, b, c) a##b##c\nJ(x, 1, y) J(, 1, ) J(x, , y) J(, , )") == "x1y 1 xy");
  CHECK(expansionOf("#define N 4\n#define J(a, b) a##b\n#define K(a, b) J(a, b)\nJ(f, N) K(f, N)") == "fN f4");
  CHECK(expansionOf("#define S(x) #x\nS(a  +b \"c\")") == R"("a +b \"c\"")");
  CHECK(expansionOf("#define V(f, ...) f(__VA_ARGS__)\nV(g, 1, 2) V(h)") == "g ( 1 , 2 ) h ( )");
  CHECK(expansionOf("#define V(rest...) rest\nV(1, 2)") == "1 , 2");
}

TEST_CASE("preprocessed text keeps apart what a macro put side by side") {
  CHECK(expansionOf("#define M -\n-M-1") == "- - - 1");
}

TEST_CASE("conditionals choose one branch") {
  CHECK(expansionOf("#if 0\na\n#elif 2 > 1\nb\n#elif 1\nc\n#else\nd\n#endif") == "b");
  CHECK(expansionOf("#if 0\n#if 1\na\n#else\nb\n#endif\n#bogus don't\n#else\nc\n#endif") == "c");
  CHECK(expansionOf("#define A\n#if defined A && !defined(B)\na\n#endif\n#ifndef A\nb\n#endif") == "a");
  CHECK(expansionOf("#if 1 + 2 * 3 == 7 && 16 >> 2 == 4 && (-1 < 0 ? 0x10 : 0) == 16\na\n#endif") == "a");
  CHECK(expansionOf("#if 1 || 1 / 0\na\n#endif") == "a");
  CHECK(expansionOf("#define F(a, b) b a\nF(1,\n#if 0\n2\n#else\n3\n#endif\n)") == "3 1");
}

TEST_CASE("defines from outside reach every file") {
  Project project{.files = {{"other.slang", "int NAME;"}}, .defines = {{"NAME", "chosen"}}};
  const File& main = project.parse("import other;");
  CHECK(project.reader.import(main.decls[0]->to<ImportDecl>(), main)->decls[0]->name == "chosen");
}

TEST_CASE("#version in a file of Slang imports GLSL's names") { CHECK(expansionOf("#version 450") == "import glsl ;"); }

TEST_CASE("faulty directives are each reported") {
  CHECK(messagesOf("#if 1\n") == "1:2 this is never closed; add #endif\n");
  CHECK(messagesOf("#endif") == Contains("has no #if"));
  CHECK(messagesOf("#if 1\n#else\n#elif 1\n#endif") == Contains("3:2 #elif cannot follow #else"));
  CHECK(messagesOf("#if 1 / 0\n#endif") == Contains("divides by zero"));
  CHECK(messagesOf("#if 1.5\n#endif") == Contains("only use integers"));
  CHECK(messagesOf("#if\n#endif") == Contains("write a condition"));
  CHECK(messagesOf("#if MISSING\n#endif") == Contains("'MISSING' is not a macro"));
  CHECK(messagesOf("#error no  luck") == "1:2 #error no luck\n");
  CHECK(messagesOf("#inculde") == Contains("no directive '#inculde'"));
  CHECK(messagesOf("#define F(a, a)") == Contains("distinct names"));
  CHECK(messagesOf("#define F(a) a ##") == Contains("'##' cannot"));
  CHECK(messagesOf("#define F(a)\nF(1, 2)") == Contains("2:1 macro 'F' takes 1 arguments, but is given 2"));
  CHECK(messagesOf("#define F(a)\nF(1") == Contains("never end"));
  CHECK(messagesOf("#define A 1\n#define A 2") == Contains("defined again"));
  CHECK(messagesOf("#include \"gone.h\"") == Contains("1:10 cannot find 'gone.h'"));
}

TEST_CASE("an error within a macro is reported where the macro is used") {
  CHECK(messagesOf("#define BAD 1 + * ;\nint a = BAD") == Contains("2:9 expected an expression"));
}

TEST_CASE("includes are found beside the file, then along the paths, and listed once") {
  Project project{.files = {{"a.h", "#pragma once\nbeside"},
                            {"lib/a.h", "wrong"},
                            {"lib/sub/b.h", "#include \"../c.h\"\n#include \"../../a.h\""},
                            {"lib/c.h", "relative"}},
                  .includePaths = {"lib"}};
  CHECK(project.tokens("#include \"a.h\"\n#include \"sub\\b.h\"\n#include <c.h>") == "beside relative relative");
  CHECK(project.reader.filesRead() == std::vector<std::string>{"main.slang", "a.h", "lib/sub/b.h", "lib/c.h"});
}

TEST_CASE("a module is parsed once, however its name is spelled") {
  Project project{.files = {{"a/my-module.slang", "int x;"}}};
  const File& main = project.parse("import a.my_module; import \"a/./my-module.slang\"; import nowhere;");
  const auto imported = [&](size_t at) { return project.reader.import(main.decls[at]->to<ImportDecl>(), main); };
  REQUIRE(imported(0) != nullptr);
  CHECK(imported(0) == imported(1));
  CHECK(imported(2) == nullptr);
}

TEST_CASE("past a limit the preprocessor refuses by name") {
  Project project{.files = {{"self.h", "#include \"self.h\""}}};
  CHECK_THROWS_WITH_AS(project.parse("#include \"self.h\""), Contains("includes nest past the limit"), Refusal);

  const size_t deep = limits::kMacroDepth + 2;
  CHECK(messagesOf("#define F(x) x\n" + repeated("F(", deep) + "1" + repeated(")", deep)) ==
        Contains("macro calls nest past the limit"));

  CHECK(messagesOf("#define S(x) #x\n#define Q(x) S(x x)\n" + repeated("Q(", 60) + "a" + repeated(")", 60)) ==
        Contains("past the limit of 8000000 tokens"));
}

}  // namespace
}  // namespace ombre::syntax
