#include "runtime/call/broadcast.h"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/arrays/array.h"

namespace ombre::call {
namespace {

using arrays::shapeText;

bool broadcastsTo(Batching batch, Batching whole) {
  const auto fits = [](size_t size, size_t its) { return size == 1 || size == its; };
  return batch.size() <= whole.size() && std::ranges::equal(batch, whole.last(batch.size()), fits);
}

[[noreturn]] void refuseBatches(std::span<const Leaf> leaves, std::span<const Array> arrays) {
  std::vector<std::string> batches;
  for (size_t i = 0; i < leaves.size(); ++i) {
    const Batching batch = batchOf(leaves[i], arrays[i]);
    if (!batch.empty()) batches.push_back(fmt::format("'{}' {}", leaves[i].path, shapeText(batch)));
  }
  throw Error(Error::Kind::Usage, fmt::format("the leading dimensions do not broadcast: {}", fmt::join(batches, ", ")));
}

}  // namespace

Batching batchOf(const Leaf& leaf, const Array& array) {
  const std::span shape(array.shape);
  if (shape.size() < leaf.shape.size() || !std::ranges::equal(shape.last(leaf.shape.size()), leaf.shape)) {
    throw Error(Error::Kind::Usage, fmt::format("'{}' has the shape {}, which must end in {}", leaf.path,
                                                shapeText(shape), shapeText(leaf.shape)));
  }
  return shape.first(shape.size() - leaf.shape.size());
}

Shape broadcast(std::span<const Leaf> leaves, std::span<const Array> arrays) {
  Shape calls;
  for (size_t i = 0; i < leaves.size(); ++i) {
    const Batching batch = batchOf(leaves[i], arrays[i]);
    if (batch.size() > calls.size()) calls.insert(calls.begin(), batch.size() - calls.size(), 1);
    std::transform(batch.rbegin(), batch.rend(), calls.rbegin(), calls.rbegin(),
                   [](size_t size, size_t known) { return known == 1 ? size : known; });
    if (!broadcastsTo(batch, calls)) refuseBatches(leaves, arrays);
  }
  return calls;
}

void requireDerivativeFits(const Leaf& leaf, const Array& derivative, Batching calls) {
  if (broadcastsTo(batchOf(leaf, derivative), calls)) return;
  throw Error(Error::Kind::Usage, fmt::format("the derivative of '{}' has the shape {}, not {}", leaf.path,
                                              shapeText(derivative.shape), shapeText(shapeOf(leaf, calls))));
}

Shape shapeOf(const Leaf& leaf, Batching batch) {
  Shape shape(batch.begin(), batch.end());
  shape.insert(shape.end(), leaf.shape.begin(), leaf.shape.end());
  return shape;
}

}  // namespace ombre::call
