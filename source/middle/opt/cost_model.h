#pragma once

#include <cstddef>
#include <cstdint>

#include "ir/effects.h"

// What the passes weigh. Only speed depends on anything here. The unit is that of ir::costOf: an addition, for a whole
// subgroup. A module serves two kinds of device, which Target tells apart, so a choice that suits only one is made
// under a test of the subgroup's size.

namespace ombre::opt::cost {

/// A CPU driver, as measured on lavapipe. It does an atomic one lane at a time, so the lanes that take part count.
namespace cpu {

constexpr uint32_t kLanes = 8;
constexpr uint32_t kAtomicLane = 15;
constexpr uint32_t kWrongGuess = 60;  // Of which lanes take part, as there is a branch for each.
constexpr uint32_t kShuffledAdd = 2;
constexpr uint32_t kLocalLoad = 14;   // At an index that is not constant,
constexpr uint32_t kLocalStore = 28;  // which it also does one lane at a time.

inline uint32_t of(ir::Op op) {
  if (ir::isAtomic(op)) return kLanes * kAtomicLane;
  if (op == ir::Op::Store) return kLocalStore;
  return op == ir::Op::WaveShuffle ? 1 : ir::costOf(op);
}

/// How many lanes are expected to be spared their atomics, where addresses may be shared.
constexpr uint32_t kLanesSparedByPeers = kLanes / 4;

/// Whether to look for lanes with the same addresses.
constexpr bool repaysPeers(size_t terms) {
  return terms * kLanesSparedByPeers * (kAtomicLane - kShuffledAdd) > kWrongGuess;
}

/// What each of `visits` saves if a sum that `lanes` would add is held in a local array, and added once.
constexpr double savedByHolding(uint32_t lanes, bool isIndexed, uint64_t visits) {
  const double add = lanes * kAtomicLane, hold = isIndexed ? kLocalLoad + kLocalStore : 2;
  return add - hold - (add + 2 * kLocalLoad + (isIndexed ? kLocalStore : 0)) / static_cast<double>(visits);
}

constexpr uint32_t kMostTurns = 32;  // The threads whose work one does.
constexpr uint64_t kMostHeldSums = 1024;
constexpr double kLeastGainOfTurns = 0.07;  // As a share of the work.
/// Mesa 22 ends a thread's loops after 65,535 iterations in all, so one that takes turns must stay well below that.
constexpr double kMostIterations = 32768;

/// What an operation takes of a core, in cycles for a subgroup, and how many machine instructions the driver makes of
/// it.
struct Timing {
  double latency, busy;
  uint32_t size;
};

/// `isUniform` says whether its first operand is the same in all lanes.
inline Timing timingOf(ir::Op op, bool isUniform) {
  if (op == ir::Op::AtomicAdd && isUniform) return {0, 20, 15};  // Once the lanes have summed it.
  if (ir::isAtomic(op) || ir::isTexture(op) || ir::isOpaque(op)) return {0, 150, 100};
  if (op == ir::Op::Load) return isUniform ? Timing{0, 1.5, 4} : Timing{0, 16, 6};
  if (op == ir::Op::Store) return {0, 24, 8};
  if (op == ir::Op::If || op == ir::Op::Loop) return {0, 3, 12};
  if (ir::has(op, ir::kTranscendental)) return {50, 14, 30};
  if (op == ir::Op::Div || op == ir::Op::Sqrt || op == ir::Op::Rsqrt) return {14, 4, 2};
  return ir::costOf(op) == 0 ? Timing{0, 0, 0} : Timing{3, 0.5, 1};
}

constexpr uint32_t kMostStrands = 4;               // The threads whose work one does at once.
constexpr double kLeastGainOfStrands = 1.1;        // For each doubling.
constexpr double kFewestInterleavedCycles = 2000;  // A briefer kernel would not repay its compilation.
constexpr double kBarrier = 100;
constexpr double kIdleSubgroup = 60;  // Cycles that the driver spends on one that ends at once.

// The driver unrolls a loop of its own accord if it is this small, or if it is this short and covers an array.
constexpr uint64_t kMostUnrolledTrips = 32;
constexpr uint64_t kMostUnrolledInstructions = 1200;

}  // namespace cpu

/// A GPU, as measured on an H200. Atomics queue for their address, and each stretch of memory is a transaction.
namespace gpu {

constexpr size_t kFewestGroupedTerms = 4;  // That repay the search for lanes with the same addresses.
constexpr uint32_t kMostGroups = 4;        // A smaller share of the lanes does not repay its sum.
constexpr size_t kShortestStoredRow = 6;   // In scalars.

}  // namespace gpu

/// The values that a pass may keep a thread holding.
namespace registers {

constexpr size_t kWaitingAdds = 48;
constexpr size_t kLaneSums = 96;  // Those for both kinds of device, of which a driver keeps one.
constexpr size_t kStoredRow = 128;
constexpr size_t kFusedResults = 96;
constexpr uint32_t kArray = 128;

}  // namespace registers

/// What code may grow to. The driver's compile time sets these.
namespace size {

constexpr uint64_t kAnyUnrolledLoop = 600;
constexpr uint64_t kUnrolledForExits = 1500;  // Drivers would, if they could see the count past the other exits.
constexpr uint64_t kMostTripsForExits = 16;
constexpr uint64_t kUnrolledForArrays = 7000;  // An array in memory costs several times as much as one in registers.
constexpr uint64_t kUnrolledOnRequest = 16000;
constexpr uint64_t kUnrolledScatters = 64;  // Atomics at each lane's own address, which a driver is slowest to compile.
constexpr uint64_t kInterleavedCopies = 1400;  // Machine instructions that strands may add.
constexpr uint64_t kInterleavedArrays = 2048;  // Scalars, in all the strands.
constexpr uint32_t kCompiledTwice = 6000;
constexpr uint32_t kCopiedToBothSides = 300;

}  // namespace size

}  // namespace ombre::opt::cost
