#pragma once

#include "middle/opt/value_numbering.h"

namespace ombre::opt {

/// Ifs or Loops that take the same course and repeat each other's work, as a call and the forward sweep of its
/// derivative do. They can run as one, where the first stands.
struct Twins {
  std::vector<ir::Value> regions;
  std::vector<ir::Value> prelude;  // What the later ones need, and so comes forward with them.
};

struct Twinning {
  Numbers numbers;
  std::unordered_map<ir::Value, Twins> byFirst;
  Table<ir::Value, bool> moved;
};

std::optional<Twinning> findTwins(const ir::Module& module, const ir::Body& body);

}  // namespace ombre::opt
