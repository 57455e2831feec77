#pragma once

#include <array>
#include <cmath>
#include <memory>
#include <vector>

#include "ir/scalar.h"

// Finite differences run a program at several nearby inputs. The interpreter runs them all at once, as parallel
// worlds: world 0 is the sample itself and decides every branch, and each float records how far it is shifted in the
// others. That lets `no_diff` hold a value still, and shows a kink as a world that would have decided otherwise.

namespace ombre::oracle {

/// The NaN in a float that has never been assigned. Arithmetic makes a plain one of it.
constexpr uint64_t kUnsetBits = 0x7FF8'0000'0000'0001;

/// One scalar, pointer or resource handle.
struct Cell {
  ir::Scalar value;
  /// Null if the value is the same in all worlds. A derivative within a derivative multiplies the worlds; a cell from
  /// outside it has fewer shifts, which then repeat.
  std::shared_ptr<const std::vector<double>> shifts;

  static Cell ofFloat(ir::TypeId type, double value) { return {{type, std::bit_cast<uint64_t>(value)}}; }
  /// A number that only a device's layout decides. It may be copied, but not computed with.
  static Cell unknown() { return {{ir::kVoid, UINT32_MAX}}; }

  bool isUnset() const { return ir::isFloat(value.type) && value.bits == kUnsetBits; }
  size_t worlds() const { return shifts ? shifts->size() : 1; }
  double shift(size_t world) const { return shifts ? (*shifts)[world % shifts->size()] : 0; }
  double in(size_t world) const { return value.asFloat() + shift(world); }
  void setShifts(std::vector<double> all) { shifts = std::make_shared<const std::vector<double>>(std::move(all)); }
};

using Cells = std::vector<Cell>;

/// Each direction of differentiation takes four worlds, at these multiples of its step.
constexpr std::array<double, 4> kStencil{1, -1, 2, -2};

constexpr size_t worldOf(size_t direction, size_t point) { return 1 + direction * kStencil.size() + point; }
constexpr size_t worldCount(size_t directions) { return worldOf(directions, 0); }

/// A central difference of the fourth order, per step.
struct Slope {
  double value = 0;
  double doubt = 0;  // How far the second-order difference is from it.
};

/// `stride` and `outer` pick one of the worlds outside the innermost derivative.
inline Slope slope(const Cell& cell, size_t direction, size_t stride = 1, size_t outer = 0) {
  const auto at = [&](size_t point) { return cell.shift(outer + stride * worldOf(direction, point)); };
  const double near = (at(0) - at(1)) / 2;
  const double far = (at(2) - at(3)) / 4;
  return {near + (near - far) / 3, std::abs(near - far) / 3};
}

}  // namespace ombre::oracle
