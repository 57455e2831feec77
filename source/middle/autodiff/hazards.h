#pragma once

#include <unordered_map>

#include "middle/autodiff/activity.h"

namespace ombre::autodiff {

/// What a reverse sweep could not learn by running an instruction again.
class Hazards {
 public:
  Hazards(const Activity& activity);

  /// A write that may change what `load` saw by the time `scope` has run, or none.
  ir::Value overwriterOf(ir::Value load, ir::BlockId scope) const;
  /// The writes to a Var of the block's own or a groupshared Global, in order.
  ir::Values writesTo(ir::Value root) const;
  /// Whether the derivative's block reads the memory that this store writes.
  bool isReadBack(ir::Value store) const;

 private:
  struct Write {
    ir::Value inst;
    uint32_t time = 0;
  };

  void note(ir::Value inst, ir::Value address, bool inReverseSweep);
  uint32_t horizonOf(ir::Value load, ir::BlockId scope) const;

  const Activity& activity_;
  const ir::Module& module_;
  const ir::Body& body_;
  const ir::Dependence& dependence_;
  const ir::Nesting& nesting_;
  ir::BlockId block_;
  std::unordered_map<uint64_t, Write> lastWrites_;  // By memoryOf, but for the block's own Vars.
  std::unordered_map<ir::Value, std::vector<ir::Value>> sharedWrites_;
  Write lastThroughPointer_, lastToBuffer_;
  std::unordered_map<uint64_t, ir::Value> reads_;
  bool readsThroughPointer_ = false;
};

}  // namespace ombre::autodiff
