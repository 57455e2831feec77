// Lockstep, for loops that lanes leave at different times. Those that have left cannot help to sum atomics, so they
// stay, idle, until a vote ends the loop.
//
//   loop (%i) { body } while %c   ->   loop (%i, %on) { if %on { body; %on = %c } } while wave_any %on
//
// A counter that only some lanes step also differs among them, as a driver sees it, which then gathers what one load
// would fetch. So the counters are derived from one that steps in every iteration. Loads need no more than that.
//
// It leaves alone a loop whose own subgroup operations could tell. No result depends on which lanes vote together.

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

class LockstepPass : public ir::Rewriter {
 public:
  LockstepPass(Mapping& mapping, const Target& target)
      : Rewriter(mapping), target_(target), variations_(ir::guessVariations(old)) {}

  /// What the lanes would share if they stayed together.
  enum class Gain : uint8_t { None, Loads, Atomics };

  Gain gainOf(Value loop) const {
    if (old.op(loop) != Op::Loop || variations_[old.block(loop).yields[0]] == Variation::Uniform) return Gain::None;
    bool loads = false, adds = false;
    const bool meets = ir::anyWithin(old, loop, [&](Value value) {
      const Op op = old.op(value);
      if ((op == Op::Load || op == Op::AtomicAdd) && variations_[old.operand(value, 0)] == Variation::Uniform)
        (op == Op::Load ? loads : adds) = true;
      return (ir::effectsOf(b.module(), old, value) & ir::kMeets) != 0 && op != Op::WaveMax;
    });
    if (adds && !meets) return Gain::Atomics;
    return loads && stepsInABranch(loop) ? Gain::Loads : Gain::None;
  }

 private:
  bool stepsInABranch(Value loop) const {
    const ir::LoopFacts facts(old, loop);
    const ir::Block& block = old.block(loop);
    for (size_t i = 0; i < block.params.size(); ++i)
      if (facts.step(i) && facts.next(i) != block.yields[i + 1]) return true;
    return false;
  }

  void rewrite(Value loop) override {
    const Gain gain = gainOf(loop);
    if (gain == Gain::None) return copy(loop);
    const ir::LoopFacts facts(old, loop);
    const Cells state = declareResults(loop);
    const ir::Cell running = b.declare(b.boolean(true)), count = b.declare(b.u32(0));
    b.loop(ir::LoopHints::unpack(old[loop].imm), [&] {
      const Value iteration = b.get(count);
      bindParams(loop, facts, state);
      bindCounters(loop, facts, iteration);
      b.when(gain == Gain::Atomics ? b.get(running) : b.boolean(true), [&] {
        Rewriter::rewrite(old[loop].blocks[0]);
        yield(old[loop].blocks[0], state);
        b.set(running, map(old.block(loop).yields[0]));
      });
      b.set(count, b.add(iteration, b.u32(1)));
      const Value goesOn = b.get(running);
      return gain == Gain::Atomics ? Lanes(b, target_).any(goesOn) : goesOn;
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
