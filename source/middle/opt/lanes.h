#pragma once

#include "ir/flow.h"
#include "middle/opt/target.h"

namespace ombre::opt {

/// Builds what the lanes of a subgroup ask of each other. A driver knows their count, so it compiles only one side of a
/// test of that.
///
/// Vulkan does not promise that lanes come together again after a branch has parted them. So whoever shuffles first
/// takes a ballot of who is there, and then takes no branch that they could disagree on until the last shuffle.
class Lanes {
 public:
  using Mask = std::array<ir::Value, 2>;

  static constexpr uint32_t kMost = 64;  // That a Mask holds.

  Lanes(ir::FlowBuilder& builder, const Target& target);

  ir::Value index() const { return index_; }
  ir::Value count() const { return count_; }
  uint32_t fewestOnGpu() const { return fewestOnGpu_; }
  ir::Value areAtLeast(uint32_t count);
  ir::Value areOnCpu();
  /// A stricter test, for what only works around a CPU driver.
  ir::Value areNarrow();
  /// Whether the subgroup is a GPU's, and whole.
  ir::Value areAllOnGpu();
  /// Whether this lane is the higher of the two that are `reach` apart.
  ir::Value isUpper(uint32_t reach);
  /// The value in the other of those two.
  ir::Value partner(ir::Value value, uint32_t reach);
  ir::Value read(ir::Value value, ir::Value lane);
  /// Of the lanes that are there.
  ir::Value readFirst(ir::Value value);
  ir::Value sum(ir::Value value);
  ir::Value any(ir::Value condition);

  Mask ballot(ir::Value condition);
  /// This lane's bit of a Mask's first word, or zero if it has none.
  ir::Value ownBit();
  ir::Value firstOf(Mask mask);
  ir::Value countOf(Mask mask);
  /// How many of the lanes are below this one.
  ir::Value rankIn(Mask mask);
  /// Shuffles need their partners. A subgroup that is too wide for a Mask is never whole.
  ir::Value isWhole(Mask mask);

 private:
  /// Takes a value through a subgroup operation in words, which needs no `shaderSubgroupExtendedTypes`.
  ir::Value inWords(ir::Value value, Callback<ir::Value(ir::Value)> operation);

  ir::FlowBuilder& b_;
  ir::Value index_, count_;
  uint32_t fewestOnGpu_;
  bool mayBeCpu_;
};

}  // namespace ombre::opt
