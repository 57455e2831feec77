#pragma once

#include <algorithm>

#include "ir/nesting.h"
#include "ir/rewriter.h"
#include "middle/opt/passes.h"

// What the steps of thread coarsening share.

namespace ombre::opt {

inline bool hasBarrier(const ir::Body& body, ir::BlockId block) {
  return ir::anyInst(body, block, [&](ir::Value value) { return body.op(value) == ir::Op::Barrier; });
}

inline bool holdsBarrier(const ir::Body& body, ir::Value region) {
  return std::ranges::any_of(body[region].blocks, [&](ir::BlockId block) { return block && hasBarrier(body, block); });
}

/// None if that would not repay.
std::optional<Coarsened> takeTurns(ir::Module& module, const Coarsened& from, const Target& target);

/// What an old instruction gives in the thread with that index in its group. None unless it is one of a thread's ids.
ir::Value idOfThread(ir::Rewriter& rewriter, ir::Value id, ir::Value thread, const std::array<uint32_t, 3>& groupSize);

}  // namespace ombre::opt
