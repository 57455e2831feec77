#pragma once

#include <map>

#include "middle/opt/lanes.h"

namespace ombre::opt {

/// Scalars that each thread has for one stretch of an array.
struct Row {
  ir::Value array;
  ir::Value base;                        // A U32.
  std::map<int64_t, ir::Value> columns;  // By what their index adds to the base.

  bool hasNeighbours() const;
};

/// What a lane does whose column of a tile is not in the row.
enum class Gaps : uint8_t {
  Zero,    // It writes zero to the column before.
  Repeat,  // It writes that column again.
};

/// A GPU makes a transaction of each scalar that a lane writes far from the other lanes' scalars. So a few lanes
/// transpose their rows, and write each row together. The subgroup must be whole, and a GPU's.
void writeInTiles(ir::FlowBuilder& b, Lanes& lanes, const Row& row, Gaps gaps,
                  Callback<void(ir::Value index, ir::Value scalar)> write);

}  // namespace ombre::opt
