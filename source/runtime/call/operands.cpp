#include "runtime/call/operands.h"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/arrays/array.h"
#include "runtime/call/broadcast.h"
#include "runtime/call/partial_sums.h"

namespace ombre::call {
namespace {

using wrapper::Mode;

/// Kernels count in 32 bits.
constexpr size_t kMostScalars = INT32_MAX;
/// Smaller groups do not work across lanes, and more lanes would gain nothing worth having.
constexpr uint32_t kSummingLanes = 8;

void requireCountable(std::span<const size_t> shape) {
  double count = 1;
  for (const size_t size : shape) count *= static_cast<double>(size);
  if (count <= kMostScalars) return;
  throw Error(
      Error::Kind::Unsupported,
      fmt::format("the shape {} has 2^31 numbers or more, too many for one call; split it", arrays::shapeText(shape)));
}

}  // namespace

uint32_t lanesSumming(const Device& device, size_t groupSize) {
  const DeviceInfo& info = device.info();
  return info.features.subgroupOperations && groupSize >= kSummingLanes ? std::min(info.subgroupSize, kSummingLanes)
                                                                        : 1;
}

Operands::Operands(Work& work, const Signature& signature, const Request& request)
    : plan(planFor(request)), work_(work), calls_(broadcast(signature.inputs, request.inputs)) {
  const auto& [inputs, outputs, asksPlace] = signature;
  requireCountable(calls_);
  requireWholeGroups();
  if (!plan.group.empty() || asksPlace) plan.rank = static_cast<uint32_t>(calls_.size());
  for (size_t i = 0; i < inputs.size(); ++i) add(inputs[i], request.inputs[i]);
  if (request.mode == Mode::Backward) {
    skip(outputs.size());
    for (size_t i = 0; i < inputs.size(); ++i) {
      const std::optional<Buffer> soFar = request.totals.empty() ? std::nullopt : request.totals[i];
      request.wanted[i] ? makeGradient(inputs[i], request.inputs[i], soFar) : skip();
    }
    addDerivatives(outputs, request.derivatives);
    return;
  }
  for (const Leaf& leaf : outputs) makeResult(leaf);
  addDerivatives(inputs, request.derivatives);
  const bool forward = request.mode == Mode::Forward;
  for (const Leaf& leaf : outputs) (forward && leaf.differentiable) ? makeResult(leaf) : skip();
}

void Operands::requireWholeGroups() const {
  const auto fills = [](size_t calls, size_t size) { return calls % size == 0; };
  const size_t axes = plan.group.size();
  if (axes <= calls_.size() && std::ranges::equal(std::span(calls_).last(axes), plan.group, fills)) return;
  throw Error(Error::Kind::Usage,
              fmt::format("calls of the shape {} do not fill groups of the shape {}; pad the arguments",
                          arrays::shapeText(calls_), arrays::shapeText(plan.group)));
}

std::vector<uint64_t> Operands::table() const {
  std::vector<uint64_t> table{callCount()};
  table.insert(table.end(), calls_.begin(), calls_.begin() + plan.rank);
  table.insert(table.end(), words_.begin(), words_.end());
  return table;
}

Spread Operands::spreadOf(const Leaf& leaf, const Array& array) const {
  if (array.isGrid) return Spread::Grid;
  const size_t elements = elementsIn(batchOf(leaf, array));
  if (elements == callCount()) return Spread::Own;
  return elements == 1 ? Spread::Shared : Spread::Strided;
}

void Operands::add(const Leaf& leaf, const Array& array) {
  requireCountable(array.shape);
  const Spread spread = plan.operands.emplace_back(spreadOf(leaf, array));
  words_.push_back(work_.addressOf(array.buffer));
  if (spread == Spread::Strided || spread == Spread::Grid) plan.rank = static_cast<uint32_t>(calls_.size());
  if (spread != Spread::Strided) return;
  const Batching batch = batchOf(leaf, array);
  words_.resize(words_.size() + calls_.size() - batch.size());
  for (size_t axis = 0; axis < batch.size(); ++axis)
    words_.push_back(batch[axis] == 1 ? 0 : elementsIn(batch.subspan(axis + 1)));
}

void Operands::addDerivatives(std::span<const Leaf> leaves, std::span<const std::optional<Array>> given) {
  for (size_t i = 0; i < leaves.size(); ++i) {
    const bool there = leaves[i].differentiable && i < given.size() && given[i];
    if (there) requireDerivativeFits(leaves[i], *given[i], calls_);
    there ? add(leaves[i], *given[i]) : skip();
  }
}

void Operands::makeResult(const Leaf& leaf) {
  Shape shape = shapeOf(leaf, calls_);
  requireCountable(shape);
  made.push_back({work_.allocate(elementsIn(shape) * arrays::sizeOf(leaf.stored()), false), std::move(shape)});
  add(leaf, made.back());
}

void Operands::makeGradient(const Leaf& leaf, const Array& input, const std::optional<Buffer>& soFar) {
  const Spread spread = spreadOf(leaf, input);
  const size_t scalars = elementsIn(input.shape);
  const size_t bytes = scalars * arrays::sizeOf(leaf.summed());
  const Array& total =
      made.emplace_back(Array{soFar ? *soFar : work_.allocate(bytes, spread != Spread::Own), input.shape});
  if (spread == Spread::Own) {
    add(leaf, total);
    if (soFar) plan.operands.back() = Spread::Added;
    return;
  }

  const size_t elements = elementsIn(batchOf(leaf, input));
  const uint32_t lanes = spread == Spread::Shared ? lanesSumming(work_.stream().device(), groupSize()) : 1;
  const bool rounds = leaf.summed() == ScalarType::Float32 && scalars > 0;
  const uint32_t copies =
      rounds ? copiesFor(callCount() / elements, lanes, scalars, callCount() * elementsIn(leaf.shape)) : 1;
  if (copies > 1) sums.push_back({work_.allocate(copies * bytes, true), total.buffer});
  add(leaf, {copies > 1 ? sums.back().partial : total.buffer, input.shape});
  words_.push_back(copies | uint64_t{elements} << 32);
}

}  // namespace ombre::call
