#pragma once

#include <map>

#include "ir/flow.h"

// The threads of a group divide a groupshared variable among themselves, to clear, save or restore it together.

namespace ombre::autodiff {

/// How many scalars of each type one of `threads` threads gets, at most.
std::map<ir::TypeId, uint32_t> sizeOfShare(const ir::Types& types, ir::TypeId whole, uint32_t threads);

/// Visits the address of each scalar in this thread's share, always in the same order.
void forEachInShare(ir::FlowBuilder& b, ir::Value whole, Callback<void(ir::Value)> visit);

void waitForGroup(ir::FlowBuilder& b);

inline bool waitsForGroup(const ir::Body& body, ir::Value value) {
  return body.op(value) == ir::Op::Barrier && (body[body.operand(value, 0)].imm & ir::kWaitForGroup) != 0;
}

}  // namespace ombre::autodiff
