#pragma once

#include <set>

#include "analysis/gradcheck/options.h"
#include "analysis/gradcheck/subject.h"
#include "analysis/oracle/oracle.h"

namespace ombre::gradcheck {

using oracle::MemoryId;

/// One cell of a sample.
struct Place {
  MemoryId memory;
  uint32_t cell = 0;
};

inline oracle::Cell& cellAt(oracle::State& state, Place place) {
  return state.memories[place.memory].cells[place.cell];
}
inline const oracle::Cell& cellAt(const oracle::State& state, Place place) {
  return state.memories[place.memory].cells[place.cell];
}

/// Throws Error if an integer type cannot hold the value.
oracle::Cell cellOf(ir::TypeId type, double value);

/// What one memory is to the user.
struct Region {
  enum class Kind : uint8_t { Single, Buffer, Records, Shared };

  std::string name;  // Empty for records, whose fields have the names.
  ir::TypeId element;
  Kind kind = Kind::Single;
  uint32_t sides = 0;  // Of a Buffer that is a texture.
};

/// All the inputs of one dispatch.
struct Sample {
  uint64_t seed = 0;
  oracle::State state;
  Table<MemoryId, Region> regions;

  /// The memory of one of the wrapper's buffers. None if it has no such buffer.
  MemoryId memoryOf(const Wrapper::Record& record) const;
  MemoryId bufferNamed(std::string_view name) const;
  /// Such as `camera.center.x` or `weights[7]`.
  std::string nameOf(const Subject& subject, Place place) const;
};

/// Draws samples. A value depends on the seed and on its input's name, and on nothing else.
class Sampler {
 public:
  std::vector<InputRule> rules;
  std::set<std::string> uniformParameters;  // These are the same in every thread,
  bool uniformIntegers = false;             // and so may all but floats be.
  std::vector<GradientPair> pairs;
  uint32_t bufferLength = 16;          // In elements, where no rule gives it.
  std::set<std::string> namesMatched;  // Of the rules and pairs that have fitted some input.

  /// Throws Error if a rule has the wrong number of values.
  Sample draw(const Subject& subject, uint64_t seed);
  /// The sample at which a callee repeats one call that it got during `outer`. Nothing if that cannot be arranged.
  std::optional<Sample> repeat(const Subject& callee, const Sample& outer, size_t commonGlobals,
                               std::span<const oracle::Cells> arguments);
};

}  // namespace ombre::gradcheck
