#pragma once

#include <span>

#include "runtime/call/leaves.h"
#include "runtime/call/work.h"

// NumPy's rules, for the *batch* of each array: the dimensions in front of its leaf's own. What breaks them throws
// Error.

namespace ombre::call {

using Batching = std::span<const size_t>;

Batching batchOf(const Leaf& leaf, const Array& array);
/// The batch of the calls.
Shape broadcast(std::span<const Leaf> leaves, std::span<const Array> arrays);
/// A tangent or seed may be broadcast to the calls, but not they to it.
void requireDerivativeFits(const Leaf& leaf, const Array& derivative, Batching calls);
/// A batch, and then the leaf's own dimensions.
Shape shapeOf(const Leaf& leaf, Batching batch);

}  // namespace ombre::call
