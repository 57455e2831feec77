#pragma once

#include <map>

#include "simplify/lanes.h"

namespace ombre::simplify {

/// Scalars that each thread has for one stretch of an array.
struct Row {
  ir::Value array;
  ir::Value base;                        // A U32.
  std::map<int64_t, ir::Value> columns;  // By what their index adds to the base.

  bool hasNeighbours() const;
};

/// A GPU makes a transaction of each scalar that a lane writes far from the other lanes' scalars. So a few lanes
/// transpose their rows, and write each row together. The subgroup must be whole, and a GPU's.
void writeInTiles(ir::FlowBuilder& b, Lanes& lanes, const Row& row,
                  Callback<void(ir::Value index, ir::Value scalar)> write);

}  // namespace ombre::simplify
