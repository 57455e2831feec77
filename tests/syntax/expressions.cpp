#include <doctest/doctest.h>

#include <cmath>

#include "project.h"

namespace ombre::syntax {
namespace {

std::string shape(const Expr* expr);

std::string group(std::string_view head, std::initializer_list<const Expr*> first, List<Expr> rest = {}) {
  std::string text = fmt::format("({}", head);
  for (const Expr* each : first) text += " " + shape(each);
  for (const Expr* each : rest) text += " " + shape(each);
  return text + ")";
}

/// The tree in prefix form.
std::string shape(const Expr* expr) {
  if (const auto* e = expr->as<NameExpr>()) return std::string(e->name);
  if (const auto* e = expr->as<IntegerExpr>()) return std::to_string(e->value);
  if (const auto* e = expr->as<MemberExpr>()) return fmt::format("{}.{}", shape(e->base), e->name);
  if (const auto* e = expr->as<GenericExpr>()) return group("generic", {e->base}, e->arguments);
  if (const auto* e = expr->as<CallExpr>()) return group("call", {e->callee}, e->arguments);
  if (const auto* e = expr->as<IndexExpr>()) return group("index", {e->base}, e->indices);
  if (const auto* e = expr->as<UnaryExpr>()) return group(spelling(e->op), {e->operand});
  if (const auto* e = expr->as<BinaryExpr>()) return group(spelling(e->op), {e->left, e->right});
  if (const auto* e = expr->as<AssignExpr>()) return group(fmt::format("{}=", spelling(e->op)), {e->target, e->value});
  if (const auto* e = expr->as<ConditionalExpr>()) return group("?", {e->condition, e->whenTrue, e->whenFalse});
  if (const auto* e = expr->as<CastExpr>()) return group("cast", {e->type, e->operand});
  if (const auto* e = expr->as<TypeTestExpr>()) return group(e->converts ? "as" : "is", {e->operand, e->type});
  if (const auto* e = expr->as<KeywordExpr>()) return group("keyword", {e->operand});
  if (const auto* e = expr->as<TupleExpr>()) return group("tuple", {}, e->elements);
  if (const auto* e = expr->as<BracesExpr>()) return group("braces", {}, e->elements);
  if (const auto* e = expr->as<PointerTypeExpr>()) return group("pointer", {e->pointee});
  return expr->kind == ExprKind::Lambda ? "lambda" : "other";
}

/// Parses `text` where a, b and i are variables and S is a struct.
const Expr* parsed(Project& project, std::string_view text) {
  const File& file = project.parse(fmt::format("int a, b, i; let e = {}; struct S {{}}", text));
  REQUIRE(project.messages() == "");
  return file.decls[3]->to<VariableDecl>().value;
}

std::string shapeOf(std::string_view text) {
  Project project;
  return shape(parsed(project, text));
}

template <class Literal>
auto literalOf(std::string_view text) {
  Project project;
  const Expr* expr = parsed(project, text);
  if (const auto* negation = expr->as<UnaryExpr>()) expr = negation->operand;
  REQUIRE(expr->kind == Literal::kKind);
  return std::pair(expr->to<Literal>().value, expr->to<Literal>().type);
}

TEST_CASE("operators bind as in C") {
  CHECK(shapeOf("a - b - 2 * i") == "(- (- a b) (* 2 i))");
  CHECK(shapeOf("a || b && i | 1 ^ 2 & 3 == 4 <= 5 << 6 + 7") ==
        "(|| a (&& b (| i (^ 1 (& 2 (== 3 (<= 4 (<< 5 (+ 6 7)))))))))");
  CHECK(shapeOf("a = b >>= i ? 1 : a ? 2 : 3") == "(= a (>>= b (? i 1 (? a 2 3))))");
  CHECK(shapeOf("-a[1].x++") == "(- (++ (index a 1).x))");
  CHECK(shapeOf("*a->b") == "(* (* a).b)");
  CHECK(shapeOf("a is S && b as S") == "(&& (is a S) (as b S))");
  CHECK(shapeOf("no_diff f(a) + fwd_diff(f)(b)") == "(+ (keyword (call f a)) (call (keyword f) b))");
}

TEST_CASE("the keywords of packs are also names") {
  CHECK(shapeOf("expand(a) + each(b)") == "(+ (call expand a) (call each b))");
  CHECK(shapeOf("f(expand(each a + 1))") == "(call f (keyword (+ (keyword a) 1)))");
}

TEST_CASE("angle brackets are told from comparisons and shifts") {
  CHECK(shapeOf("f<int, 3>(a)") == "(call (generic f int 3) a)");
  CHECK(shapeOf("A<B<C>>::x") == "(generic A (generic B C)).x");
  CHECK(shapeOf("f<N + 1, (N > 2), int*>()") == "(call (generic f (+ N 1) (> N 2) (pointer int)))");
  CHECK(shapeOf("a.get<T>()") == "(call (generic a.get T))");
  CHECK(shapeOf("n < m >> 1") == "(< n (>> m 1))");
  CHECK(shapeOf("f(n < m, p > q)") == "(call f (< n m) (> p q))");
  CHECK(shapeOf("f(a < m, p > (q))") == "(call f (< a m) (> p q))");
  CHECK(shapeOf("f(v.x < 0, v.y > (q))") == "(call f (< v.x 0) (> v.y q))");
  CHECK(shapeOf("f(n < m, p > -q)") == "(call f (< n m) (> p (- q)))");
  CHECK(shapeOf("f(n < m, p < q >> 1)") == "(call f (< n m) (< p (>> q 1)))");
  CHECK(shapeOf("n < m && p > (q)") == "(&& (< n m) (> p q))");
}

TEST_CASE("casts are told from brackets") {
  CHECK(shapeOf("(T)a * b") == "(* (cast T a) b)");
  CHECK(shapeOf("(float)-a") == "(cast float (- a))");
  CHECK(shapeOf("(S)-a") == "(cast S (- a))");
  CHECK(shapeOf("(n)-a") == "(- n a)");
  CHECK(shapeOf("(a[1]) * b") == "(* (index a 1) b)");
  CHECK(shapeOf("(T*)&a") == "(cast (pointer T) (& a))");
  CHECK(shapeOf("(T)(a).x") == "(cast T a.x)");
  CHECK(shapeOf("(a * b) + 1") == "(+ (* a b) 1)");
}

TEST_CASE("brackets also make tuples, lists and lambdas") {
  CHECK(shapeOf("(a, b)") == "(tuple a b)");
  CHECK(shapeOf("{{1, 2}, {},}") == "(braces (braces 1 2) (braces))");
  CHECK(shapeOf("f((int x) => x + 1, a)") == "(call f lambda a)");
  CHECK(shapeOf("1.xxx") == "1.xxx");
}

TEST_CASE("an integer takes the first type that holds it") {
  using enum LiteralType;
  const auto is = [](uint64_t value, LiteralType type) { return std::pair(value, type); };
  CHECK(literalOf<IntegerExpr>("2147483647") == is(INT32_MAX, Int));
  CHECK(literalOf<IntegerExpr>("2147483648") == is(1U << 31, Int64));
  CHECK(literalOf<IntegerExpr>("-2147483648") == is(1U << 31, Int));
  CHECK(literalOf<IntegerExpr>("0xFFFFFFFF") == is(UINT32_MAX, UInt));
  CHECK(literalOf<IntegerExpr>("0x1e") == is(30, Int));
  CHECK(literalOf<IntegerExpr>("0b101u") == is(5, UInt));
  CHECK(literalOf<IntegerExpr>("017LL") == is(15, Int64));
  CHECK(literalOf<IntegerExpr>("18446744073709551615ull") == is(UINT64_MAX, UInt64));
  CHECK(literalOf<IntegerExpr>("'\\n'").first == 10);
  CHECK(literalOf<IntegerExpr>("'é'").first == 0xE9);
  for (const char* bad : {"18446744073709551616", "09", "1uu", "0x", "1.0q", "1e"})
    CHECK(messagesOf(fmt::format("int a = {};", bad)) == doctest::Contains("is not a number"));
}

TEST_CASE("floats have every spelling of Slang's") {
  using enum LiteralType;
  CHECK(literalOf<FloatExpr>("1.") == std::pair(1.0, Float));
  CHECK(literalOf<FloatExpr>(".5h") == std::pair(0.5, Half));
  CHECK(literalOf<FloatExpr>("25e-2f") == std::pair(0.25, Float));
  CHECK(literalOf<FloatExpr>("0.1lf") == std::pair(0.1, Double));
  CHECK(literalOf<FloatExpr>("0xC.8p-1") == std::pair(6.25, Float));
  CHECK(std::isinf(literalOf<FloatExpr>("1.#INF").first));
  CHECK(std::isinf(literalOf<FloatExpr>("1e999").first));
  CHECK(literalOf<FloatExpr>("1e-999").first == 0);
}

TEST_CASE("strings join, and resolve their escapes") {
  Project project;
  CHECK(parsed(project, R"x("a\t\x41\101\u00e9" R"d(\n")d")x")->to<StringExpr>().value == "a\tAAé\\n\"");
  CHECK(messagesOf(R"(int a = "\q";)") == doctest::Contains("unknown escape"));
}

TEST_CASE("the first brackets after a name are the outermost array") {
  Project project;
  CHECK(shape(project.parse("int a[2][3];").decls[0]->to<VariableDecl>().type) == "(index (index int 3) 2)");
}

}  // namespace
}  // namespace ombre::syntax
