// A Loop keeps an array whole, at each iteration, or load by load, within a bound. Another Loop around it gives the
// best of both: the outer one keeps the array now and then, and needs no bound.

#include "middle/autodiff/strip_mine.h"

#include "ir/effects.h"
#include "ir/rewriter.h"
#include "middle/autodiff/groupshared_slices.h"
#include "middle/autodiff/must_store.h"

namespace ombre::autodiff {
namespace {

using ir::Op;
using ir::Value;

class Reshaper : public ir::Rewriter {
 public:
  Reshaper(Mapping& mapping, const Reshaping& wanted) : Rewriter(mapping), wanted_(wanted) {}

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

  const Reshaping& wanted_;
};

bool loopsOverArray(const ir::Module& module, const ir::Body& body, ir::BlockId block) {
  const auto readsArray = [&](Value value) {
    if (body.op(value) != Op::Load) return false;
    const Value address = body.operand(value, 0);
    return ir::varOf(body, address) || ir::spaceOf(module.types, body, address) == ir::Space::Shared;
  };
  return ir::anyInst(body, block, [&](Value value) {
    return body.op(value) == Op::Loop && ir::anyInst(body, body[value].blocks[0], readsArray);
  });
}

}  // namespace

std::optional<ir::Body> stripMineLoops(ir::Module& module, const ir::Body& body, const Options& options) {
  std::optional<Activity> activity;
  Reshaping wanted;
  ir::forEachInst(body, body.entry, [&](Value value) {
    if (body.op(value) != Op::Reverse || !isInnermostDerivative(body, value) ||
        !loopsOverArray(module, body, body[value].blocks[0]))
      return;
    if (!activity) activity.emplace(module, body);
    activity->analyse(value);
    findUnrepeatable(*activity, options, wanted);
  });
  if (wanted.strips.empty() && wanted.snapshots.empty()) return std::nullopt;
  return ir::rewriteWith<Reshaper>(module, body, wanted);
}

}  // namespace ombre::autodiff
