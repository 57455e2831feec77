// Lockstep: the lanes of a subgroup stay in a loop, idle, until a vote ends it. When they leave at different times,
// drivers treat its counter as differing among them, and gather what one load would fetch. Lanes that have left also
// cannot help to sum atomics.
//
//   loop (%i) { body } while %c   ->   loop (%i, %on) { if %on { body; %on = %c } } while wave_any %on
//
// It leaves alone a loop whose own subgroup operations could tell. No result depends on which lanes vote together.

#include "ir/effects.h"
#include "ir/nesting.h"
#include "ir/rewriter.h"
#include "ir/uniformity.h"
#include "middle/opt/passes.h"

namespace ombre::opt {
namespace {

using ir::Op;
using ir::Value;
using ir::Variation;

/// A vote costs about as much as this many gathers.
constexpr int kAccessesWorthAVote = 2;

class LockstepPass : public ir::Rewriter {
 public:
  explicit LockstepPass(Mapping& mapping) : Rewriter(mapping), variations_(ir::guessVariations(old)) {}

  bool gains(Value loop) const {
    if (old.op(loop) != Op::Loop || variations_[old.block(loop).yields[0]] == Variation::Uniform) return false;
    int accesses = 0;
    const bool meets = ir::anyInst(old, old[loop].blocks[0], [&](Value value) {
      const Op op = old.op(value);
      if ((op == Op::Load || op == Op::AtomicAdd) && variations_[old.operand(value, 0)] == Variation::Uniform)
        accesses += op == Op::Load ? 1 : kAccessesWorthAVote;
      return (ir::effectsOf(b.module(), old, value) & ir::kMeets) != 0 && op != Op::WaveAny;
    });
    return !meets && accesses >= kAccessesWorthAVote;
  }

 private:
  void rewrite(Value loop) override {
    if (!gains(loop)) return copy(loop);
    const ir::LoopFacts facts(old, loop);
    const ir::Block& block = old.block(loop);
    const Cells state = declareResults(loop);
    const ir::Cell running = b.declare(b.boolean(true)), count = b.declare(b.u32(0));
    b.loop(ir::LoopHints::unpack(old[loop].imm), [&] {
      const Value iteration = b.get(count);
      bindParams(loop, facts, state);
      bindCounters(loop, facts, iteration);
      b.when(b.get(running), [&] {
        Rewriter::rewrite(old[loop].blocks[0]);
        yield(old[loop].blocks[0], state);
        b.set(running, map(block.yields[0]));
      });
      b.set(count, b.add(iteration, b.u32(1)));
      return b.emit(Op::WaveAny, ir::kBool, {b.get(running)});
    });
    bindResults(loop, state);
  }

  Table<Value, Variation> variations_;
};

}  // namespace

std::optional<ir::Body> keepLanesInStep(ir::Module& module, const ir::Body& body) {
  ir::Rewriter::Mapping mapping(module, body);
  LockstepPass pass(mapping);
  return ir::anyInst(body, body.entry, [&](Value value) { return pass.gains(value); }) ? std::optional(pass.run())
                                                                                       : std::nullopt;
}

}  // namespace ombre::opt
