#pragma once

#include <map>

#include "analysis/gradcheck/differences.h"
#include "analysis/gradcheck/report.h"
#include "analysis/gradcheck/runner.h"

namespace ombre::gradcheck {

/// The kernels that compute derivatives.
using Runners = std::map<Method, Runner>;

/// What one sample shows.
struct Finding {
  enum class Kind : uint8_t { Agrees, Disagrees, Troubled, IllConditioned, NoInputs, NoOutputs };

  Kind kind = Kind::Agrees;
  bool flat = false;  // Every derivative is zero.
  oracle::Trouble trouble;
  Mismatch mismatch;

  bool lacksPorts() const { return kind == Kind::NoInputs || kind == Kind::NoOutputs; }
};

/// Compares the device with the oracle at one sample.
///
/// Each kernel runs once, on random tangents or seeds. Where a figure is off by more than the tolerance, the oracle
/// runs again with noise of the size of the device's rounding, to see whether that explains it. If not, halving the
/// inputs and the outputs leads to one partial derivative.
class Trial {
 public:
  Trial(const Subject& subject, const Sample& sample, const CheckOptions& options, uint32_t subgroupSize)
      : subject_(subject), sample_(sample), options_(options), oracle_(subject, sample, options.pairs, subgroupSize) {}

  /// The oracle's part. Gives nothing if the sample is fit for `judge`.
  std::optional<Finding> prepare();
  Finding judge(Runners& runners);
  const Oracle& oracle() const { return oracle_; }

 private:
  /// Some inputs, parted into directions, and some outputs.
  struct Question {
    std::vector<Subset> directions;
    Subset outputs;
  };
  using Answers = std::map<Method, oracle::State>;

  /// The sum of the partial derivatives that a question covers, each times its tangent and its seed; or one value.
  struct Comparison {
    Figure found;
    Figure expected;
    double allowed = 0;
    std::optional<uint32_t> direction;  // Without one, all.
    std::optional<uint32_t> output;     // Likewise.
    std::optional<Place> value;

    double excess() const;
  };

  oracle::State ask(Runner& runner, Method method, const Question& question) const;
  std::vector<Comparison> compare(const Question& question, const Answers& answers, const Differences& truth) const;
  Comparison compareForward(const Question& question, uint32_t output, const oracle::State& answer,
                            const Differences& truth) const;
  Comparison compareBackward(const Question& question, uint32_t direction, Method method, const oracle::State& answer,
                             const Differences& truth) const;
  void compareValues(Method method, const oracle::State& answer, const Differences& truth,
                     std::vector<Comparison>& into) const;
  std::optional<Finding> excuse(const Question& question, const Answers& answers, std::vector<Comparison>& all) const;
  Mismatch narrow(Runners& runners, const Comparison& worst) const;
  Mismatch describe(Place output, std::optional<Place> input, const Comparison& comparison) const;

  const Subject& subject_;
  const Sample& sample_;
  const CheckOptions& options_;
  Oracle oracle_;
  Differences truth_;
  ir::TypeId narrowest_;
  double tolerance_ = 0;  // Relative to the terms of a derivative.
  double rounding_ = 0;   // Relative to the values around it.
};

}  // namespace ombre::gradcheck
