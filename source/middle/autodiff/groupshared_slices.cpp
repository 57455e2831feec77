#include "middle/autodiff/groupshared_slices.h"

namespace ombre::autodiff {
namespace {

using ir::Op;
using ir::Value;

// The outermost arrays are dealt out by element. What is in no array goes to the first thread.

void countShare(const ir::Types& types, ir::TypeId type, uint32_t threads, uint32_t times,
                std::map<ir::TypeId, uint32_t>& counts) {
  if (types[type].kind == ir::Kind::Array)
    return countShare(types, types[type].element, 1, times * ((types[type].count + threads - 1) / threads), counts);
  if (!types.isAggregate(type)) counts[type] += times;
  for (uint32_t i = 0; types.isAggregate(type) && i < types.partCount(type); ++i)
    countShare(types, types.part(type, i), threads, times, counts);
}

void visitShare(ir::FlowBuilder& b, Value address, bool isOwn, Callback<void(Value)> visit) {
  const ir::Types& types = b.types();
  const ir::TypeId held = b.pointee(address);
  const Value thread = b.emit(Op::GroupIndex, ir::kU32, {});
  if (!types.isAggregate(held))
    return b.when(isOwn ? b.boolean(true) : b.compare(Op::Eq, thread, b.u32(0)), [&] { visit(address); });
  if (types[held].kind != ir::Kind::Array) {
    for (uint32_t i = 0; i < types.partCount(held); ++i) visitShare(b, b.access(address, b.u32(i)), isOwn, visit);
    return;
  }
  if (isOwn) return b.repeat(types[held].count, [&](Value at) { visitShare(b, b.access(address, at), true, visit); });
  Value threads = b.u32(1);
  for (const uint32_t axis : {0, 1, 2}) threads = b.mul(threads, b.emit(Op::GroupSize, ir::kU32, {b.u32(axis)}));
  const ir::Cell at = b.declare(thread);
  const auto inRange = [&] { return b.compare(Op::Lt, b.get(at), b.u32(types[held].count)); };
  b.when(inRange(), [&] {
    b.loop({}, [&] {
      visitShare(b, b.access(address, b.get(at)), true, visit);
      b.set(at, b.add(b.get(at), threads));
      return inRange();
    });
  });
}

}  // namespace

std::map<ir::TypeId, uint32_t> sizeOfShare(const ir::Types& types, ir::TypeId whole, uint32_t threads) {
  std::map<ir::TypeId, uint32_t> counts;
  countShare(types, whole, threads, 1, counts);
  return counts;
}

void forEachInShare(ir::FlowBuilder& b, Value whole, Callback<void(Value)> visit) {
  visitShare(b, whole, false, visit);
}

void waitForGroup(ir::FlowBuilder& b) {
  b.emit(Op::Barrier, ir::kVoid, {b.u32(ir::kSharedMemory | ir::kWaitForGroup)});
}

}  // namespace ombre::autodiff
