#pragma once

#include "middle/autodiff/autodiff.h"
#include "middle/autodiff/checkpoints.h"
#include "middle/autodiff/must_store.h"

// How a reverse sweep gets at the values of the forward one.
//
// A block is swept by running it again, without its effects, and then pulling back its instructions in reverse. The
// blocks within it are swept in turn, so most values are rematerialised, and the rest are Kept.
//
// Planning has three stages, and each only reads what the ones before it found:
//   must_store          what cannot be computed again
//   plan                what each sweep needs, from the innermost block outward, and how each Loop is swept
//   store_or_recompute  asked by `plan` about each block: what is cheaper to store than to compute again

namespace ombre::autodiff {

/// To store a scalar on a tape and load it again, in additions.
constexpr int64_t kTapeCost = 32;

/// How a Loop is swept.
enum class Order : uint8_t {
  Forward,       // Its iterations are independent, so it just runs again.
  Taped,         // Backward, with a slot for each iteration.
  Checkpointed,  // Backward, in fixed memory for any count.
};

/// Its SavedMemory is what the sweep needs of MustStore's.
struct LoopPlan : SavedMemory {
  Order order = Order::Forward;
  Bound bound;
  Checkpoints checkpoints;
  std::vector<size_t> state;  // The parameters on the tape.
  bool inStep = false;        // Lanes go back through the same iteration together.

  uint32_t slotCount() const { return order == Order::Checkpointed ? checkpoints.slotCount() : bound.most; }
};

struct Plan {
  std::unordered_set<ir::Value> rerun;  // The Ifs and Loops that a sweep of their block must run.
  std::unordered_map<ir::Value, LoopPlan> loops;
  std::unordered_map<ir::Value, Kept> kept;                        // Only what some sweep loads.
  std::unordered_map<ir::BlockId, std::vector<ir::Value>> stored;  // The kept values and taped Loops of each home.
  std::unordered_map<ir::BlockId, std::unordered_set<ir::Value>> repeated;  // The calls that each sweep repeats.
  double words = 0;                                                         // The scalars of all its tapes.
  bool trustsHints = false;  // Some tape is only as long as a [MaxIters] says.
};

inline ir::TypeId keptType(const ir::Body& body, ir::Value value) {
  return body.type(body.op(value) == ir::Op::DiffStore ? body.operand(value, 1) : value);
}

/// How many slots a kept value has.
double slotsOf(const ir::Body& body, const ir::Nesting& nesting, ir::Value value, const Kept& kept);

/// The fastest plan that keeps to `words`, if any does. Throws Refusal where a Loop needs a bound and has none.
Plan planReverse(const Activity& activity, const MustStore& must, const Options& options, double words);

}  // namespace ombre::autodiff
