#include "middle/autodiff/rules.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/diagnostics.h"
#include "middle/autodiff/real.h"
#include "middle/autodiff/wave_rules.h"

namespace ombre::autodiff {
namespace {

using ir::Op;
using ir::Value;

/// Slang's value at the pole: 0.5 / sqrt(1e-7).
constexpr double kSqrtSlopeAtZero = 1581.1388300841897;

/// A factor that brings the larger of two numbers to one, so that their squares stay in range.
Real unitFor(Real x, Real y) { return x.of(1.0) / x.apply(Op::Abs).apply(Op::Max, y.apply(Op::Abs)); }

Real slopeOfAngle(size_t operand, Real y, Real x) {
  const Real unit = unitFor(x, y), u = x * unit, v = y * unit;
  return either(unit.is(0), unit, (operand == 0 ? u : -v) * (unit / (u * u + v * v)));
}

/// Whether the slope is zero only where the function has gone flat, as each step of a sigmoid does far out.
bool flattens(Op op) { return op == Op::Exp || op == Op::Exp2 || op == Op::Atan || op == Op::Tanh; }

/// The slope of a smooth function of `x`, whose value there is `r`.
Real slopeOf(Op op, Real x, Real r) {
  const Real one = x.of(1.0);
  switch (op) {
    case Op::Sqrt: return either(x.is(0), x.of(kSqrtSlopeAtZero), x.of(0.5) / r);
    case Op::Exp: return r;
    case Op::Exp2: return r * x.of(std::numbers::ln2);
    case Op::Log: return one / x;
    case Op::Log2: return x.of(std::numbers::log2e) / x;
    case Op::Sin: return x.apply(Op::Cos);
    case Op::Cos: return -x.apply(Op::Sin);
    case Op::Tan: return one + r * r;
    case Op::Asin: return ((one - x) * (one + x)).apply(Op::Rsqrt);
    case Op::Acos: return -slopeOf(Op::Asin, x, r);
    case Op::Atan: return one / (one + x * x);
    case Op::Sinh: return x.apply(Op::Cosh);
    case Op::Cosh: return x.apply(Op::Sinh);
    case Op::Tanh: {
      // 1 - r * r would lose every digit once r rounds to 1.
      const Real e = (either(x.test(Op::Lt, x.of(0.0)), x, -x) * x.of(2.0)).apply(Op::Exp);
      return x.of(4.0) * e / ((one + e) * (one + e));
    }
    case Op::Asinh: {
      const Real unit = unitFor(x, one), u = x * unit;
      return either(unit.is(0), unit, unit * (u * u + unit * unit).apply(Op::Rsqrt));
    }
    case Op::Acosh: return (x - one).apply(Op::Rsqrt) * (x + one).apply(Op::Rsqrt);
    case Op::Atanh: return one / ((one - x) * (one + x));
    // clang-format off
    case Op::Neg: case Op::Add: case Op::Sub: case Op::Mul: case Op::Div: case Op::Rem: case Op::Scale: case Op::Fma:
    case Op::Select: case Op::Convert: case Op::Min: case Op::Max: case Op::AtMost: case Op::AtLeast: case Op::Abs:
    case Op::Pow: case Op::Rsqrt: case Op::Atan2:  // These have their rules in `partialTimes`, and the rest have none.
    case Op::Not: case Op::And: case Op::Or: case Op::Xor: case Op::Shl: case Op::Shr: case Op::Eq: case Op::Ne:
    case Op::Lt: case Op::Le: case Op::Bitcast: case Op::Floor: case Op::Ceil: case Op::Trunc: case Op::Round:
    case Op::IsNan: case Op::IsInf: case Op::BitReverse: case Op::BitCount: case Op::FindLsb: case Op::FindMsb:
    OMBRE_IR_ALL_BUT_ARITHMETIC break;
      // clang-format on
  }
  throw InternalError("an operation has no derivative rule", x.b->origin.loc);
}

/// At a tie the two operands of min or max get half each. A NaN loses to any number.
Real shareOfExtreme(Op op, Real own, Real other, Real seed) {
  const Value beats = op == Op::Max ? other.test(Op::Le, own) : own.test(Op::Le, other);
  const Value wins = seed.b->binary(Op::Or, beats, other.is(Op::IsNan));
  return either(wins, seed * either(own.test(Op::Eq, other), seed.of(0.5), seed.of(1.0)), seed.of(0.0));
}

Real shareOfBounded(Op op, size_t operand, Real x, Real bound, Real seed) {
  const Value isWithin = op == Op::AtLeast ? bound.test(Op::Le, x) : x.test(Op::Le, bound);
  return operand == 0 ? either(isWithin, seed, seed.of(0.0)) : either(isWithin, seed.of(0.0), seed);
}

Real slopeOfPower(size_t operand, Real x, Real y, Real r) {
  if (operand == 1) return either(x.test(Op::Le, x.of(0.0)), x.of(0.0), r * x.apply(Op::Log));
  const Value isPole = x.b->binary(Op::And, x.is(0), y.test(Op::Le, y.of(1.0)));
  return either(isPole, either(y.is(1), x.of(1.0), x.of(0.0)), y * x.apply(Op::Pow, y - x.of(1.0)));
}

Real partialTimes(const Primal& primal, size_t operand, Real seed, Mode mode) {
  const Real x = seed.of(primal.operands[0]), y = seed.of(primal.operands[1]), r = seed.of(primal.result);
  const Real own = operand == 0 ? x : y, other = operand == 0 ? y : x;
  const Real zero = seed.of(0.0);
  const auto times = [&](Real amount, Real factor) {
    if (mode != Mode::ForwardForReverse) return scale(amount, factor);
    // Only these have an infinite slope where their value is finite. A plain zero would have no second derivative.
    const Op op = primal.op;
    const bool hasPole = op == Op::Pow || op == Op::Asin || op == Op::Acos || op == Op::Acosh || op == Op::Atan2;
    return hasPole ? either(amount.is(0), scale(amount, factor), scale(factor, amount)) : scale(factor, amount);
  };
  // Where the function has gone flat, the tangent may have overflowed.
  const auto unlessFlat = [&](Value isFlat) { return mode == Mode::Forward ? either(isFlat, zero, seed) : seed; };
  switch (primal.op) {
    case Op::Add:
    case Op::Convert: return seed;
    case Op::Neg: return -seed;
    case Op::Sub: return operand == 0 ? seed : -seed;
    case Op::Mul: return times(seed, other);
    case Op::Fma: return operand == 2 ? seed : times(seed, other);
    // Where x is zero so is the product, but its own derivative by x is not.
    case Op::Scale: return operand == 0 ? times(seed, y) : either(x.is(0), scale(x, seed), times(seed, x));
    case Op::Div:
      return operand == 0 ? times(seed, y.of(1.0) / y) : -times(times(unlessFlat(y.is(Op::IsInf)), y.of(1.0) / y), r);
    case Op::Rem: return operand == 0 ? seed : either(r.is(0), zero, -times(seed, ((x - r) / y).apply(Op::Round)));
    case Op::Select: return operand == 1 ? either(x.value, seed, zero) : either(x.value, zero, seed);
    case Op::Min:
    case Op::Max: return shareOfExtreme(primal.op, own, other, seed);
    case Op::AtMost:
    case Op::AtLeast: return shareOfBounded(primal.op, operand, x, y, seed);
    case Op::Abs: return either(x.is(0), zero, either(x.test(Op::Lt, zero), -seed, seed));
    case Op::Pow: return times(seed, slopeOfPower(operand, x, y, r));
    // The cube of the result is out of range long before the derivative is.
    case Op::Rsqrt: return times(times(unlessFlat(x.is(Op::IsInf)), r), r.of(-0.5) * r * r);
    case Op::Atan2: return times(seed, slopeOfAngle(operand, x, y));
    default: break;
  }
  if (ir::isWave(primal.op)) return acrossLanes(primal, seed, mode);
  const Real slope = slopeOf(primal.op, x, r);
  return times(flattens(primal.op) ? unlessFlat(slope.is(0)) : seed, slope);
}

/// Builds a rule on placeholders, and looks which of them it used.
uint8_t traceReads(Op op, size_t operand) {
  ir::Module module;
  ir::Body body;
  ir::FlowBuilder b(module, body);
  Primal primal{op};
  for (size_t i = 0; i < kMostOperands; ++i) {
    const bool isCondition = op == Op::Select && i == 0, isLane = op == Op::WaveShuffle && i == 1;
    primal.operands[i] = b.addParam(isCondition ? ir::kBool : isLane ? ir::kU32 : ir::kF32);
  }
  primal.result = b.addParam(ir::kF32);
  const Value seed = b.addParam(ir::kF32);
  b.close(std::array{applyPartial(b, primal, operand, seed, Mode::Reverse)});

  // The placeholders are numbered as the bits are.
  uint8_t reads = 0;
  const auto note = [&](ir::Values uses) {
    for (const Value use : uses)
      if (std::ranges::count(body[body.entry].params, use) != 0 && use != seed) reads |= 1 << body[use].imm;
  };
  note(body.operandPool);
  for (const ir::Block& block : body.blocks) note(block.yields);
  return reads;
}

}  // namespace

bool hasPartial(Op op, size_t operand) {
  if (op == Op::Select) return operand != 0;
  if (op == Op::Bitcast || ir::has(op, ir::kRounds)) return false;
  return ir::isArithmetic(op) || (ir::isWave(op) && operand == 0);
}

uint32_t partialReads(Op op, size_t operand) {
  thread_local std::array<std::array<std::optional<uint8_t>, kMostOperands>, std::size(ir::kOps)> known;
  std::optional<uint8_t>& reads = known.at(static_cast<size_t>(op)).at(operand);
  if (!reads) reads = traceReads(op, operand);
  return *reads;
}

Value applyPartial(ir::FlowBuilder& b, const Primal& primal, size_t operand, Value seed, Mode mode) {
  const Value product = b.isZero(seed) ? seed : partialTimes(primal, operand, {&b, seed}, mode).value;
  return b.convert(b.type(mode == Mode::Reverse ? primal.operands[operand] : primal.result), product);
}

}  // namespace ombre::autodiff
