#pragma once

#include <unordered_map>

#include "ir/module.h"

namespace ombre::opt {

/// Proves which values a lane would compute alike for any thread of its work group, in the same iteration of the loops
/// around them. An iteration is known by its number, or else by a countdown that each subgroup starts where it likes,
/// as a reverse sweep does.
class TurnInvariance {
 public:
  /// Threads that run at once read the same from memory that changes, and take the WaveMax that a reverse sweep starts
  /// from together, so they need no countdown.
  enum class Threads : uint8_t { InTurns, AtOnce };

  TurnInvariance(const ir::Module& module, const ir::Body& body, Threads threads);

  bool holds(ir::Value value) const { return (loops_[value] & kVaries) == 0; }
  /// Whether such a value depends on the iteration of a Loop around it.
  bool changesIn(ir::Value value, ir::Value loop) const { return (loops_[value] & keys_.at(loop).bit) != 0; }
  /// The parameter that a Loop's iterations are known by, if any.
  ir::Value countdownOf(ir::Value loop) const { return keys_.at(loop).countdown; }

 private:
  using Loops = uint64_t;  // A bit for each level of nesting.
  static constexpr Loops kVaries = Loops{1} << 63;
  struct Key {
    Loops bit;
    ir::Value countdown;
  };

  void visit(ir::BlockId block, Loops level);
  void visitLoop(ir::Value loop, Loops level);

  const ir::Module& module_;
  const ir::Body& body_;
  Threads threads_;
  Table<ir::Value, Loops> loops_;
  std::unordered_map<ir::Value, Key> keys_;
};

}  // namespace ombre::opt
