#pragma once

#include <cstddef>
#include <cstdint>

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

/// How many lanes are expected to be spared their atomics, where addresses may be shared.
constexpr uint32_t kLanesSparedByRuns = kLanes / 4;

/// Whether to look for neighbouring lanes with the same addresses.
constexpr bool repaysRuns(size_t terms) {
  return terms * kLanesSparedByRuns * (kAtomicLane - kShuffledAdd) > kWrongGuess;
}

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
constexpr uint64_t kUnrolledForArrays = 7000;  // An array in memory costs several times as much as one in registers.
constexpr uint64_t kUnrolledOnRequest = 16000;
constexpr uint32_t kCompiledTwice = 6000;
constexpr uint32_t kCopiedToBothSides = 300;

}  // namespace size

}  // namespace ombre::opt::cost
