#pragma once

#include "analysis/gradcheck/sample.h"

namespace ombre::gradcheck {

/// A float that is differentiated, or that a derivative is taken with respect to.
struct Port {
  Place value;
  Place derivative;
  double weight = 0;    // An input's tangent, or an output's seed.
  bool read = true;     // An input that was not has no gradient.
  bool forward = true;  // Forward mode can reach its derivative.
};

/// Indices of ports.
using Subset = std::vector<uint32_t>;

/// One run of the interpreter, with each of several subsets of the inputs moved along their tangents.
struct Differences {
  oracle::Outcome outcome;
  oracle::State after;
  std::vector<std::vector<oracle::Slope>> slopes;  // By direction, and then by output.
  double steepest = 0;
};

/// Knows the true derivatives at one sample.
class Oracle {
 public:
  /// Runs the sample once, to learn which floats it reads and writes.
  Oracle(const Subject& subject, const Sample& sample, std::span<const GradientPair> pairs, uint32_t subgroupSize);

  /// Parts the inputs into a few directions, and finds a step at which their differences can be trusted.
  Differences survey();
  Differences differences(std::span<const Subset> along, std::optional<uint32_t> noiseSeed = {}) const;
  /// The calls that the function makes.
  std::vector<oracle::Call> calls(uint32_t perSite) const;

  double step() const { return step_; }

  std::optional<oracle::Trouble> trouble;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  std::vector<Subset> directions;

 private:
  void addRecordPorts(const Wrapper::Record& values, const Wrapper::Record& derivatives,
                      std::vector<Port>& ports) const;
  void addBufferPorts(const oracle::State& after, std::span<const GradientPair> pairs);
  void partInputs();
  void weigh(double leastScale);

  const Subject& subject_;
  const Sample& sample_;
  oracle::Options options_;
  double step_ = 0;
};

}  // namespace ombre::gradcheck
