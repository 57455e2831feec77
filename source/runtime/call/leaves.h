#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/wrapper/wrapper.h"
#include "ir/source_builder.h"
#include "ombre/reflection.h"

namespace ombre::call {

/// A part of a function's arguments or results that one plain array can hold. An array of structs has a leaf for
/// each field, with the array's size first in its shape.
struct Leaf {
  /// One level on the way from a record to the leaf's scalars: a field, or else the next dimension.
  struct Step {
    std::optional<uint32_t> field;
    std::optional<uint32_t> derivativeField;
  };

  std::string path;           // Such as `light.color`.
  std::vector<size_t> shape;  // Of one call's value.
  ScalarType scalar = ScalarType::Float32;
  bool pointer = false;               // Then it is an address, a UInt64.
  std::optional<ScalarType> pointee;  // If a pointer leads to numbers, and not to structs or booleans.
  bool vector = false;                // Whether its last dimension is a vector's.
  bool differentiable = true;
  bool detached = false;  // It could have a derivative, but the source says `no_diff`.
  std::vector<Step> steps;

  /// What a buffer of values, tangents or seeds holds,
  ScalarType stored() const { return scalar == ScalarType::Bool ? ScalarType::UInt32 : scalar; }
  /// and one of gradients, which may be sums.
  ScalarType summed() const { return scalar == ScalarType::Float16 ? ScalarType::Float32 : scalar; }
};

struct Signature {
  std::vector<Leaf> inputs;
  std::vector<Leaf> outputs;
  bool asksPlace = false;  // It reads kPlaceName.
};

size_t elementsIn(std::span<const size_t> shape);
std::vector<Leaf> leavesOf(ir::Types& types, ir::TypeId record);
Signature signatureOf(ir::Types& types, const wrapper::Wrapper& wrapper);

/// Which of a leaf's scalars is meant: an index for each dimension of its shape.
using Indices = std::span<const ir::Value>;
/// Writes code for each, or loops if there are many.
void forEachScalar(ir::SourceBuilder& b, const Leaf& leaf, Callback<void(Indices)> visit);
/// Within a record of values, or one of derivatives.
ir::Value addressIn(ir::SourceBuilder& b, ir::Value record, bool ofDerivatives, const Leaf& leaf, Indices indices);

}  // namespace ombre::call
