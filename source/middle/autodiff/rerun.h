#pragma once

#include "middle/autodiff/frames.h"
#include "middle/autodiff/tape.h"

namespace ombre::autodiff {

/// What the parts of one reverse derivative share.
struct Reversal {
  ir::Rewriter::Mapping& mapping;
  const ir::Nesting& nesting;
  const Activity& activity;
  const Derivative& derivative;
  const MustStore& must;
  const Plan& plan;
  Tape& tape;
  Frames frames;
  std::unordered_map<ir::Value, ir::Value> shadows;  // Of active Vars and Globals.
};

/// Builds the values of a block, and fills the tapes whose home it is. Only the derivative's own block and a
/// BackwardRule's have their effects; any other has run before. It may leave code that nothing uses.
void runForward(Reversal& reversal, ir::BlockId block);

}  // namespace ombre::autodiff
