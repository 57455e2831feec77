#include <doctest/doctest.h>

#include "project.h"

namespace ombre::syntax {
namespace {

template <class T>
const T& only(Project& project, std::string text) {
  const File& file = project.parse(std::move(text));
  REQUIRE(project.messages() == "");
  REQUIRE(file.decls.size() == 1);
  REQUIRE(file.decls[0]->kind == T::kKind);
  return file.decls[0]->to<T>();
}

List<Stmt> bodyOf(Project& project, std::string_view text) {
  return only<FunctionDecl>(project, fmt::format("void f(int a) {{ {} }}", text)).body->statements;
}

TEST_CASE_FIXTURE(Project, "generics have several spellings") {
  const auto& f = only<FunctionDecl>(*this, R"(
    __generic<A : I> [Differentiable] public func f<let N : int = 2, uint M, each P>(inout x : A, no_diff in out float y = 1)
      throws E -> no_diff A where A : J, K where optional A == int where float(A) implicit;)");
  REQUIRE(f.generics.size() == 4);
  CHECK((!f.generics[0]->isValue && f.generics[1]->isValue && f.generics[2]->isValue && f.generics[3]->isPack));
  CHECK(f.attribute("Differentiable") != nullptr);
  CHECK((f.modifiers.has(Modifier::Public) && f.modifiers.has(Modifier::NoDiff)));
  CHECK((f.parameters[0]->name == "x" && f.parameters[0]->modifiers.has(Modifier::InOut)));
  CHECK((f.parameters[1]->modifiers.has(Modifier::InOut) && f.parameters[1]->value != nullptr));
  REQUIRE(f.constraints.size() == 4);
  CHECK((f.constraints[2].optional && f.constraints[2].kind == Constraint::Kind::Equals));
  CHECK((f.constraints[3].implicit && f.constraints[3].kind == Constraint::Kind::Converts));
  CHECK((f.throws != nullptr && f.body == nullptr));
}

TEST_CASE_FIXTURE(Project, "a struct holds every kind of member") {
  const auto& s = only<StructDecl>(*this, R"(struct S<T> : I {
    uint low : 3, high : 5;
    __init(T t) {}
    property float p { get { return 1; } [nonmutating] set {} }
    __subscript(int i) -> T;
    S operator>>(S other);
    T operator()();
  };)");
  std::string names;
  for (const Decl* member : s.members) names += fmt::format("{} ", member->name);
  CHECK(names == "low high __init p __subscript operator>> operator() ");
  CHECK(s.members[1]->to<VariableDecl>().bitWidth->to<IntegerExpr>().value == 5);
  CHECK(s.members[3]->to<PropertyDecl>().accessors[1]->attribute("nonmutating") != nullptr);
  CHECK(s.members[4]->to<PropertyDecl>().accessors[0]->name == "get");
}

TEST_CASE_FIXTURE(Project, "every way to place a parameter is an attribute") {
  const auto& v =
      only<VariableDecl>(*this, "[[vk::binding(1, 2)]] [vk_offset(4)] layout(set = 3) T v : SEM : register(t0);");
  CHECK(v.attribute("vk::binding")->arguments.size() == 2);
  CHECK(v.attribute("vk::offset") != nullptr);
  CHECK(v.attribute("layout::set")->arguments.size() == 1);
  CHECK(v.attribute("register")->arguments[0]->to<NameExpr>().name == "t0");
  CHECK(v.semantic == "SEM");
}

TEST_CASE_FIXTURE(Project, "a definition may declare variables, or leave out its semicolon") {
  const List<Decl> decls = parse("static struct { int x; } a, b; enum E { X, Y = 2, } void f() {}").decls;
  REQUIRE(decls.size() == 5);
  CHECK(decls[2]->to<VariableDecl>().type->to<NameExpr>().name == decls[0]->name);
  CHECK((decls[2]->modifiers.has(Modifier::Static) && !decls[0]->modifiers.has(Modifier::Static)));
  CHECK(decls[3]->to<EnumDecl>().members.size() == 2);
}

TEST_CASE_FIXTURE(Project, "modules and namespaces") {
  const File& file =
      parse("#language slang 2026\nmodule m; __exported import a.b; __include \"c.slang\"; namespace x.y {}");
  CHECK(file.languageVersion == 2026);
  CHECK((file.decls[1]->name == "a/b" && file.decls[1]->modifiers.has(Modifier::Exported)));
  CHECK(file.decls[2]->to<ImportDecl>().includes);
  CHECK(file.decls[3]->to<NamespaceDecl>().members[0]->name == "y");
}

TEST_CASE("declarations are told from expressions") {
  for (const char* text : {"T x;", "T* x = p;", "A<B<C>> x;", "A.B[2] x, y;", "no_diff float x;", "let x = 1;",
                           "const unsigned int sample = 1;", "T is;"}) {
    Project project;
    CHECK_MESSAGE(bodyOf(project, text)[0]->kind == StmtKind::Decl, text);
  }
  for (const char* text : {"a * b + c;", "out[1] = 2;", "no_diff f(a);", "f<T>(a);", "a is T;", "try f();"}) {
    Project project;
    CHECK_MESSAGE(bodyOf(project, text)[0]->kind == StmtKind::Expr, text);
  }
}

TEST_CASE_FIXTURE(Project, "statements keep their labels, attributes and cases") {
  const List<Stmt> body = bodyOf(*this, R"(
    outer: [MaxIters(4)] for (;;) break outer;
    switch (a) { case 1: case E::X: f(); break; default: }
    if (let x = a) {} else if (a) {} else {})");
  CHECK((body[0]->label == "outer" && body[0]->attributes[0].name == "MaxIters"));
  CHECK(body[0]->to<LoopStmt>().body->to<BreakStmt>().target == "outer");
  const std::span<const Case> cases = body[1]->to<SwitchStmt>().cases;
  CHECK((cases.size() == 2 && cases[0].values.size() == 2 && cases[0].statements.size() == 2 && cases[1].isDefault));
  const auto& chain = body[2]->to<IfStmt>();
  CHECK((chain.branches.size() == 2 && chain.branches[0].binding == "x" && chain.otherwise != nullptr));
}

TEST_CASE_FIXTURE(Project, "spirv_asm has operands of every kind") {
  const List<Stmt> body =
      bodyOf(*this, R"(spirv_asm { %x : $$int = OpFoo $a &a !3 4 "s" A|B builtin(N : uint) f(T) };)");
  const AsmInstruction& instruction = body[0]->to<ExprStmt>().expr->to<AsmExpr>().instructions[0];
  using enum AsmOperand::Kind;
  CHECK((instruction.opcode.text == "OpFoo" && instruction.result->kind == Id && instruction.type->kind == Type));
  const AsmOperand::Kind kinds[] = {Value, Address, Immediate, Literal, Literal, Word, Word, BuiltIn, Function};
  CHECK(std::ranges::equal(instruction.operands, kinds, {}, &AsmOperand::kind));
  CHECK(instruction.operands[6].joined);
}

}  // namespace
}  // namespace ombre::syntax
