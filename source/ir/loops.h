#pragma once

#include <optional>

#include "base/callback.h"
#include "ir/function.h"
#include "ir/scalar.h"

namespace ombre::ir {

/// What can be told about a flat Loop from the fact that it goes round again.
class LoopFacts {
 public:
  LoopFacts(const Body& body, Value loop);

  /// The value that parameter `index` takes if there is another iteration.
  Value next(size_t index) const { return resolve(body_.block(loop_).yields[index + 1]); }
  /// Whether the parameter has its first value in every iteration.
  bool isInvariant(size_t index) const;
  /// The constant that each iteration adds to an integer parameter.
  std::optional<Scalar> step(size_t index) const;

  struct Trips {
    uint64_t most;
    bool exact;  // No other test ends the loop sooner.
  };
  /// How often the block runs, where a counter is tested against a constant.
  std::optional<Trips> trips() const;
  /// The same, for a caller that knows more values to be constant.
  std::optional<Trips> trips(Callback<std::optional<Scalar>(Value)> constantOf) const;

 private:
  struct Fact {
    Value condition;
    bool truth;
  };

  void learn(Value condition, bool truth);
  std::optional<bool> truthOf(Value condition) const;
  Value resolve(Value value) const;
  std::optional<uint64_t> tripsWhile(Fact fact, Callback<std::optional<Scalar>(Value)> constantOf) const;

  const Body& body_;
  Value loop_;
  std::vector<Fact> facts_;
};

/// Refuses to make more copies of one loop than the limit allows.
void checkUnrolled(uint64_t iterations, SourceLoc loop);

/// A guess at how often a Loop's block runs, for cost models.
double expectedTrips(const Body& body, Value loop);

}  // namespace ombre::ir
