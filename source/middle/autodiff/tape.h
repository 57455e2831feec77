#pragma once

#include "ir/rewriter.h"
#include "middle/autodiff/plan.h"

namespace ombre::autodiff {

/// The Vars that a Plan calls for, and the reading and writing of them.
class Tape {
 public:
  Tape(ir::Rewriter& rewriter, const Activity& activity, const Plan& plan);

  /// Makes the Vars that a run of `home` fills.
  void declare(ir::BlockId home);
  /// Says which iteration of a Loop is being built: a U32 that counts from 0.
  void setIteration(ir::Value loop, ir::Value index) { iterations_[loop] = index; }

  void keep(ir::Value value, ir::Value made);
  ir::Value recall(ir::Value value);

  /// Before a Loop runs: copies the arrays that later code changes.
  void freeze(ir::Value loop);
  ir::Value frozenCopy(ir::Value loop, size_t index) const { return loops_.at(loop).frozen[index]; }
  /// Stores the Loop's parameters and arrays, as they are now bound, for an iteration.
  void save(ir::Value loop, ir::Value iteration);
  /// Binds them to what was stored; local arrays in new Vars.
  void restore(ir::Value loop, ir::Value iteration);
  /// Around a Loop's sweep: puts back what its replays do to groupshared memory.
  void preservingShared(ir::Value loop, Callback<void()> sweep);
  /// The Var that holds how often the Loop ran.
  ir::Value countOf(ir::Value loop) const { return loops_.at(loop).count; }

  /// Whether some loop has so far passed a [MaxIters] that its tape relies on.
  ir::Value overran() { return b_.get(overran_); }

 private:
  /// Slots for copies of one array, in a Var for each type of scalar.
  using Copies = std::map<ir::TypeId, ir::Value>;
  enum class Move : uint8_t { Save, Restore };

  struct LoopVars {
    ir::Value count;
    std::vector<ir::Value> state, frozen;
    std::vector<Copies> arrays;
  };

  ir::Value slotOf(ir::Value value, bool writing);
  ir::Value slotOf(ir::Value loop, ir::Value iteration, bool writing);
  ir::Value clamped(ir::Value iteration, Bound bound, bool writing);
  Copies makeCopies(ir::Value array, uint32_t slots);
  void move(Move way, ir::Value array, const Copies& copies, ir::Value slot);

  ir::Rewriter& rewriter_;
  const ir::Body& old_;
  ir::FlowBuilder& b_;
  const Activity& activity_;
  const ir::Nesting& nesting_;
  const Plan& plan_;
  ir::Cell overran_;
  std::unordered_map<ir::Value, ir::Value> kept_;
  std::unordered_map<ir::Value, LoopVars> loops_;
  std::unordered_map<ir::Value, ir::Value> iterations_;
};

}  // namespace ombre::autodiff
