// Thread coarsening, for a CPU driver, which runs the subgroups of a work group one after another. A few threads do the
// work of all, and the others end at once. That repays in two ways: see interleaving.cpp and turns.cpp.
//
//   body   ->   if lane_count < 16 { if %thread < %workers { the work of several threads } } else { body }
//
// The threads must not meet in subgroup operations of the source's own, nor poll memory. Wider subgroups run a copy of
// the body that is left as it was.

#include "middle/opt/coarsening.h"

#include <set>

#include "ir/dependence.h"
#include "ir/effects.h"
#include "ir/nesting.h"
#include "middle/opt/cost_model.h"
#include "middle/opt/lanes.h"
#include "middle/opt/passes.h"

namespace ombre::opt {
namespace {

using ir::Op;
using ir::Value;

/// Drops all that only wide subgroups run.
class Narrower : public ir::Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  void rewrite(Value value) override {
    const bool asksForMany = old.op(value) == Op::Le && old.op(old.operand(value, 0)) == Op::Const &&
                             old.op(old.operand(value, 1)) == Op::LaneCount &&
                             old[old.operand(value, 0)].imm >= uint64_t{2} * cost::cpu::kLanes;
    asksForMany ? bind(value, b.boolean(false)) : copy(value);
  }
};

ir::Body join(ir::Module& module, const ir::Body& narrow, const ir::Body& wide, const Target& target) {
  ir::Rewriter::Mapping first(module, narrow), second(module, wide);
  ir::FlowBuilder& b = first.builder;
  b.branch(
      Lanes(b, target).areNarrow(), [&] { ir::Rewriter(first).rewrite(narrow.entry); },
      [&] { ir::Rewriter(second, b).rewrite(wide.entry); });
  return std::move(first.made);
}

bool isIndexedByThread(const ir::Body& body, Value address) {
  bool found = false;
  ir::forEachIndex(body, address, [&](Value index) {
    found = found || body.op(index) == Op::DispatchThreadId || body.op(index) == Op::GroupIndex;
  });
  return found;
}

/// At indices that threads may share. They then race, and such code should give what it does when compiled plainly.
bool updatesInPlace(const ir::Module& module, const ir::Body& body) {
  std::set<uint64_t> loaded;
  return ir::anyInst(body, body.entry, [&](Value value) {
    const Op op = body.op(value);
    if (op != Op::Load && op != Op::Store) return false;
    const ir::Space space = ir::spaceOf(module.types, body, body.operand(value, 0));
    if (space != ir::Space::Storage && space != ir::Space::Device) return false;
    const uint64_t memory = ir::memoryOf(module.types, body, body.operand(value, 0));
    if (op == Op::Load) loaded.insert(memory);
    return op == Op::Store && loaded.contains(memory) && !isIndexedByThread(body, body.operand(value, 0));
  });
}

}  // namespace

Value idOfThread(ir::Rewriter& rewriter, Value id, Value thread, const std::array<uint32_t, 3>& groupSize) {
  const Op op = rewriter.old.op(id);
  if (op == Op::GroupIndex) return thread;
  if (op != Op::GroupThreadId && op != Op::DispatchThreadId) return {};
  ir::FlowBuilder& b = rewriter.b;
  const uint64_t axis = rewriter.old[rewriter.old.operand(id, 0)].imm;
  uint32_t below = 1;
  for (uint64_t lower = 0; lower < axis; ++lower) below *= groupSize.at(lower);
  const Value size = b.u32(groupSize.at(axis));
  Value inGroup = groupSize.at(axis) == 1 ? b.u32(0) : b.div(thread, b.u32(below));
  if (below * groupSize.at(axis) < groupSize[0] * groupSize[1] * groupSize[2])
    inGroup = b.binary(Op::Rem, inGroup, size);
  return op == Op::GroupThreadId ? inGroup : b.add(b.mul(b.emit(Op::GroupId, ir::kU32, {b.u32(axis)}), size), inGroup);
}

bool threadsAreIndependent(const ir::Module& module, const ir::Body& body) {
  const Table<Value, uint32_t> uses = ir::countUses(body);
  return !updatesInPlace(module, body) && !ir::anyInst(body, body.entry, [&](Value value) {
    const Op op = body.op(value);
    if (op == Op::Barrier) return (body[body.operand(value, 0)].imm & ir::kWaitForGroup) == 0;
    const uint8_t effects = ir::effectsOf(module, body, value);
    const bool mayPoll = uses[value] != 0 && (ir::isAtomic(op) || (op == Op::Load && (effects & ir::kWrites) != 0));
    return op == Op::Asm || op == Op::Varying || op == Op::LaneIndex || op == Op::Print || op == Op::Watch || mayPoll ||
           (effects & ir::kMeets) != 0;
  });
}

std::optional<ir::Body> coarsenThreads(ir::Module& module, const ir::Body& body,
                                       const std::optional<Coarsened>& interleaved, const Target& target) {
  const auto isSum = [&](Value value) { return body.op(value) == Op::AtomicAdd && body[value].imm != 0; };
  if (!interleaved && (target.threads() == 0 || !ir::anyInst(body, body.entry, isSum))) return std::nullopt;
  Coarsened narrow{ir::rewriteWith<Narrower>(module, interleaved ? interleaved->body : body),
                   interleaved ? interleaved->workers : target.threads()};
  removeDeadCode(module, narrow.body);
  if (std::optional<Coarsened> inTurns = takeTurns(module, narrow, target)) narrow = std::move(*inTurns);
  return narrow.workers == target.threads() ? std::nullopt : std::optional(join(module, narrow.body, body, target));
}

}  // namespace ombre::opt
