#pragma once

#include "ir/rewriter.h"
#include "middle/opt/stencils.h"

// Interpolation adds to the corners of a cell, and the far corner of one cell is the near corner of the next. If each
// lane puts its even corner first along each axis, lanes in neighbouring cells have the same address in the same term,
// and can sum it. A lane only reorders its own terms, so a wrong guess only costs time.

namespace ombre::opt {

class Corners {
 public:
  /// The addresses of the taps are a constant apart.
  Corners(const ir::Body& made, const Table<ir::Value, ir::Variation>& variations, std::span<const Tap> taps);

  bool empty() const { return axes_.empty(); }
  /// Reorders the terms of those taps. The rewriter must have made all that their addresses come from.
  void sortByParity(ir::Rewriter& rewriter) const;

 private:
  struct Axis {
    ir::Value coordinate;
    std::vector<std::pair<Term*, Term*>> edges;
  };

  std::vector<Axis> axes_;
};

}  // namespace ombre::opt
