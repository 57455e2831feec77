#pragma once

#include <optional>
#include <random>
#include <span>

#include "analysis/oracle/cell.h"

namespace ombre::oracle {

/// Half the gap between 1 and the next float of a type.
double unitRoundoff(ir::TypeId type);

/// The arithmetic operations in float64, in every world at once. Throws Halt at a kink or outside the domain.
class Arithmetic {
 public:
  /// With a seed, each result is moved at random by about as much as a device's own rounding might move it.
  /// Such a run asks whether the differences can be trusted, so it also halts where they outrun a curve.
  Arithmetic(std::optional<uint32_t> noiseSeed, size_t worlds);

  Cell apply(ir::Op op, ir::TypeId result, std::span<const Cell* const> operands);
  Cell apply(ir::Op op, const Cell& a, const Cell& b) { return apply(op, a.value.type, std::array{&a, &b}); }

  /// A hash of all that floats have decided: comparisons, and the pieces of operations such as `min` and `floor`.
  uint64_t decisions() const { return decisions_; }
  ir::TypeId narrowestFloat() const { return narrowest_; }

 private:
  std::vector<double> shiftsOf(ir::Op op, ir::Scalar result, std::span<const Cell* const> operands, size_t worlds);
  void addNoise(ir::Op op, Cell& result, const Cell& operand);
  double draw() { return std::uniform_real_distribution(-1.0, 1.0)(*noise_); }
  /// An approximation errs to the same side for nearby arguments, so its errors do not cancel in a sum.
  double biasedDraw() { return (draw() + bias_) / 2; }

  std::optional<std::minstd_rand> noise_;
  double bias_ = 0;
  size_t directions_;
  uint64_t decisions_ = 0;
  ir::TypeId narrowest_ = ir::kF64;
};

}  // namespace ombre::oracle
