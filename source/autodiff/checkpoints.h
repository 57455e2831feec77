#pragma once

#include "ir/flow.h"

namespace ombre::autodiff {

/// Where a loop's state is kept at each iteration, in a fixed number of slots.
///
/// Iterations are counted in a mixed radix: a low digit, then `levels` upper ones. An iteration's slot is given by its
/// lowest digit that is not zero. So each level keeps the starts of the runs within the current run of the level above,
/// and going back past the start of a run means running the one before it again. A loop that ends within the low digit
/// runs once, and each level that it reaches costs one more run.
struct Checkpoints {
  uint32_t lowBits = 0;
  uint32_t levelBits = 0;
  uint32_t levels = 0;

  /// For a state of `words` scalars. `expected` iterations are likely and `most` possible; 0 if that is not known.
  static Checkpoints choose(uint64_t words, uint32_t expected, uint32_t most);

  uint32_t slotCount() const { return (1U << lowBits) + levels * ((1U << levelBits) - 1); }
  ir::Value slotOf(ir::FlowBuilder& b, ir::Value iteration) const;
  ir::Value startsRun(ir::FlowBuilder& b, ir::Value iteration) const;
  /// For an iteration that starts a run: where the longest run that ends just before it starts.
  ir::Value previousStart(ir::FlowBuilder& b, ir::Value iteration) const;
};

/// A loop whose whole tape has no more scalars than this keeps it all.
constexpr uint64_t kTapeBudget = 4096;

}  // namespace ombre::autodiff
