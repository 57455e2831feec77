#pragma once

#include "runtime/call/kernel.h"
#include "runtime/call/work.h"

namespace ombre::call {

/// One call of a function over whole arrays, or a derivative of that.
struct Request {
  wrapper::Mode mode = wrapper::Mode::Primal;
  bool replays = false;       // See Plan, for this
  Shape group;                // and this.
  std::vector<Array> inputs;  // One for each leaf. Their batches broadcast.
  /// The tangent of each input, or the seed of each output. Nothing stands for zero.
  std::vector<std::optional<Array>> derivatives;
  std::vector<bool> wanted;  // Which inputs get a gradient.
  /// For each input, or for none: where there is one, the gradient is added to it.
  std::vector<std::optional<Buffer>> totals;
  std::vector<std::string> constantBuffers;  // See holdConstant.
};

/// Without its operands.
inline Plan planFor(const Request& request) {
  return {request.mode, request.replays, request.group, 0, {}, request.constantBuffers};
}

/// The copies of a gradient, and where their sum goes once the kernel has run.
struct PartialSum {
  Buffer partial;
  Buffer total;
};

/// How many threads of a group sum their terms before one of them adds to memory, at least.
uint32_t lanesSumming(const Device& device, size_t groupSize);

/// Gathers a dispatch's operands in the order of Plan, and makes those that it fills.
class Operands {
 public:
  Operands(Work& work, const Signature& signature, const Request& request);

  size_t callCount() const { return elementsIn(calls_); }
  size_t groupSize() const { return plan.group.empty() ? kGroupSize : elementsIn(plan.group); }
  /// See kTableName.
  std::vector<uint64_t> table() const;

  Plan plan;
  /// The outputs and then the tangents of those that have one, or the gradients.
  std::vector<Array> made;
  std::vector<PartialSum> sums;

 private:
  void requireWholeGroups() const;
  void skip(size_t count = 1) { plan.operands.insert(plan.operands.end(), count, Spread::Absent); }
  Spread spreadOf(const Leaf& leaf, const Array& array) const;
  void add(const Leaf& leaf, const Array& array);
  void addDerivatives(std::span<const Leaf> leaves, std::span<const std::optional<Array>> given);
  void makeResult(const Leaf& leaf);
  void makeGradient(const Leaf& leaf, const Array& input, const std::optional<Buffer>& soFar);

  Work& work_;
  Shape calls_;
  std::vector<uint64_t> words_;
};

}  // namespace ombre::call
