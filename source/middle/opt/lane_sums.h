#pragma once

#include "middle/opt/target.h"
#include "middle/opt/terms.h"

namespace ombre::opt {

/// What is expected of the lanes of a subgroup. Only speed depends on it.
enum class Sharing : uint8_t {
  Forbidden,  // Each must add its own terms.
  None,       // Their addresses differ.
  Some,
  All,
  AllOfAFew,  // Those that are there share their addresses, but many are not there.
};

/// A batch to add. Its terms have the same bases unless all lanes share them. With Sharing::Some every lane is present,
/// and where all share, one that is not holds zeros.
struct Order {
  Batch batch;
  Sharing sharing;
  ir::Origin origin;
};

/// Lanes with the same addresses sum among themselves first.
void addBatches(ir::FlowBuilder& b, std::span<Order> orders, const Target& target);

}  // namespace ombre::opt
