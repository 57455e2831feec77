#pragma once

#include "ir/flow.h"

namespace ombre::autodiff {

/// Where a loop's state is kept at each iteration, in a fixed number of slots.
///
/// Iterations are counted in a mixed radix: a low digit, then `levels` upper ones. An iteration's slot is given by its
/// lowest digit that is not zero. So each level keeps the starts of the runs within the current run of the level above,
/// and going back past the start of a run means running the one before it again. A loop that ends within the low digit
/// runs once, and each level that it reaches costs one more run. The starts of runs past the top level share one last
/// slot, and going back past those means running the loop from its beginning.
struct Checkpoints {
  uint32_t lowBits = 0;
  uint32_t levelBits = 0;
  uint32_t levels = 0;

  /// The best use of at most `slots`, for a loop that likely runs so often, or 0 if nothing says.
  static Checkpoints choose(uint64_t slots, uint32_t likely, bool isMost);

  uint32_t slotCount() const { return (1U << lowBits) + levels * ((1U << levelBits) - 1) + 1; }
  /// How many more times a loop of this count is run.
  double replaysOf(double count) const;
  ir::Value slotOf(ir::FlowBuilder& b, ir::Value iteration) const;
  ir::Value startsRun(ir::FlowBuilder& b, ir::Value iteration) const;
  /// For an iteration that starts a run: where the longest run that ends just before it starts.
  ir::Value previousStart(ir::FlowBuilder& b, ir::Value iteration) const;
};

}  // namespace ombre::autodiff
