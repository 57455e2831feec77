#include "middle/autodiff/aliasing.h"

#include <map>

#include "ir/effects.h"

namespace ombre::autodiff {

using ir::Op;
using ir::Value;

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
    if (op == Op::AtomicAdd && nesting.isDeferred(value, block)) note(added, body.operand(value, 0));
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
