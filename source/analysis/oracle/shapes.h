#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "ir/type.h"

namespace ombre::oracle {

/// A leaf of some type, and the leaf of its differential that holds its derivative.
struct Link {
  uint32_t primal;
  uint32_t derivative;
};

/// Sees each type as a row of leaves: its scalars, pointers and handles in order, with a matrix row by row.
class Shapes {
 public:
  explicit Shapes(const ir::Types& types) : types_(types) {}

  const std::vector<ir::TypeId>& leaves(ir::TypeId type) const { return shape(type).leaves; }
  uint32_t size(ir::TypeId type) const { return static_cast<uint32_t>(leaves(type).size()); }
  /// The first leaf of a component, row, element or field.
  uint64_t offset(ir::TypeId aggregate, uint64_t index) const;
  const std::vector<Link>& links(ir::TypeId type) const;
  /// What follows a variable's name to name one leaf: `.rays[2].x`.
  std::string path(ir::TypeId type, uint32_t leaf) const;

 private:
  struct Shape {
    std::vector<ir::TypeId> leaves;
    std::vector<uint32_t> fieldOffsets;
  };

  const Shape& shape(ir::TypeId type) const;
  uint32_t differentialSize(ir::TypeId type) const;

  const ir::Types& types_;
  mutable std::unordered_map<ir::TypeId, Shape> shapes_;
  mutable std::unordered_map<ir::TypeId, std::vector<Link>> links_;
};

}  // namespace ombre::oracle
