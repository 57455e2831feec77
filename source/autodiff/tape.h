#pragma once

#include "autodiff/plan.h"
#include "ir/rewriter.h"

namespace ombre::autodiff {

/// The Vars that a Plan calls for, and the reading and writing of them.
class Tape {
 public:
  Tape(ir::Rewriter& rewriter, const ir::Nesting& nesting, const Plan& plan);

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
  /// Binds them to what was stored; the arrays in new Vars.
  void restore(ir::Value loop, ir::Value iteration);
  /// The Var that holds how often the Loop ran.
  ir::Value countOf(ir::Value loop) const { return loops_.at(loop).count; }

  /// Whether some loop has so far passed a [MaxIters] that its tape relies on.
  ir::Value overran() { return b_.get(overran_); }

 private:
  struct LoopVars {
    ir::Value count;
    std::vector<ir::Value> state, arrays, frozen;
  };

  ir::Value slotOf(ir::Value value, bool writing);
  ir::Value slotOf(ir::Value loop, ir::Value iteration, bool writing);
  ir::Value clamped(ir::Value iteration, Bound bound, bool writing);
  /// Visits each element of the old `var`, and its place in a slot of `store`.
  void forEachElement(ir::Value var, ir::Value store, ir::Value slot, Callback<void(ir::Value, ir::Value)> visit);

  ir::Rewriter& rewriter_;
  const ir::Body& old_;
  ir::FlowBuilder& b_;
  const ir::Nesting& nesting_;
  const Plan& plan_;
  ir::Cell overran_;
  std::unordered_map<ir::Value, ir::Value> kept_;
  std::unordered_map<ir::Value, LoopVars> loops_;
  std::unordered_map<ir::Value, ir::Value> iterations_;
};

}  // namespace ombre::autodiff
