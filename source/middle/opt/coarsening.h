#pragma once

#include "ir/rewriter.h"
#include "middle/opt/passes.h"

// What the steps of thread coarsening share.

namespace ombre::opt {

/// None if that would not repay.
std::optional<Coarsened> takeTurns(ir::Module& module, const Coarsened& from, const Target& target);

/// What an old instruction gives in the thread with that index in its group. None unless it is one of a thread's ids.
ir::Value idOfThread(ir::Rewriter& rewriter, ir::Value id, ir::Value thread, const std::array<uint32_t, 3>& groupSize);

}  // namespace ombre::opt
