#include "middle/autodiff/aliasing.h"

#include <map>
#include <set>

#include "ir/effects.h"

namespace ombre::autodiff {

using ir::Op;
using ir::Value;

std::vector<uint64_t> memoriesOf(const Activity& activity, Value address) {
  const ir::Body& body = activity.body();
  const ir::Types& types = activity.module().types;
  if (ir::spaceOf(types, body, address) != ir::Space::Device) return {ir::memoryOf(types, body, address)};
  std::vector<uint64_t> memories;
  std::set<Value> seen;
  std::vector<Value> pending{address};
  const auto follow = [&](Value source) {
    if (types[body.type(source)].kind == ir::Kind::Ref) pending.push_back(source);
  };
  while (!pending.empty()) {
    const Value pointer = ir::rootOf(body, pending.back());
    pending.pop_back();
    if (!seen.insert(pointer).second) continue;
    const Op op = body.op(pointer);
    if (op == Op::Param || op == Op::Result || op == Op::Select) {
      activity.dependence().forEachNeed(pointer, follow);
    } else if (const Value var = op == Op::Load ? ir::varOf(body, body.operand(pointer, 0)) : Value()) {
      for (const Value write : activity.dependence().writesTo(var)) follow(body.operand(write, 1));
    } else {
      memories.push_back(ir::memoryOf(types, body, pointer));
    }
  }
  return memories;
}

bool passesAdjointsThroughMemory(const Activity& activity, ir::BlockId block) {
  const ir::Body& body = activity.body();
  const ir::BlockId root = activity.derivative().block;
  std::set<uint64_t> added, read;
  bool stores = false;
  ir::forEachInst(body, block, [&](Value value) {
    const Op op = body.op(value);
    const bool isMarker = (op == Op::DiffIn || op == Op::DiffOut) && activity.isOwn(value);
    const bool isAccess = op == Op::Load || op == Op::Store || ir::isAtomic(op);
    if (!isMarker && !(isAccess && activity.nesting().isDeferred(value, root))) return;
    const Value address = body.operand(value, isMarker ? 1 : 0);
    if (ir::varOf(body, address) || (op == Op::Load && ir::effectsOf(activity.module(), body, value) == ir::kPure))
      return;
    const bool adds = op == Op::DiffIn || op == Op::AtomicAdd;
    stores = stores || (!adds && op != Op::Load && !isMarker);
    for (const uint64_t memory : memoriesOf(activity, address)) (adds ? added : read).insert(memory);
  });
  return stores || std::ranges::any_of(read, [&](uint64_t memory) { return added.contains(memory); });
}

std::vector<std::pair<Value, Value>> pointersTakenToDiffer(const Activity& activity) {
  constexpr size_t kMostPairs = 256;
  const ir::Body& body = activity.body();
  const ir::Types& types = activity.module().types;
  const ir::Nesting& nesting = activity.nesting();
  const ir::BlockId block = activity.derivative().block;
  using Pointers = std::map<uint64_t, Value>;  // By memoryOf.
  Pointers read, added;
  const auto note = [&](Pointers& pointers, Value address) {
    const Value root = ir::rootOf(body, address);
    const ir::Type& pointer = types[body.type(root)];
    if (pointer.space == ir::Space::Device && ir::isFloat(types.scalarOf(pointer.element)) &&
        ir::isParameter(types, body, root))
      pointers.emplace(ir::memoryOf(types, body, root), root);
  };
  ir::forEachInst(body, block, [&](Value value) {
    const Op op = body.op(value);
    if (op == Op::Load && !nesting.isDeferred(value, block)) note(read, body.operand(value, 0));
    if (op == Op::DiffStore || (op == Op::AtomicAdd && nesting.isDeferred(value, block)))
      note(added, body.operand(value, 0));
    if (op == Op::DiffIn && activity.isOwn(value) && activity.isActive(value)) note(added, body.operand(value, 1));
  });
  std::vector<std::pair<Value, Value>> pairs;
  for (const auto& [one, first] : read) {
    for (const auto& [other, second] : added) {
      if (pairs.size() == kMostPairs) return pairs;
      if (one != other && body.type(first) == body.type(second)) pairs.emplace_back(first, second);
    }
  }
  return pairs;
}

}  // namespace ombre::autodiff
