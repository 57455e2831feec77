#pragma once

#include "middle/opt/turn_invariance.h"

// What interleaving can take, and whether it repays.

namespace ombre::opt {

inline bool makesAddress(ir::Op op) {
  return op == ir::Op::Var || op == ir::Op::Access || op == ir::Op::Offset || op == ir::Op::View;
}

/// Whether it is a float add, to the same address in every strand. Independent threads do not use its result.
inline bool isSharedAdd(const ir::Body& body, const TurnInvariance& invariance, ir::Value value) {
  return body.op(value) == ir::Op::AtomicAdd && ir::isFloat(body.type(value)) && !body[value].precise &&
         invariance.holds(body.operand(value, 0));
}

/// How many of a group's threads one should stand for.
uint32_t chooseStrands(const ir::Module& module, const ir::Body& body, const TurnInvariance& invariance,
                       uint32_t threads);

}  // namespace ombre::opt
