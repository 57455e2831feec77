#include "middle/autodiff/strip_mine.h"

#include "ir/rewriter.h"
#include "middle/autodiff/groupshared_slices.h"

namespace ombre::autodiff {
namespace {

using ir::Op;
using ir::Value;

class StripMiner : public ir::Rewriter {
 public:
  StripMiner(Mapping& mapping, const WantedLoops& wanted) : Rewriter(mapping), wanted_(wanted) {}

 private:
  void rewrite(Value value) override {
    if (!wanted_.snapshots.contains(value)) return copyInStrips(value);
    const Cells results = declareResults(value);
    b.loop({}, [&] {
      waitForGroup(b);
      copyInStrips(value);
      takeResults(value, results);
      return b.boolean(false);
    });
    bindResults(value, results);
  }

  void copyInStrips(Value loop) {
    const auto found = wanted_.strips.find(loop);
    if (found == wanted_.strips.end()) return copy(loop);
    const uint32_t length = found->second;
    const Bound bound = boundOf(old, loop);
    const uint32_t strips = bound.most / length + (bound.most % length != 0 ? 1 : 0);
    const ir::LoopFacts facts(old, loop);
    const Cells state = declareResults(loop);
    const ir::Cell again = b.declare(b.boolean(true)), stripsDone = b.declare(b.u32(0));
    const auto countsBelow = [&](ir::Cell count, uint32_t limit) {
      b.set(count, b.add(b.get(count), b.u32(1)));
      return b.binary(Op::And, b.get(again), b.compare(Op::Lt, b.get(count), b.u32(limit)));
    };
    // Strips are long, so there are likely few.
    b.loop({strips == 0 ? 2 : strips}, [&] {
      const ir::Cell done = b.declare(b.u32(0));
      // Mesa 26 can go on unrolling such a pair of loops for ever.
      b.loop({0, ir::Unroll::Never}, [&] {
        bindParams(loop, facts, state);
        Rewriter::rewrite(old[loop].blocks[0]);
        yield(old[loop].blocks[0], state);
        b.set(again, map(old.block(loop).yields[0]));
        return countsBelow(done, length);
      });
      return bound.proven ? countsBelow(stripsDone, strips) : b.get(again);
    });
    bindResults(loop, state);
  }

  const WantedLoops& wanted_;
};

}  // namespace

ir::Body stripMineLoops(ir::Module& module, const ir::Body& body, const WantedLoops& wanted) {
  return ir::rewriteWith<StripMiner>(module, body, wanted);
}

}  // namespace ombre::autodiff
