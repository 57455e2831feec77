// The elementary functions in double precision: each reduces its argument until a short Taylor series is exact.

#include <cmath>
#include <limits>
#include <numbers>

#include "back/spirv/real.h"

namespace ombre::spirv {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr double kLn2 = std::numbers::ln2;
constexpr double kPi = std::numbers::pi;

constexpr double kExponentUnit = 1 << 20;  // In the high word.

/// x times two to a whole power, in two steps so that neither factor overflows.
Real scaled(Real x, Real power) {
  const auto twoTo = [&](Real whole) {
    Code& code = x.code();
    const Real high = ((whole + 1023) * kExponentUnit).to(ir::kI32).to(ir::kU32);
    const Word halves =
        code.op(spv::OpCompositeConstruct, code.types().vector(ir::kU32, 2), {high.lift(0).id(), high.id()});
    return Real(code, code.glsl(GLSLstd450PackDouble2x32, ir::kF64, {halves}));
  };
  const Real half = (power * 0.5).apply(ir::Op::Floor);
  const Real partly = x * twoTo(half);
  return partly * twoTo(power - half);
}

/// The sum of x^n / divisor(n) for n below `terms`.
Real series(Real x, int terms, auto divisor) {
  Real sum = x.lift(1 / divisor(terms - 1));
  for (int n = terms - 2; n >= 0; --n) sum = sum * x + 1 / divisor(n);
  return sum;
}

double factorial(int n) { return n <= 1 ? 1 : n * factorial(n - 1); }

/// x (1 + q/3 + q^2/5 + ...): atanh(x) for q = x^2, and atan(x) for q = -x^2.
Real oddSeries(Real x, Real q) {
  return x * series(q, 12, [](int n) { return 2.0 * n + 1; });
}

/// exp(x) - 1, for |x| up to ln(2) / 2.
Real smallExpm1(Real x) {
  return x * series(x, 13, [](int n) { return factorial(n + 1); });
}

Real exponential(Real x) {
  constexpr double kLn2High = 0x1.62e42feep-1;  // Short enough that its multiples are exact.
  constexpr double kLn2Low = 0x1.a39ef35793c76p-33;
  const Real within = x.clamp(-750, 710);
  const Real power = (within * std::numbers::log2e).round();
  const Real rest = within - power * kLn2High;
  return scaled(smallExpm1(rest - power * kLn2Low) + 1, power);
}

Real binaryExponential(Real x) {
  const Real within = x.clamp(-1080, 1025);
  const Real power = within.round();
  return scaled(smallExpm1((within - power) * kLn2) + 1, power);
}

Real exponentialMinusOne(Real x) {
  const Real large = exponential(x) - 1;
  const Real small = smallExpm1(x);
  return large.unless(x.abs() < kLn2 / 2, small);
}

/// The logarithm to the base whose natural logarithm is `unit`.
Real logarithm(Real x, double unit = 1) {
  constexpr double kHighWordOfRootHalf = 0x3FE6A09E;
  const Real isTiny = x < 0x1p-1000;
  const Real normal = x.unless(isTiny, x * 0x1p100);
  const Real power = ((normal.highWord().to(ir::kF64) - kHighWordOfRootHalf) / kExponentUnit).apply(ir::Op::Floor);
  const Real nearOne = scaled(normal, -power);
  const Real above = nearOne - 1;
  const Real s = above / (nearOne + 1);
  const Real whole = power.unless(isTiny, power - 100) * (kLn2 / unit);
  Real result = whole + oddSeries(s, s * s) * (2 / unit);
  result = result.unless(x.equals(0), -kInfinity);
  result = result.unless(x.equals(kInfinity), x);
  return result.unless(x < 0, kNan);
}

/// log(1 + x). The ratio undoes the rounding of the sum.
Real logarithmOfOnePlus(Real x) {
  const Real sum = x + 1;
  const Real ratio = x / (sum - 1);
  Real result = logarithm(sum) * ratio;
  result = result.unless(sum.equals(1), x);
  return result.unless(sum.equals(kInfinity), x);
}

/// As C's pow: a negative base needs a whole exponent.
Real raised(Real x, Real y) {
  const Real size = binaryExponential(y * logarithm(x.abs(), kLn2));
  const Real parity = y.modulo(2);
  Real ofNegative = size.negatedIf(parity.equals(1));
  ofNegative = x.lift(kNan).unless(y.round().equals(y), ofNegative);
  Real result = size.unless(x < 0, ofNegative);
  result = result.unless(y.equals(0), 1);
  return result.unless(x.equals(1), 1);
}

/// sin(x + quarters * pi / 2). The reduction is exact for |x| up to 1.6e6.
Real sine(Real x, int quarters) {
  const Real turns = (x * (2 / kPi)).round();
  Real rest = x;
  for (const double part : {0x1.921fb544p+0, 0x1.0b4611a6p-34, 0x1.3198a2e037073p-69}) rest = rest - turns * part;
  rest = rest.unless(x.lift(1) < rest.abs(), 0);  // Where no digit is left, the result still stays in range.
  const Real q = -(rest * rest);
  const Real sin = rest * series(q, 9, [](int n) { return factorial(2 * n + 1); });
  const Real cos = series(q, 10, [](int n) { return factorial(2 * n); });
  const Real quadrant = (turns + quarters).modulo(4);
  const Real size = sin.unless(quadrant.modulo(2).equals(1), cos);
  return size.negatedIf(x.lift(1.5) < quadrant);
}

Real angle(Real y, Real x) {
  const Real rise = y.abs();
  const Real run = x.abs();
  const Real isSteep = run < rise;
  const Real lesser = rise.unless(isSteep, run);
  Real t = lesser / run.unless(isSteep, rise);
  t = t.unless(rise.equals(run), 1);
  t = t.unless(lesser.equals(0), 0);
  for (int halvings = 0; halvings < 2; ++halvings) t = t / ((t * t + 1).sqrt() + 1);
  Real result = oddSeries(t, -(t * t)) * 4;
  result = result.unless(isSteep, -result + kPi / 2);
  const Real mirrored = -result + kPi;
  result = result.unless(x.highWord() < 0, mirrored);
  return result.negatedIf(y.highWord() < 0);
}

Real otherLeg(Real x) {
  const Real below = -x + 1;
  return (below * (x + 1)).sqrt();
}

/// The odd hyperbolic functions, of a number that is not negative.
Real hyperbolic(ir::Op op, Real x) {
  if (op == ir::Op::Sinh) {
    const Real e = exponentialMinusOne(x);
    return ((e + 1).inverse() + 1) * 0.5 * e;
  }
  if (op == ir::Op::Tanh) {
    const Real e = exponentialMinusOne(x.clamp(0, 20) * 2);
    return e / (e + 2);
  }
  if (op == ir::Op::Atanh) return logarithmOfOnePlus(x / (-x + 1) * 2) * 0.5;
  const Real inverse = x.inverse();
  return logarithmOfOnePlus(x + x / (inverse + (inverse * inverse + 1).sqrt()));
}

Real elementary(ir::Op op, Real x, Real y) {
  switch (op) {
    case ir::Op::Round: return x.round();
    case ir::Op::Pow: return raised(x, y);
    case ir::Op::Exp: return exponential(x);
    case ir::Op::Exp2: return binaryExponential(x);
    case ir::Op::Log: return logarithm(x);
    case ir::Op::Log2: return logarithm(x, kLn2);
    case ir::Op::Sin: return sine(x, 0);
    case ir::Op::Cos: return sine(x, 1);
    case ir::Op::Tan: {
      const Real sin = sine(x, 0);
      return sin / sine(x, 1);
    }
    case ir::Op::Asin: return angle(x, otherLeg(x));
    case ir::Op::Acos: return angle(otherLeg(x), x);
    case ir::Op::Atan: return angle(x, x.lift(1));
    case ir::Op::Atan2: return angle(x, y);
    case ir::Op::Cosh: {
      const Real e = exponential(x.abs());
      return (e + e.inverse()) * 0.5;
    }
    case ir::Op::Acosh: {
      const Real above = x - 1;
      const Real root = above.sqrt();
      return logarithmOfOnePlus(above + root * (x + 1).sqrt());
    }
    default: {
      const Real size = hyperbolic(op, x.abs());
      return size.negatedIf(x < 0);
    }
  }
}

}  // namespace

Word doubleFunction(Code& code, ir::Op op, Word x, Word y) { return elementary(op, {code, x}, {code, y}).id(); }

}  // namespace ombre::spirv
