// Lockstep: the lanes of a subgroup stay in a loop, idle, until a vote ends it. When they leave at different times,
// drivers treat its counter as differing among them, and gather what one load would fetch. Lanes that have left also
// cannot help to sum atomics.
//
//   loop (%i) { body } while %c   ->   loop (%i, %on) { if %on { body; %on = %c } } while wave_any %on
//
// A CPU driver needs only the fresh counter to share loads, and would wait for each vote, so there lanes stay only for
// atomics. It leaves alone a loop whose own subgroup operations could tell. No result depends on which lanes vote
// together.

#include "ir/effects.h"
#include "ir/nesting.h"
#include "ir/rewriter.h"
#include "ir/uniformity.h"
#include "middle/opt/lanes.h"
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
  LockstepPass(Mapping& mapping, const Target& target)
      : Rewriter(mapping), target_(target), variations_(ir::guessVariations(old)) {}

  /// What the lanes would share if they stayed together.
  enum class Gain : uint8_t { None, Loads, Atomics };

  Gain gainOf(Value loop) const {
    if (old.op(loop) != Op::Loop || variations_[old.block(loop).yields[0]] == Variation::Uniform) return Gain::None;
    int loads = 0, atomics = 0;
    const bool meets = ir::anyInst(old, old[loop].blocks[0], [&](Value value) {
      const Op op = old.op(value);
      if ((op == Op::Load || op == Op::AtomicAdd) && variations_[old.operand(value, 0)] == Variation::Uniform)
        ++(op == Op::Load ? loads : atomics);
      return (ir::effectsOf(b.module(), old, value) & ir::kMeets) != 0 && op != Op::WaveAny;
    });
    if (meets || (atomics == 0 && loads < kAccessesWorthAVote)) return Gain::None;
    return atomics == 0 ? Gain::Loads : Gain::Atomics;
  }

 private:
  void rewrite(Value loop) override {
    const Gain gain = gainOf(loop);
    if (gain == Gain::None) return copy(loop);
    const ir::LoopFacts facts(old, loop);
    const ir::Block& block = old.block(loop);
    const Cells state = declareResults(loop);
    const ir::Cell running = b.declare(b.boolean(true)), count = b.declare(b.u32(0));
    Lanes lanes(b, target_);
    const Value leavesAlone = gain == Gain::Loads ? lanes.areOnCpu() : b.boolean(false);
    b.loop(ir::LoopHints::unpack(old[loop].imm), [&] {
      const Value iteration = b.get(count);
      bindParams(loop, facts, state);
      bindCounters(loop, facts, iteration);
      b.when(b.binary(Op::Or, leavesAlone, b.get(running)), [&] {
        Rewriter::rewrite(old[loop].blocks[0]);
        yield(old[loop].blocks[0], state);
        b.set(running, map(block.yields[0]));
      });
      b.set(count, b.add(iteration, b.u32(1)));
      const ir::Cell again = b.declare(b.get(running));
      b.when(b.unary(Op::Not, leavesAlone), [&] { b.set(again, lanes.any(b.get(running))); });
      return b.get(again);
    });
    bindResults(loop, state);
  }

  const Target& target_;
  Table<Value, Variation> variations_;
};

}  // namespace

std::optional<ir::Body> keepLanesInStep(ir::Module& module, const ir::Body& body, const Target& target) {
  ir::Rewriter::Mapping mapping(module, body);
  LockstepPass pass(mapping, target);
  return ir::anyInst(body, body.entry, [&](Value value) { return pass.gainOf(value) != LockstepPass::Gain::None; })
             ? std::optional(pass.run())
             : std::nullopt;
}

}  // namespace ombre::opt
