#pragma once

#include <span>
#include <string_view>
#include <vector>

// What programs are made of. A sort is a letter: that of a type below, or `;` for a statement.
//
// In a pattern, a type's letter asks for an expression, and its capital (`F`, `I`, `P` for float2, `V` for float3) for
// something to assign to. Also: `c` a constant, `k` a float that stays small, `u` an int on which all threads agree,
// and `t` the number of threads. No int is ever negative.

namespace ombre::generate {

/// What a program may use. Each program draws a few, so that each feature is met both alone and among others.
enum Feature : uint32_t {
  kAlways = 0,
  kNoDiff = 1 << 0,
  kRules = 1 << 1,         // Custom rules with no effects.
  kAddingRules = 1 << 2,   // Custom rules that add into a buffer.
  kDiffBuffers = 1 << 3,   //
  kWrittenPairs = 1 << 4,  // RWDiffBuffer.
  kCounters = 1 << 5,      // Effects that must happen once.
  kOverwrites = 1 << 6,    // A buffer that is read and written, so that loops cannot be replayed.
  kWaves = 1 << 7,         //
  kShared = 1 << 8,        //
  kNested = 1 << 9,        // Derivatives of derivatives.
  kLargeArrays = 1 << 10,  //
  kLongLoops = 1 << 11,    //
  kCareless = 1 << 12,     // Code that nobody marked, through which a derivative may be lost.
  kOwnDifferentials = 1 << 13,
  kNarrowIndices = 1 << 14,
  kScatters = 1 << 15,
  kPartialWaves = 1 << 16,
  // These are no features, but places.
  kTogether = 1 << 17,    // All of the group's threads get here.
  kWholeQuads = 1 << 18,  // Their number is a multiple of four.
};
constexpr int kFeatureCount = 17;

struct Production {
  int weight;
  std::string_view pattern;
  uint32_t needs = kAlways;
};

/// A way into a value. With a `count`, the accessor has a hole for an index below it.
struct Part {
  std::string_view accessor;
  char sort;
  int count = 0;
};

struct Sort {
  char letter;
  std::string_view name;
  std::string_view simplest;
  int weight;  // As the type of a variable.
  uint32_t needs;
  std::vector<Part> parts;
  std::vector<Production> productions;
};

std::span<const Sort> sorts();
const Sort& sortOf(char letter);

struct Helper {
  std::string_view name;
  std::string_view text;
};

/// The definitions that productions name. Each comes after those that it uses.
std::span<const Helper> prelude();

}  // namespace ombre::generate
