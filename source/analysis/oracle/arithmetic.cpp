#include "analysis/oracle/arithmetic.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/oracle/trouble.h"

namespace ombre::oracle {
namespace {

using ir::Op;
using Operands = std::array<ir::Scalar, 3>;

bool isPiecewise(Op op, ir::TypeId result) {
  if (op == Op::Bitcast) return false;
  return !ir::isFloat(result) || op == Op::Rem || op == Op::Atan2 || op == Op::Abs ||
         ir::has(op, ir::kExtreme | ir::kRounds);
}

/// Which of its smooth pieces a piecewise operation is on.
double pieceOf(Op op, const Operands& operands, ir::Scalar result) {
  const double a = operands[0].asFloat();
  const double b = operands[1].asFloat();
  if (ir::isExtreme(op)) return a < b ? 1 : 0;
  switch (op) {
    case Op::Abs: return a < 0 ? 1 : 0;
    case Op::Rem: return std::trunc(a / b);
    case Op::Atan2: return result.asFloat() < -3 ? 1 : 0;  // Just below the cut.
    default: return ir::isFloat(result.type) ? result.asFloat() : static_cast<double>(result.bits);
  }
}

/// Where both sides of a `min` or `max` move together, it does not matter which is taken.
bool isHarmlessTie(Op op, const Operands& operands) {
  const double a = operands[0].asFloat();
  return ir::isExtreme(op) && std::abs(a - operands[1].asFloat()) <= 1e-14 * std::abs(a);
}

/// Vulkan lets a sine be off by 2^-11, or 2^-7 in a half. A check allows several times the noise that it sees, so a
/// quarter of that is enough, and leaves a rule that is 1% off in plain view.
double sineError(ir::TypeId type) { return type == ir::kF16 ? 0x1p-9 : 0x1p-13; }

/// An error that does not shrink with the result.
double absoluteError(Op op, ir::TypeId type, double result) {
  if (!ir::has(op, ir::kTranscendental) || op == Op::Pow || op == Op::Exp || op == Op::Exp2) return 0;
  if (type != ir::kF64 && (op == Op::Sin || op == Op::Cos)) return sineError(type);
  if (type != ir::kF64 && op == Op::Tan) return sineError(type) * (1 + result * result);
  const bool isAngle = op == Op::Asin || op == Op::Acos || op == Op::Atan || op == Op::Atan2;
  return (isAngle ? 4096 : 16) * unitRoundoff(std::max(type, ir::kF32)) + 2 * unitRoundoff(type);
}

double relativeError(Op op) {
  if (op == Op::Div || op == Op::Sqrt || op == Op::Rsqrt) return 4;
  return ir::has(op, ir::kTranscendental) ? 32 : 0;
}

/// Whether the worlds are too far apart to show the slope of this result, as they come to be in a chaotic function.
bool outrunsCurve(Op op, const Cell& result, const Cell& operand, size_t direction) {
  constexpr double kWorstDoubt = 1e-2;
  constexpr double kRoundingResidue = 1e-6;
  // A step of nearly whole periods would look like a small one.
  if ((op == Op::Sin || op == Op::Cos || op == Op::Tan) && std::abs(slope(operand, direction).value) > 1) return true;
  const Slope found = slope(result, direction);
  return found.doubt > kWorstDoubt * (std::abs(result.value.asFloat()) + std::abs(found.value)) + kRoundingResidue;
}

[[noreturn]] void undefined(Op op) {
  throw Halt(Trouble::Kind::Domain, fmt::format("`{}` is undefined for its operands", ir::info(op).text));
}

}  // namespace

double unitRoundoff(ir::TypeId type) {
  if (type == ir::kF64) return 0x1p-53;
  return type == ir::kF16 ? 0x1p-11 : 0x1p-24;
}

Arithmetic::Arithmetic(std::optional<uint32_t> noiseSeed, size_t worlds) : directions_(worlds / kStencil.size()) {
  if (!noiseSeed) return;
  std::seed_seq seed{*noiseSeed};
  noise_.emplace(seed);
  bias_ = draw();
}

Cell Arithmetic::apply(Op op, ir::TypeId result, std::span<const Cell* const> operands) {
  Operands scalars;
  size_t worlds = 1;
  for (size_t i = 0; i < operands.size(); ++i) {
    scalars[i] = operands[i]->value;
    if (scalars[i].type == ir::kVoid) throw Halt(Trouble::Kind::Unsupported, "it depends on the stride of a buffer");
    worlds = std::max(worlds, operands[i]->worlds());
  }
  const auto value = ir::evaluate(op, result, {scalars.data(), operands.size()}, ir::Rounding::Float64);
  if (!value) undefined(op);
  Cell made{*value};
  if (made.isUnset() || (op == Op::Pow && scalars[0].asFloat() < 0)) made = Cell::ofFloat(result, NAN);
  if (ir::isFloat(scalars[0].type) && isPiecewise(op, result)) {
    if (op != Op::IsNan && (std::isnan(scalars[0].asFloat()) || std::isnan(scalars[1].asFloat()))) undefined(op);
    decisions_ = (decisions_ ^ std::hash<double>()(pieceOf(op, scalars, *value))) * 0x100000001B3 + 1;
  }
  if (worlds > 1 && op != Op::Bitcast) {
    std::vector<double> shifts = shiftsOf(op, *value, operands, worlds);
    if (std::ranges::any_of(shifts, [](double shift) { return shift != 0; })) made.setShifts(std::move(shifts));
  }
  if (ir::isFloat(result)) {
    narrowest_ = std::min(narrowest_, result);
    for (size_t direction = 0; noise_ && made.shifts && direction < directions_; ++direction)
      if (outrunsCurve(op, made, *operands[0], direction))
        throw Halt(Trouble::Kind::Kink, "it changes too fast for finite differences");
    if (noise_) addNoise(op, made, *operands[0]);
  }
  return made;
}

std::vector<double> Arithmetic::shiftsOf(Op op, ir::Scalar result, std::span<const Cell* const> operands,
                                         size_t worlds) {
  Operands base;
  std::array<double, 3> scales{1, 1, 1};
  for (size_t i = 0; i < operands.size(); ++i) {
    base[i] = operands[i]->value;
    if (noise_) scales[i] += 2 * unitRoundoff(base[i].type) * draw();
  }
  const bool piecewise = isPiecewise(op, result.type);
  const double piece = piecewise ? pieceOf(op, base, result) : 0;
  std::vector<double> shifts(worlds);
  for (size_t world = 1; world < worlds; ++world) {
    Operands moved = base;
    bool anyMoved = false;
    for (size_t i = 0; i < operands.size(); ++i) {
      const double shift = operands[i]->shift(world);
      if (shift == 0) continue;
      moved[i].bits = std::bit_cast<uint64_t>(base[i].asFloat() + shift * scales[i]);
      anyMoved = true;
    }
    if (!anyMoved) continue;
    const auto value = ir::evaluate(op, result.type, {moved.data(), operands.size()}, ir::Rounding::Float64);
    if (!value) undefined(op);
    if (piecewise && pieceOf(op, moved, *value) != piece && !(isHarmlessTie(op, base) && isHarmlessTie(op, moved)))
      throw Halt(Trouble::Kind::Kink, fmt::format("`{}` is at a kink", ir::info(op).text));
    if (ir::isFloat(result.type) && value->bits != result.bits) shifts[world] = value->asFloat() - result.asFloat();
  }
  return shifts;
}

void Arithmetic::addNoise(Op op, Cell& result, const Cell& operand) {
  const ir::TypeId type = result.value.type;
  const double exact = result.value.asFloat();
  const double rounded = ir::Scalar::ofFloat(type, exact).asFloat();
  if (std::isinf(rounded)) {
    result = Cell::ofFloat(type, rounded);
    return;
  }
  const double unit = unitRoundoff(std::max(type, ir::kF32));
  const double absolute = absoluteError(op, type, exact);
  double error = relativeError(op) * unit * std::abs(exact);
  if (rounded != exact) error += 2 * std::max(unitRoundoff(type) * std::abs(exact), std::abs(rounded - exact));
  const double approximation = absolute == 0 ? 0 : absolute * biasedDraw();
  result.value = Cell::ofFloat(type, exact + error * draw() + approximation).value;
  if (absolute == 0 || !result.shifts) return;
  // The derivative of such a function is another of its kind, and has the same error.
  std::vector<double> shifts = *result.shifts;
  const double slopeError = absolute * biasedDraw();
  for (size_t world = 0; world < shifts.size(); ++world) shifts[world] += slopeError * operand.shift(world);
  result.setShifts(std::move(shifts));
}

}  // namespace ombre::oracle
