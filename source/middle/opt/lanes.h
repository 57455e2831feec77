#pragma once

#include "ir/flow.h"
#include "middle/opt/target.h"

namespace ombre::opt {

/// Builds what the lanes of a subgroup ask of each other. A driver knows their count, so it compiles only one side of a
/// test of that.
class Lanes {
 public:
  using Mask = std::array<ir::Value, 2>;

  static constexpr uint32_t kMost = 64;  // That a Mask holds.

  Lanes(ir::FlowBuilder& builder, const Target& target);

  ir::Value index() const { return index_; }
  ir::Value count() const { return count_; }
  uint32_t fewestOnGpu() const { return fewestOnGpu_; }
  ir::Value areAtLeast(uint32_t count);
  /// Whether the subgroup is a GPU's, and whole.
  ir::Value areAllOnGpu();
  /// Whether this lane is the higher of the two that are `reach` apart.
  ir::Value isUpper(uint32_t reach);
  /// The value in the other of those two.
  ir::Value partner(ir::Value value, uint32_t reach);
  ir::Value read(ir::Value value, ir::Value lane);

  Mask ballot(ir::Value condition);
  ir::Value firstOf(Mask mask);
  ir::Value countOf(Mask mask);
  /// Shuffles need their partners. A subgroup that is too wide for a Mask is never whole.
  ir::Value isWhole(Mask mask);

 private:
  ir::FlowBuilder& b_;
  ir::Value index_, count_;
  uint32_t fewestOnGpu_;
};

}  // namespace ombre::opt
