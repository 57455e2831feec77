#include "support/generate/grammar.h"

#include <algorithm>
#include <array>

namespace ombre::generate {
namespace {

// clang-format off
std::vector<Production> floats() {
  return {
      {14, "($f + $f)"}, {6, "($f - $f)"}, {18, "($f * $f)"}, {5, "($c * $f)"}, {2, "(-$f)"},
      {4, "($f / (1.5 + $k))"}, {5, "sin($f)"}, {2, "cos($f)"}, {2, "exp($k)"}, {1, "log(2 + $k)"},
      {2, "sqrt(1.5 + $k)"}, {1, "rsqrt(1.5 + $k)"}, {1, "pow(1.5 + $k, $k)"}, {2, "abs($f)"},
      {2, "min($f, $f)"}, {2, "max($f, $f)"}, {1, "clamp($f, -0.5, 0.75)"}, {1, "frac($f)"},
      {2, "lerp($f, $f, $k)"}, {5, "($b ? $f : $f)"}, {1, "select($b, $f, $f)"}, {2, "dot($p, $p)"},
      {1, "dot($v, $v)"}, {1, "length(float3($p, 0.5))"}, {1, "determinant($m)"}, {2, "(0.25 * float($i % 7))"},
      {2, "table[$i % 16]"},
      {5, "detach($f)", kNoDiff}, {4, "(no_diff opaque($f))", kNoDiff}, {4, "scaled($f, $f)", kNoDiff},
      {6, "softSign($f)", kRules}, {6, "hypotenuse($f, $f)", kRules},
      {24, "weight($i % 16)", kAddingRules}, {10, "weighted($f, $i % 16)", kAddingRules},
      {24, "scalars[$i % 16]", kDiffBuffers}, {6, "scalars[lane]", kDiffBuffers},
      {6, "filtered($f, $i % 40)", kDiffBuffers}, {8, "settled($f, $f, $i % 60)", kLongLoops},
      {10, "outputs[2 * lane + $i % 2]", kWrittenPairs}, {14, "trace[lane]", kOverwrites},
      {10, "(0.25 * WaveActiveSum($f))", kWaves}, {4, "WaveActiveProduct(1 + 0.2 * $k)", kWaves},
      {5, "(0.25 * WavePrefixSum($f))", kWaves}, {2, "WavePrefixProduct(1 + 0.2 * $k)", kWaves},
      {4, "WaveReadLaneFirst($f)", kWaves}, {2, "WaveActiveMax($f)", kWaves},
      {8, "WaveReadLaneAt($f, WaveGetLaneIndex() ^ 1)", kWaves | kTogether | kWholeQuads},
      {4, "WaveReadLaneAt($f, $i % 4)", kWaves | kTogether | kWholeQuads},
      {8, "partner($f, 1, lane, $t)", kWaves | kTogether}, {8, "partner($f, 2, lane, $t)", kWaves | kTogether},
      {24, "tile[(lane + $i) % $t]", kShared}, {8, "tile[$i % $t]", kShared},
      {14, "sine($o)", kOwnDifferentials}, {10, "level($q)", kOwnDifferentials}, {4, "ring($f, $i % 9)", kNarrowIndices},
      {2, "unmarked($f)", kCareless}, {2, "unmarked(table[$i % 16])", kCareless}, {2, "(unmarked($f) > 0 ? $f : $f)", kCareless},
      {1, "boxed($f)", kCareless}, {1, "same($f)", kCareless}, {2, "remembered", kCareless}, {2, "notes[lane]", kCareless},
      {2, "(no_diff unmarked($f))", kCareless}, {2, "stated($f)", kCareless},
      {2, "unmarkedScalar($i % 16)", kCareless | kDiffBuffers}, {4, "(no_diff unmarkedScalar($i % 16))", kCareless | kDiffBuffers},
      {2, "scalars.values[$i % 16]", kCareless | kDiffBuffers}, {2, "unmarkedWeight($i % 16)", kCareless | kAddingRules},
  };
}

std::vector<Production> statements() {
  return {
      {20, "$F = $k;"}, {20, "$F += $k;"}, {4, "$F -= $k * $k;"}, {8, "$F *= $k;"}, {4, "$F *= 1 + 0.1 * $k;"},
      {2, "$F = $c;"}, {4, "$F = $f;"}, {5, "$P = sin($p);"}, {5, "$P += 0.5 * sin($p);"}, {3, "$V = sin($v);"},
      {3, "$V += 0.5 * sin($v);"}, {5, "$I = $i % 9;"}, {2, "exchange($F, $F);"},
      {10, "twist($P, $f);", kRules}, {16, "counters[$i % 4].add(1);", kCounters},
      {16, "trace[lane] = detach($k);", kOverwrites}, {8, "trace[lane] += 0.5;", kOverwrites},
      {30, "outputs[2 * lane + $i % 2] = $k;", kWrittenPairs},
      {40, "share(lane, $k);", kShared | kTogether}, {15, "shareIf($b, lane, $k);", kShared | kTogether},
      {8, "no_diff nudge($P);", kNoDiff}, {12, "no_diff renumber($S);", kNoDiff}, {5, "nudgeConstant($P);", kNoDiff},
      {15, "no_diff reset(2 * lane + $i % 2);", kWrittenPairs | kNoDiff}, {8, "outputs.values[2 * lane] = $k;", kWrittenPairs},
      {25, "sums.add($i % 4, $k);", kScatters}, {10, "InterlockedAdd(sums.values[$i % 4], $k);", kScatters},
      {10, "pairSums.add($i % 3, sin($p));", kScatters},
      {4, "remember($f);", kCareless}, {4, "note(lane, $f);", kCareless}, {2, "nudge($P);", kCareless},
      {8, "renumber($S);", kCareless}, {15, "reset(2 * lane + $i % 2);", kCareless | kWrittenPairs},
      {15, "$O = compose($o, $o);", kOwnDifferentials}, {10, "$Q = mixed($q, $f);", kOwnDifferentials},
  };
}

std::vector<Sort> allSorts() {
  return {
      {';', "", "", 0, kAlways, {}, statements()},
      {'f', "float", "0.5", 12, kAlways, {}, floats()},
      {'k', "", "0.5", 0, kAlways, {}, {{6, "sin($f)"}, {2, "cos($f)"}, {2, "squash($f)"}}},
      {'i', "int", "1", 2, kAlways, {},
       {{6, "($i + $i)"}, {2, "(3 * $i)"}, {1, "($i / 2)"}, {1, "($i ^ $i)"}, {1, "($b ? $i : $i)"}, {2, "int(2.5 + 2 * $k)"},
        {6, "int(uint8_t($i + 253))", kNarrowIndices}, {3, "int(uint16_t($i - 2))", kNarrowIndices}}},
      {'b', "bool", "true", 1, kAlways, {},
       {{8, "($f < $f)"}, {6, "($f > $c)"}, {4, "($i % 2 == 0)"}, {3, "($i < $i)"}, {2, "($b && $b)"}, {2, "($b || $b)"},
        {1, "!$b"}, {4, "WaveActiveAnyTrue($b)", kWaves}}},
      {'p', "float2", "float2(0.5)", 4, kAlways, {{".x", 'f'}, {".y", 'f'}, {"[$i]", 'f', 2}},
       {{6, "float2($f, $f)"}, {4, "($p * $f)"}, {3, "($p + $p)"}, {3, "($p * $p)"}, {2, "mul($m, $p)"}, {1, "($b ? $p : $p)"},
        {1, "max($p, $p)"}, {10, "weightPair($i % 8)", kAddingRules}, {10, "pairs[$i % 8]", kDiffBuffers},
        {5, "(0.25 * WaveActiveSum($p))", kWaves}}},
      {'v', "float3", "float3(0.5)", 3, kAlways, {{".x", 'f'}, {".z", 'f'}, {"[$i]", 'f', 3}, {".xy", 'p'}, {".zx", 'p'}},
       {{4, "float3($f, $f, $f)"}, {3, "float3($p, $f)"}, {3, "($v * $f)"}, {2, "($v - $v)"}, {2, "cross($v, $v)"},
        {1, "normalize(float3($p, 0.5))"}}},
      {'m', "float2x2", "float2x2(0.5)", 1, kAlways, {{"[$i]", 'p', 2}, {"._m01", 'f'}},
       {{4, "float2x2($p, $p)"}, {1, "transpose($m)"}, {1, "mul($m, $m)"}, {1, "($m * $f)"}}},
      {'a', "float[4]", "{}", 6, kAlways, {{"[$i]", 'f', 4}}, {{1, "{ $f, $f, $f, $c }"}, {2, "dense<4, 4>($a, $i % 3)", kAddingRules}}},
      {'w', "float3[3]", "{}", 1, kAlways, {{"[$i]", 'v', 3}}, {{1, "{ $v, $v, $v }"}}},
      {'l', "float[20]", "{}", 10, kLargeArrays, {{"[$i]", 'f', 20}},
       {{3, "ramp<20>($f)"}, {1, "{}"}, {3, "dense<4, 20>($a, $u)", kAddingRules}}},
      {'h', "float[90]", "{}", 8, kLargeArrays, {{"[$i]", 'f', 90}}, {{3, "ramp<90>($f)"}, {1, "{}"}}},
      {'s', "Particle", "{}", 3, kAlways, {{".at", 'p'}, {".mass", 'f'}, {".past[$i]", 'f', 3}, {".id", 'i'}},
       {{1, "{ $p, $f, { $f, $c, $f }, $i % 9 }"}, {2, "particles[$i % 8]", kDiffBuffers}}},
      {'r', "Particle[2]", "{}", 1, kAlways, {{"[$i]", 's', 2}}, {{1, "{ $s, $s }"}}},
      {'o', "Rotation", "rotation(0.5)", 8, kOwnDifferentials, {},
       {{4, "rotation($f)"}, {3, "compose($o, $o)"}, {1, "either($b, $o, $o)"}}},
      {'q', "Gauge", "gauge(0.5)", 6, kOwnDifferentials, {}, {{4, "gauge($f)"}, {3, "mixed($q, $f)"}, {1, "either($b, $q, $q)"}}},
  };
}

constexpr auto kPrelude = std::to_array<Helper>({
    {"DiffBuffer", "import ombre;"},
    {"RWDiffBuffer", "import ombre;"},
    {"table", "StructuredBuffer<float> table;"},
    {"weights", "StructuredBuffer<float> weights;\nRWStructuredBuffer<Atomic<float>> gradients;"},
    {"scalars", "DiffBuffer<float> scalars;"},
    {"pairs", "DiffBuffer<float2> pairs;"},
    {"outputs", "RWDiffBuffer<float> outputs;"},
    {"counters", "RWStructuredBuffer<Atomic<int>> counters;"},
    {"trace", "RWStructuredBuffer<float> trace;"},
    {"tile", "groupshared float tile[16];"},
    {"Particle", "struct Particle : IDifferentiable { float2 at; float mass; float past[3]; int id; }"},
    {"particles", "DiffBuffer<Particle> particles;"},
    {"squash", "[Differentiable] float squash(float x) { return x / (1 + x * x); }"},
    {"opaque", "float opaque(float x) { return sin(2 * x); }"},
    {"scaled", "[Differentiable] float scaled(float x, no_diff float by) { return x * by; }"},
    {"exchange", "[Differentiable] void exchange(inout float a, inout float b) { float c = a; a = b; b = c; }"},
    {"ramp", R"([Differentiable] float[N] ramp<let N : int>(float x)
{
float[N] y;
[MaxIters(N)] for (int i = 0; i < N; i++) y[i] = sin(x + i);
return y;
})"},
    {"softSign", R"([Differentiable] [ForwardDerivative(softSignForward)] float softSign(float x) { return x * rsqrt(1 + x * x); }
[Differentiable] DifferentialPair<float> softSignForward(DifferentialPair<float> x)
{
float r = rsqrt(1 + x.p * x.p);
return diffPair(x.p * r, x.d * r * r * r);
})"},
    {"hypotenuse", R"([Differentiable] [BackwardDerivative(hypotenuseBackward)] float hypotenuse(float a, float b) { return sqrt(1 + a * a + b * b); }
[Differentiable] void hypotenuseBackward(inout DifferentialPair<float> a, inout DifferentialPair<float> b, float d)
{
float scale = d * rsqrt(1 + a.p * a.p + b.p * b.p);
a = diffPair(a.p, a.p * scale);
b = diffPair(b.p, b.p * scale);
})"},
    {"twist", R"([Differentiable] [BackwardDerivative(twistBackward)] void twist(inout float2 p, float by) { p = float2(p.y, sin(by) * p.x); }
[Differentiable] void twistBackward(inout DifferentialPair<float2> p, inout DifferentialPair<float> by)
{
float2 d = p.d;
float2 was = p.p;
p = diffPair(was, float2(sin(by.p) * d.y, d.x));
by = diffPair(by.p, cos(by.p) * was.x * d.y);
})"},
    {"weight", R"([BackwardDerivative(weightBackward)] float weight(int at) { return weights[at]; }
void weightBackward(int at, float d) { gradients[at].add(d); })"},
    {"weightPair", R"([BackwardDerivative(weightPairBackward)] float2 weightPair(int at) { return float2(weights[2 * at], weights[2 * at + 1]); }
void weightPairBackward(int at, float2 d) { gradients[2 * at].add(d.x); if (d.y != 0) gradients[2 * at + 1].add(d.y); })"},
    {"weighted", R"([Differentiable] [BackwardDerivative(weightedBackward)] float weighted(float x, int at) { return x * weights[at]; }
void weightedBackward(inout DifferentialPair<float> x, int at, float d) { gradients[at].add(d * x.p); x = diffPair(x.p, d * weights[at]); })"},
    {"dense", R"([Differentiable] float[Out] dense<let In : int, let Out : int>(float[In] x, int first)
{
float[Out] y;
[MaxIters(Out)] for (int row = 0; row < Out; row++)
{
float sum = 0;
[MaxIters(In)] for (int i = 0; i < In; i++) sum += weight(first + row * In + i) * x[i];
y[row] = 0.3 * max(sum, 0.1 * sum);
}
return y;
})"},
    {"filtered", R"([Differentiable] float filtered(float x, int taps)
{
float sum = 0;
for (int i = 0; i < taps; i++) sum += sin(x * scalars[i]);
return 0.1 * sum;
})"},
    {"settled", R"([Differentiable] float settled(float x, float pull, int steps)
{
while (steps-- > 0) x += 0.05 * (sin(pull) - sin(x));
return x;
})"},
    {"partner", R"([Differentiable] float partner(float x, uint mask, int lane, int threads)
{
let other = WaveReadLaneAt(x, WaveGetLaneIndex() ^ mask);
return (lane ^ mask) < threads ? other : 0.5;
})"},
    {"ring", R"([Differentiable] float ring(float x, int count)
{
float slots[256] = {};
[MaxIters(9)] for (int i = 0; i < 64 * count; i += 64) slots[uint8_t(i)] = sin(x + i);
return slots[0] + slots[64];
})"},
    {"sums", "RWDiffBuffer<float> sums;"},
    {"pairSums", "RWDiffBuffer<float2> pairSums;"},
    {"reset", "void reset(int at) { outputs[at] = 0.25; }"},
    {"nudge", "void nudge(inout float2 p) { if (p.y > 0) p.x = sin(p.x + p.y); }"},
    {"nudgeConstant", "[Differentiable] void nudgeConstant(no_diff inout float2 p) { nudge(p); }"},
    {"renumber", "void renumber(inout Particle p) { p.id = (p.id + 1) % 9; }"},
    {"unmarked", "float unmarked(float x) { return sin(x); }"},
    {"stated", "float stated(no_diff float x) { return cos(x); }"},
    {"unmarkedScalar", "float unmarkedScalar(int at) { return scalars[at]; }"},
    {"unmarkedWeight", "float unmarkedWeight(int at) { return weight(at); }"},
    {"Box", "struct Box { float value; }"},
    {"boxed", "[Differentiable] float boxed(float x) { Box box = { x }; return box.value; }"},
    {"same", "[Differentiable] T same<T>(T x) { return x; }"},
    {"remembered", "static float remembered = 0.5;"},
    {"remember", "void remember(float x) { remembered = sin(x); }"},
    {"notes", "RWStructuredBuffer<float> notes;"},
    {"note", "void note(int at, float x) { notes[at] = sin(x); }"},
    {"either", "[Differentiable] T either<T : IDifferentiable>(bool first, T a, T b) { if (first) return a; return b; }"},
    {"Rotation", R"(struct Turn : IDifferentiable { float angle; }
struct Rotation : IDifferentiable
{
typealias Differential = Turn;
no_diff float2 unit;
})"},
    {"rotation", R"([ForwardDerivative(rotationForward)] [BackwardDerivative(rotationBackward)] Rotation rotation(float a) { return { float2(cos(a), sin(a)) }; }
DifferentialPair<Rotation> rotationForward(DifferentialPair<float> a) { return diffPair(rotation(a.p), Turn(a.d)); }
void rotationBackward(inout DifferentialPair<float> a, Turn d) { a = diffPair(a.p, d.angle); })"},
    {"compose", R"([ForwardDerivative(composeForward)] Rotation compose(Rotation a, Rotation b) { return { a.unit.x * b.unit + a.unit.y * float2(-b.unit.y, b.unit.x) }; }
DifferentialPair<Rotation> composeForward(DifferentialPair<Rotation> a, DifferentialPair<Rotation> b) { return diffPair(compose(a.p, b.p), Turn(a.d.angle + b.d.angle)); })"},
    {"sine", R"([ForwardDerivative(sineForward)] [BackwardDerivative(sineBackward)] float sine(Rotation r) { return r.unit.y; }
DifferentialPair<float> sineForward(DifferentialPair<Rotation> r) { return diffPair(r.p.unit.y, r.d.angle * r.p.unit.x); }
void sineBackward(inout DifferentialPair<Rotation> r, float d) { r = diffPair(r.p, Turn(d * r.p.unit.x)); })"},
    {"Gauge", R"(struct Bits : IDifferentiable
{
typealias Differential = Bits;
uint inverted;
static Bits of(float x) { return { ~asuint(x) }; }
float get() { return asfloat(~inverted); }
[TreatAsDifferentiable] static Bits dzero() { return of(0); }
[TreatAsDifferentiable] static Bits dadd(Bits a, Bits b) { return of(a.get() + b.get()); }
}
struct Gauge : IDifferentiable
{
typealias Differential = Bits;
no_diff float reading;
[TreatAsDifferentiable] static Bits dzero() { return Bits.dzero(); }
[TreatAsDifferentiable] static Bits dadd(Bits a, Bits b) { return Bits.dadd(a, b); }
})"},
    {"gauge", R"([ForwardDerivative(gaugeForward)] [BackwardDerivative(gaugeBackward)] Gauge gauge(float x) { return { x }; }
DifferentialPair<Gauge> gaugeForward(DifferentialPair<float> x) { return diffPair(gauge(x.p), Bits.of(x.d)); }
void gaugeBackward(inout DifferentialPair<float> x, Bits d) { x = diffPair(x.p, d.get()); })"},
    {"level", R"([ForwardDerivative(levelForward)] [BackwardDerivative(levelBackward)] float level(Gauge g) { return g.reading; }
DifferentialPair<float> levelForward(DifferentialPair<Gauge> g) { return diffPair(g.p.reading, g.d.get()); }
void levelBackward(inout DifferentialPair<Gauge> g, float d) { g = diffPair(g.p, Bits.of(d)); })"},
    {"mixed", "[Differentiable] Gauge mixed(Gauge g, float x) { return gauge(sin(level(g) * x) + 0.5 * level(g)); }"},
    {"share", R"([Differentiable] void share(int lane, float x)
{
GroupMemoryBarrierWithGroupSync();
tile[lane] = x;
GroupMemoryBarrierWithGroupSync();
})"},
    {"shareIf", R"([Differentiable] void shareIf(bool wanted, int lane, float x)
{
GroupMemoryBarrierWithGroupSync();
if (wanted) tile[lane] = tile[lane] * x + 0.25;
GroupMemoryBarrierWithGroupSync();
})"},
});
// clang-format on

}  // namespace

std::span<const Sort> sorts() {
  static const std::vector<Sort> all = allSorts();
  return all;
}

const Sort& sortOf(char letter) { return *std::ranges::find(sorts(), letter, &Sort::letter); }

std::span<const Helper> prelude() { return kPrelude; }

}  // namespace ombre::generate
