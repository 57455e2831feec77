#pragma once

#include "ir/rewriter.h"
#include "middle/opt/target.h"

// The steps of thread coarsening. One that gives nothing would not repay.

namespace ombre::opt {

struct Coarsened {
  ir::Body body;
  uint32_t workers;  // The first threads of a group, which do the work of all.
};

std::optional<Coarsened> interleaveThreads(ir::Module& module, const Coarsened& from, const Target& target);

std::optional<Coarsened> takeTurns(ir::Module& module, const Coarsened& from, const Target& target);

/// What an old instruction gives in the thread with that index in its group. None unless it is one of a thread's ids.
ir::Value idOfThread(ir::Rewriter& rewriter, ir::Value id, ir::Value thread, const std::array<uint32_t, 3>& groupSize);

}  // namespace ombre::opt
