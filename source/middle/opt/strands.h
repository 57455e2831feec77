#pragma once

#include "middle/opt/turn_invariance.h"

// What interleaving can take, and whether it repays.

namespace ombre::opt {

inline bool makesAddress(ir::Op op) {
  return op == ir::Op::Var || op == ir::Op::Access || op == ir::Op::Offset || op == ir::Op::View;
}

/// How many of a block's instructions come before lanes work together. The WaveMax of a reverse sweep does not count,
/// as any lanes may take it.
size_t leadOf(const ir::Module& module, const ir::Body& body, ir::BlockId block);

/// How many of a group's threads one should stand for.
uint32_t chooseStrands(const ir::Module& module, const ir::Body& body, const TurnInvariance& invariance,
                       uint32_t threads);

}  // namespace ombre::opt
