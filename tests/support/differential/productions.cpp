#include "support/differential/productions.h"

#include <algorithm>

namespace ombre::differential {
namespace {

// clang-format off
std::vector<Piece> typePieces() {
  return {
      {'I', {"int", "uint", "int", "uint", "int8_t", "uint8_t", "int16_t", "uint16_t", "int64_t", "uint64_t"}, {}},
      // slangc folds a constant `uint64_t` as if it were signed.
      {'J', {"int", "uint", "int8_t", "uint8_t", "int16_t", "uint16_t", "int64_t"}, {}},
      {'F', {"float", "float", "half", "double"}, {}},
      {'N', {"int", "$I", "$I", "$F"}, {}},
      {'S', {"int", "$N", "$N", "$N", "bool"}, {}},
      {'D', {"2", "3", "4"}, {}},
      {'M', {"float2x2", "matrix<$F, $D, $D>"}, {}},
      {'O', {"", "row_major", "column_major"}, {}},
      // What memory holds, and how.
      {'T', {"int", "$N", "$N", "vector<$N, $D>", "vector<$N, $D>", "$M", "Array<$N, $D>", "Array<vector<$N, $D>, 2>"}, {}},
      {'V', {"int", "$N", "vector<$N, 2>", "vector<$N, 4>", "matrix<$F, 2, 4>"}, {}},
      {'U', {"int", "$T", "$T", "Inner", "Inner", "Array<Inner, 2>"}, {}},
      {'L', {"DefaultDataLayout", "DefaultDataLayout", "Std140DataLayout", "Std430DataLayout", "ScalarDataLayout", "CDataLayout"}, {}},
      // Fields that a list fills, with defaults or without.
      {'A', {"int", "$N", "float2", "int3", "float2x2", "float2x3", "float4", "Array<int, 2>"}, {}},
      {'d', {"", "", " = {}", " = { $k }"}, {}},
      {'l', {"", "$k", "$k, $k", "$k, $k, $k", "$k, $k, $k, $k", "{ $k }", "{ $k, $k }, $k", "{}, $k", "$k, { $k }"}, {}},
      {'z', {"S s = { $l }; put(s);", "Inner inner = { $l }; put(inner);", "Inner two[2] = { $l }; put(two);", "put(S($k));"}, {}},
      {'B', {"uint", "int", "uint", "int", "uint8_t", "int16_t", "uint16_t", "int64_t", "uint64_t"}, {}},
      {'W', {"1", "2", "3", "5", "7", "8"}, {}},
      // Overloads: a signature and an argument.
      {'G', {"(int x)", "($S x)", "($S x)", "(vector<$N, 2> x)", "<T>(T x)", "<T : $C>(T x)", "<T : $C>(T x)",
             "<T>(vector<T, 2> x)", "<let N : int>(vector<$N, N> x)", "<T, let N : int>(vector<T, N> x)", "($N x, int y = 0)",
             "<each T>(expand each T x)", "(IBase x)", "(Base x)", "(Optional<$N> x)"}, {}},
      {'C', {"IArithmetic", "IFloat", "IInteger", "__BuiltinFloatingPointType", "__BuiltinIntegerType", "IBase", "IBase", "IRefined"}, {}},
      {'H', {"(int x, int y)", "($S x, $S y)", "($N x, $N y)", "<T>(T x, T y)", "<T, U>(T x, U y)", "<T>(T x, $N y)",
             "<T : IArithmetic>(T x, T y)", "(vector<$N, 2> x, $N y)"}, {}},
      {'g', {"1", "true", "$r", "$r", "$r", "vector<$N, 2>(1)", "Base()", "Refined()"}, {}},
      {'r', {"1", "1u", "1.0", "1.0h", "200", "-3", "70000", "$N(input[1])", "$N(input[1])", "$N(input[1])"}, {}},
  };
}

std::vector<Piece> expressionPieces() {
  return {
      {'k', {"1", "2", "3", "5", "7", "input[4]", "input[6]"}, {}},
      {'c', {"1", "0", "7", "-3", "200", "5u", "0x7fff", "40000", "0xfffffff0", "-2147483648", "3ll", "'a'", "$J($c)"},
       {"($c + $c)", "($c - $c)", "($c * $c)", "($c / 3)", "($c % -5)", "($c >> 2)", "($c << 3)", "($c ^ $c)", "(~$c)", "$J($c)",
        "($c < $c ? $c : $c)"}},
      // In a size or a generic argument, slangc does not wrap.
      {'q', {"1", "7", "-3", "200", "3ll"}, {"($q + $q)", "($q - $q)", "($q * 3)", "($q / 3)", "($q % -5)", "($q >> 2)", "(~$q)", "($q < $q ? $q : $q)"}},
      {'i', {"1", "i", "j", "i", "j", "$c", "$I(input[$k] - 4)", "$I(input[$k] * 77)", "v.y", "a[1]"},
       {"($i + $i)", "($i - $i)", "($i * $i)", "($i / (($i & 7) + 1))", "($i % (($i & 7) + 1))", "($i / -3)", "($i & $i)", "($i | $i)",
        "($i ^ $i)", "($i << ($i & 7))", "($i >> ($i & 7))", "(- $i)", "(~$i)", "(!$i)", "$I($i)", "($I)$i", "$I($b)", "($i + $b)",
        "$I(min(abs($f), 100))", "int(clamp($f, -90, 90))", "($b ? $i : $i)", "min($i, $i)", "max($i, $i)", "$v.x"}},
      {'s', {"1", "2u", "-3", "input[5]", "$I(input[3])", "$I($i & 7)"}, {}},
      {'f', {"0.5", "f", "f", "-1.25", "2.5h", "0.75l", "$F(input[$k])", "($F(input[$k]) - 3.5)"},
       {"($f + $f)", "($f - $f)", "($f * 1.5)", "($f + $s)", "($s * 0.5h)", "($f / 2)", "(- $f)", "$F($f)", "$F($s)", "$F($b)",
        "($b ? $f : $s)", "($f % 2)", "max($f, $s)", "floor($f)", "$w.y"}},
      {'b', {"true", "false", "(input[1] > 0)", "(input[1] > 2)"},
       {"($i < $i)", "($i >= $i)", "($i == $i)", "($f < $f)", "($f > $s)", "($b && $b)", "($b || $b)", "($b ^ $b)", "($b & $b)", "(!$b)",
        "bool($i)", "bool($f)", "any($v > $v)", "all($v)"}},
      {'v', {"v", "v.yx", "vector<$I, 2>($i, $i)"},
       {"($v + $v)", "($v * $i)", "($i - $v)", "($v & $v)", "($v >> 1)", "(- $v)", "vector<$I, 2>($v)", "select($v > $v, $v, $v)", "($b ? $v : $v)",
        "vector<$I, 2>(vector<$I, 3>($i, $v).zx)"}},
      {'w', {"float2(0.5, 2)", "vector<$F, 2>($f, $s)"},
       {"($w + $w)", "($w - $f)", "($w + int2($s, $s))", "vector<$F, 2>($w)", "mul(float2x2(1, 0.5, -1, 0), float2($w))", "float2x2($w, $w)._m10_m01"}},
      {'n', {"1", "$i", "$i", "$f", "$b", "$v", "$w"}, {}},
      {'o', {"+=", "-=", "*=", "=", "&=", "|=", "^="}, {}},
      {'x', {"i", "j", "v.x", "a[input[$k] % 3]"}, {}},
      {';', {";", "$x $o $i;", "$x $o $i;", "$x++;", "--$x;", "$x /= ($i & 7) + 1;", "$x >>= $i & 7;", "$x *= min(abs($f), 9.5);", "f += $f;", "f = $s;",
             "f *= 0.5l;", "v $o $v;", "v.yx $o $i;", "put($x $o $i);", "put($x--);", "put($n);"},
       {"if ($b) { $; } else { $; }", "for (int t = 0; t < $k % 4; t++) { $; if ($b) continue; $; if ($b) break; }", "{ defer { $; } $; }",
        "switch (int($i & 3)) { case 0: put(0); case 1: $; break; case 3: $; break; default: $; break; }", "{ int t = 0; do { $; } while (++t < 2 && $b); }",
        "{ let i2 = $i; var j2 = $i; j2 += i2; put(j2); }"}},
      // Expressions whose value shows the order of evaluation.
      {'y', {"p", "q", "a[0]", "a[$e & 1]", "s.held", "s.twice", "v.y", "v[$e & 1]", "s[$e & 1]", "counter"}, {}},
      {'e', {"1", "p", "q", "next()", "next()", "p++", "--q", "s.step()", "counter"},
       {"($e + 3 * $e)", "($e - $e)", "($y = $e)", "($y += $e)", "$y++", "++$y", "$y", "mix($e, $e)", "bump(p, $e)", "bump($y, $e)", "s.plus($e)", "s.add($e)",
        "($e > 2 ? $e : $e)", "int($e > 1 && $e > 2)", "int($e > 3 || $e > 2)", "($e, $e)", "int2($e, $e).y", "int($e > $e)", "defaulted($e)"}},
  };
}

constexpr Topic kTopics[] = {
    {"arithmetic", 5, R"(void run() {
  var i = $I(input[$k] * 37); var j = $I(-input[$k]); var f = $F(input[$k]) / 4; var v = vector<$I, 2>(input[3], -input[2]); $I a[3] = { 1, input[2], 3 };
  put($n); put($n); put($n);
})"},
    {"statements", 4, R"(void run() {
  var i = $I(input[$k] * 37); var j = $I(-input[$k]); var f = $F(input[$k]) / 4; var v = vector<$I, 2>(input[3], -input[2]); $I a[3] = { 1, input[2], 3 };
  $;
  $;
  put(i); put(j); put(f); put(v); put(a);
})"},
    {"constants", 2, R"(static const $J first = $c;
int sized<let N : int>() { int all[(N & 7) + 1]; return all.getCount(); }
void run() { let second = $c; put(first); put(second); static const int size = int($q); put(sized<size>()); put($c); })"},
    {"order", 4, R"(static int counter = 0;
int next() { return ++counter; }
int mix(int a, int b) { return 5 * a + b; }
int defaulted(int a, int b = next()) { return 7 * a + b; }
int bump(inout int a, int b) { a = 2 * a + b; return b; }
struct S {
  int held;
  int plus(int k) { return 3 * held + k; }
  [mutating] int add(int k) { held = 3 * held + k; return k; }
  [mutating] int step() { return held++; }
  property int twice { get { return held + 1; } set { held = 2 * newValue; } }
  __subscript(int k) -> int { get { return held + k; } set { held = newValue - 2 * k; } }
}
void run() {
  int p = input[1]; int q = 2; int a[2] = { 3, 4 }; int2 v = { 5, 6 }; S s = { 7 };
  put($e); put($e);
  put(p); put(q); put(a); put(v); put(s.held); put(counter);
})"},
    {"buffers", 3, R"(struct Inner : IShown { $T a; $N b; void show() { put(a); put(b); } }
typealias M = $M;
struct S { $U a; $T b; $O M m; $N c; }
[[vk::binding(2)]] StructuredBuffer<S, $L> listed;
[[vk::binding(3)]] ConstantBuffer<S, $L> single;
void show(S s) { put(s.a); put(s.b); M m = s.m; put(m[1]); put(s.c); }
void run() { show(listed[1]); show(single); })"},
    {"bytes", 2, R"(struct Inner : IShown { $T a; $N b; void show() { put(a); put(b); } }
typedef $O $M M;
struct S { $N a; $U b; $T c; M m; }
typedef $O matrix<$F, 2, 2> Square;
struct Tail { $V a; $N b; }
struct Flat { $N a; Tail tail; $V c; Square m; }  // From bytes, slangc crashes on arrays and misplaces three-vectors.
void run() {
  put(sizeof(S)); put(alignof(S)); put(sizeof(Inner[3]));
  Flat f = bytes.Load<Flat>(16); put(f.tail.a); put(f.tail.b); put(f.c); put(f.m[1][0]);
  let p = Ptr<S, Access.ReadWrite, AddressSpace.Device, POINTED($L)>(uint64_t(pushed.memory)) + 1;
  put(p.a); put(p.b); put(p.c); put(p.m[1][0]);
})"},
    {"initialisers", 4, R"(struct Inner : IShown { $N a$d; $A b$d; void show() { put(a); put(b); } }
struct S : IShown { $A a$d; Inner b$d; $N c$d; void show() { put(a); put(b); put(c); } }
struct Made : IShown { int a = $k; $N b$d; __init(int x) { b = 2; a += x; } void show() { put(a); put(b); } }
void run() { $z put((S)0); Made made = { $k }; put(made); })"},
    {"bit fields", 2, R"(struct S { $B a : $W; $B b : $W; $N whole; $B c : $W; $B d : $W; $B e : 8; }
void run() {
  S s = {}; put(s.a = $c); s.b = $k; s.b $o $c; s.d = s.c = input[7] * 5; s.c--; put(s.e += 200);
  put(s.a); put(s.b); put(s.c); put(s.d); put(s.e); put(sizeof(S));
  S t = { $k }; put(t.a); put(t.whole); S u = { 77, $k }; put(u.a); put(u.b); put(u.whole);
})"},
    {"inheritance", 1, R"(struct Base { $N a$d; int which() { return 1; } int asked() { return which(); } [mutating] void grow() { a += 2; } }
struct Derived : Base { $N b$d; int which() { return 2; } }
int take(Base base) { return int(base.a); }
void grow(inout Base base) { base.grow(); }
void run() {
  Derived d = { $l }; d.grow(); grow(d); Base base = d;
  put(d.a); put(d.b); put(d.which()); put(d.asked()); put(take(d)); put(base.a); put(sizeof(Derived));
})"},
    {"enums", 1, R"(enum E : $I { A, B = $W, C, D = C + $W }
[Flags] enum Bits : $I { P, Q, R = 16, S }
extension E { int twice() { return 2 * int(this); } }
void run() {
  E e = E($k);
  put($N(E.D)); put(int(e) + $c); put(e == E.C); put(e < E.D); put(e.twice()); put(sizeof(E)); put($I(Bits.S | Bits.Q)); put($I(~Bits.P & Bits.S));
  switch (e) { case E.B: put(1); break; case E.C: put(2); default: put(3); }
})"},
    {"overloads", 6, R"(interface IBase {}
interface IRefined : IBase {}
struct Base : IBase {}
struct Refined : IRefined {}
int f$G { return 1; }
namespace inner {
int f$G { return 2; }
int f$G { return 3; }
void call() { put(f($g)); }
}
void run() { inner.call(); })"},
    {"overloads of two", 4, R"(int f$H { return 1; }
namespace inner {
int f$H { return 2; }
int f$H { return 3; }
void call() { put(f($r, $r)); }
}
void run() { inner.call(); })"},
    {"generics", 2, R"(interface IShape { associatedtype Size : IShown; static const int sides; Size size(); int scaled(int by) { return by * sides; } [mutating] void grow(); }
struct Box<T : __BuiltinArithmeticType & IShown, let N : int> : IShape {
  typealias Size = vector<T, N>; static const int sides = N + $W; Size held;
  Size size() { return held * T(3); }
  [mutating] void grow() { held += T(sides); }
}
struct Dot : IShape { typealias Size = $N; static const int sides = $W; Size size() { return 2; } override int scaled(int by) { return -by; } [mutating] void grow() {} }
void show<S : IShape>(S shape) { shape.grow(); put(shape.size()); put(shape.scaled($k)); put(S.sides); }
T larger<T : IComparable>(T a, T b) { return a < b ? b : a; }
void all<each T : IShown>(expand each T x) { expand put(each x); }
void run() {
  Box<$N, 2> box = { { $k, $k } }; show(box); show(Dot());
  IShape any = box; if ($k > 3) any = Dot(); any.grow(); put(any.scaled(2)); put(any is Dot);
  put(larger($r, $r)); all($r, $r);
})"},
    {"values", 1, R"(typealias Held = $N;
Optional<Held> found(int k) { if (k > 3) return none; return Held(k); }
void run() {
  if (let x = found($k)) put(x); else put(-1);
  Optional<$N> wide = found($k); put(wide.hasValue);
  var t = makeTuple($r, $r, 4); t._2 += $k; put(t._0); put(t._2_1._0);
  var k = $N($k); let add = ($N x) => x + k; k += 1; put(add($k));
})"},
    {"modules", 2, R"(public int f$H { return 1; }
int hidden() { return $W; }
public int shown() { return hidden(); }
public static const $J size = $c;
public struct S { public $N a = $W; int b = $W; public int sum() { return int(a) + b; } }
@int f$H { return 2; }
int hidden() { return 9; }
extension S { int twice() { return 2 * sum(); } }
void run() { put(f($r, $r)); put(shown()); put(hidden()); put(size); S s = {}; s.a += 1; put(s.twice()); })"},
};
// clang-format on

}  // namespace

const Piece& pieceOf(char sort) {
  static const std::vector<Piece> all = [] {
    std::vector<Piece> pieces = typePieces();
    std::ranges::move(expressionPieces(), std::back_inserter(pieces));
    return pieces;
  }();
  return *std::ranges::find(all, sort, &Piece::sort);
}

std::span<const Topic> topics() { return kTopics; }

}  // namespace ombre::differential
