#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ir/type.h"
#include "ombre/reflection.h"

namespace ombre::call {

/// A part of a function's arguments or results that one plain array can hold. An array of structs has a leaf for
/// each field, with the array's size first in its shape.
struct Leaf {
  /// One level on the way from a record to the leaf's scalars: a field, or each of `count` parts.
  struct Step {
    std::optional<uint32_t> field;
    std::optional<uint32_t> derivativeField;
    uint32_t count = 1;
  };

  std::vector<std::string> path;  // The parameter, and then fields.
  std::vector<size_t> shape;      // Of one call's value.
  ScalarType scalar = ScalarType::Float32;
  bool pointer = false;  // Then it is an address, a UInt64.
  bool differentiable = true;
  std::vector<Step> steps;

  size_t count() const;
  /// What a buffer of values, tangents or seeds holds,
  ScalarType stored() const { return scalar == ScalarType::Bool ? ScalarType::UInt32 : scalar; }
  /// and one of gradients, which may be sums.
  ScalarType summed() const { return scalar == ScalarType::Float16 ? ScalarType::Float32 : scalar; }
};

std::vector<Leaf> leavesOf(const ir::Types& types, ir::TypeId record);

/// Both list the scalars in one order.
constexpr ir::TypeId irType(ScalarType scalar) { return ir::TypeId(ir::kBool.index + static_cast<uint32_t>(scalar)); }

}  // namespace ombre::call
