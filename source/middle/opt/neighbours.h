#pragma once

#include "middle/opt/lanes.h"
#include "middle/opt/terms.h"

namespace ombre::opt {

/// Lets a lane add for the lanes next to it, which spares a CPU driver their atomics. Only lanes that are there are
/// read, so the subgroup need not be whole, but it must not part while this is in use.
class Neighbours {
 public:
  enum class Side : uint8_t { Below, Above };

  Neighbours(ir::FlowBuilder& builder, Lanes& lanes);

  /// A bit for each other lane that has the same bases, among the eight around this one. All must be present.
  ir::Value peersOf(const Batch& batch);
  /// The first of each set of peers gets their sums, and only it stays present.
  Batch sumAmong(ir::Value peers, Batch batch);

  /// Whether `from` in the lane on one side is the address that `to` is in this lane.
  ir::Value takes(const Path& from, Side side, const Path& to);
  /// Whether the lane on the other side takes in that way from this one.
  ir::Value gives(const Path& from, Side side, const Path& to);
  /// What the lane on that side has, if it is taken, and else zero.
  ir::Value taken(ir::Value value, Side side, ir::Value isTaken);

 private:
  ir::Value holds(ir::Value mask);
  ir::Value isLinked(Side side);
  ir::Value laneAt(ir::Value isThere, int32_t distance);
  ir::Value isThere(const Path& theirs, Side side, const Path& mine);

  ir::FlowBuilder& b_;
  Lanes& lanes_;
  ir::Value there_;
  ir::Value pairs_;  // A bit for each lane that is there, as is the one above it.
};

}  // namespace ombre::opt
