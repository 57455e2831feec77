#pragma once

#include <map>
#include <unordered_map>
#include <unordered_set>

#include "middle/autodiff/activity.h"
#include "middle/autodiff/autodiff.h"
#include "middle/autodiff/checkpoints.h"
#include "middle/autodiff/repeats.h"

// How a reverse sweep gets at the values of the forward one.
//
// A block is swept by running it again, without its effects, and then pulling back its instructions in reverse. The
// blocks within it are swept in turn, so most values are simply recomputed. The rest are kept: a run of their `home`,
// some block around them, stores them, and the sweeps within that block load them.

namespace ombre::autodiff {

/// To store a scalar on a tape and load it again, in additions.
constexpr int64_t kTapeCost = 32;

/// How a Loop is swept.
enum class Order : uint8_t {
  Forward,       // Its iterations are independent, so it just runs again.
  Taped,         // Backward, with a slot for each iteration.
  Checkpointed,  // Backward, in fixed memory for any count.
};

/// How often a Loop can run.
struct Bound {
  uint32_t most = 0;    // 0 if nothing says.
  bool proven = false;  // Otherwise it is the user's [MaxIters].
  bool exact = false;
};

Bound boundOf(const ir::Body& body, ir::Value loop);

struct LoopPlan {
  Order order = Order::Forward;
  Bound bound;
  Checkpoints checkpoints;
  ir::BlockId home;
  std::vector<size_t> state;      // The parameters on the tape.
  std::vector<ir::Value> arrays;  // Vars and groupshared Globals that it changes, and that are on the tape whole.
  std::vector<ir::Value> frozen;  // Vars that only later code changes, copied once.
  bool inStep = false;            // Lanes go back through the same iteration together.

  uint32_t slotCount() const { return order == Order::Checkpointed ? checkpoints.slotCount() : bound.most; }
};

/// A value that has a slot for each iteration of the Loops between it and its home.
struct Kept {
  ir::BlockId home;
  ir::Value cause;  // What keeps it from being recomputed; none if keeping it is merely cheaper.
  bool used = false;
};

struct Plan {
  std::unordered_set<ir::Value> pulledBack;  // Instructions that have a part in the reverse sweep.
  std::unordered_set<ir::Value> rerun;       // The Ifs and Loops that a sweep of their block must run.
  std::unordered_map<ir::Value, LoopPlan> loops;
  std::unordered_map<ir::Value, Kept> kept;                        // For a DiffStore, what it overwrote.
  std::unordered_map<ir::BlockId, std::vector<ir::Value>> stored;  // The kept values and taped Loops of each home.
  RepeatableCalls repeatable;
  std::unordered_map<ir::BlockId, std::unordered_set<ir::Value>> repeated;  // Those that each block's sweep repeats.
  uint64_t loopBudget = 0;  // The scalars that one Loop's tape may have, where there is a choice.
  double words = 0;         // Those of all its tapes.
  uint32_t groupThreads = 0;
  bool storesStay = false;  // DiffStores are not taken back.
  bool rereadsShared = false;
  bool trustsHints = false;  // Some tape is only as long as a [MaxIters] says.
};

inline ir::TypeId keptType(const ir::Body& body, ir::Value value) {
  return body.type(body.op(value) == ir::Op::DiffStore ? body.operand(value, 1) : value);
}

/// How many scalars of each type a thread saves of one of a LoopPlan's arrays.
std::map<ir::TypeId, uint32_t> sizeOfCopy(const ir::Types& types, const ir::Body& body, ir::Value array,
                                          const Plan& plan);
uint32_t wordsOfCopy(const ir::Types& types, const ir::Body& body, ir::Value array, const Plan& plan);

/// How many slots a kept value has.
double slotsOf(const ir::Body& body, const ir::Nesting& nesting, ir::Value value, const Kept& kept);

/// The fastest plan that keeps to `words`, if any does. Throws Refusal where a Loop needs a bound and has none.
Plan planReverse(const Activity& activity, const Options& options, double words);

}  // namespace ombre::autodiff
