#pragma once

#include <map>
#include <unordered_map>
#include <unordered_set>

#include "middle/autodiff/activity.h"
#include "middle/autodiff/repeats.h"

// The first stage of planning a reverse sweep: which instructions it pulls back, and which values it must find on a
// tape, because running them again would not give them.

namespace ombre::autodiff {

/// How often a Loop can run.
struct Bound {
  uint32_t most = 0;    // 0 if nothing says.
  bool proven = false;  // Otherwise it is the user's [MaxIters].
  bool exact = false;
};
Bound boundOf(const ir::Body& body, ir::Value loop);

/// A value that has a slot for each iteration of the Loops between it and its home. A run of `home` stores it, and
/// the sweeps within that block load it.
struct Kept {
  ir::BlockId home;
  ir::Value cause;  // What keeps it from being recomputed; none if keeping it is merely cheaper.
};

/// The memory that a Loop's tape holds whole, in place of each value that is loaded from it.
struct SavedMemory {
  ir::BlockId home;
  std::vector<ir::Value> arrays;  // Vars and groupshared Globals that it changes, saved for each iteration.
  std::vector<ir::Value> frozen;  // Vars that only later code changes, copied once.
};

/// Further Loops that would let a plan do without a bound, or with less memory.
struct WantedLoops {
  std::unordered_map<ir::Value, uint32_t> strips;  // Loops to run so many iterations at a time.
  std::unordered_set<ir::Value> snapshots;         // Ifs and Loops before which to save groupshared memory.
};

struct MustStore {
  std::unordered_set<ir::Value> pulledBack;          // Instructions that have a part in the reverse sweep.
  std::unordered_map<ir::Value, SavedMemory> loops;  // Each Loop among those.
  std::unordered_map<ir::Value, Kept> values;        // If a sweep needs them. For a DiffStore, what it overwrote.
  RepeatableCalls repeatable;
  WantedLoops wanted;
  std::unordered_set<ir::Value> retraced;  // The steps of ray queries that a sweep may take again.
  bool storesStay = false;                 // DiffStores are not taken back.
};

MustStore findMustStore(const Activity& activity);

/// How many scalars of each type a thread saves of an array in SavedMemory.
std::map<ir::TypeId, uint32_t> sizeOfCopy(const Activity& activity, ir::Value array);
uint32_t wordsOfCopy(const Activity& activity, ir::Value array);

}  // namespace ombre::autodiff
