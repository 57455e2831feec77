// Jump threading, of branches on one condition that have only a little code between them. That code is copied to both
// sides, and the later branch can then reuse what the earlier one computed. A call that returns early, a loss, and the
// call's derivative are such a sequence, which loop fusion cannot join, as the derivative needs the loss.
//
//   %y = if %c { A } else { B }          if %c { A; %d = loss %y; C }
//   %d = loss %y                    ->   else  { B; %d = loss %y; D }
//   if %c { C } else { D }
//
// It needs all derivatives to have been taken, and leaves the loops of A and C side by side for fusion.

#include <unordered_map>
#include <unordered_set>

#include "ir/effects.h"
#include "ir/rewriter.h"
#include "middle/opt/cost_model.h"
#include "middle/opt/passes.h"

namespace ombre::opt {
namespace {

using ir::Op;
using ir::Value;

class JumpThreader : public ir::Rewriter {
 public:
  explicit JumpThreader(Mapping& mapping) : Rewriter(mapping) { search(old.entry); }

  bool hasWork() const { return !threads_.empty(); }

 private:
  void search(ir::BlockId block) {
    const ir::Values insts = old[block].insts;
    for (size_t first = 0; first < insts.size(); ++first) {
      const size_t last = old.op(insts[first]) == Op::If ? lastToJoin(insts, first) : first;
      const ir::Values thread = insts.subspan(first, last - first + 1);
      if (last != first) threads_[insts[first]] = thread;
      for (const Value value : thread) {
        for (const ir::BlockId inner : old[value].blocks)
          if (inner) search(inner);
      }
      first = last;
    }
  }

  size_t lastToJoin(ir::Values insts, size_t first) const {
    size_t last = first, stores = 0;
    uint32_t copied = 0;
    for (size_t at = first + 1; at < insts.size(); ++at) {
      const Value value = insts[at];
      if (old.op(value) == Op::If && old.operand(value, 0) == old.operand(insts[first], 0)) {
        if (old[value].origin.loc != old[insts[first]].origin.loc) break;  // They would have little to share.
        last = at;
        continue;
      }
      const bool isStore = old.op(value) == Op::Store;
      stores += isStore ? 1 : 0;
      copied += ir::costOf(old.op(value));
      // A longer row of stores is better left in one block, to be coalesced.
      if ((!isStore && ir::effectsOf(b.module(), old, value) != ir::kPure) || stores == cost::gpu::kShortestStoredRow ||
          copied > cost::size::kCopiedToBothSides)
        break;
    }
    return last;
  }

  void rewrite(Value value) override {
    const auto thread = threads_.find(value);
    if (thread != threads_.end()) return join(thread->second);
    // What is pure is made a third time, for the code that follows.
    if (!joined_.contains(value) || ir::effectsOf(b.module(), old, value) == ir::kPure) copy(value);
  }

  void join(ir::Values thread) {
    std::vector<Cells> results;
    for (const Value value : thread) results.push_back(declareResults(value));
    const auto run = [&](int side) {
      for (size_t i = 0; i < thread.size(); ++i) {
        standAt(thread[i]);
        if (old.op(thread[i]) != Op::If) {
          copy(thread[i]);
          continue;
        }
        Rewriter::rewrite(old[thread[i]].blocks[side]);
        yield(old[thread[i]].blocks[side], results[i]);
        bindResults(thread[i], results[i]);
      }
    };
    b.branch(
        map(old.operand(thread[0], 0)), [&] { run(0); }, [&] { run(1); });
    for (size_t i = 0; i < thread.size(); ++i) bindResults(thread[i], results[i]);
    joined_.insert(thread.begin(), thread.end());
  }

  std::unordered_map<Value, ir::Values> threads_;  // By their first If, up to their last.
  std::unordered_set<Value> joined_;
};

}  // namespace

std::optional<ir::Body> threadJumps(ir::Module& module, const ir::Body& body) {
  ir::Rewriter::Mapping mapping(module, body);
  JumpThreader threader(mapping);
  return threader.hasWork() ? std::optional(threader.run()) : std::nullopt;
}

}  // namespace ombre::opt
