#include "middle/opt/atomic_hazards.h"

#include <algorithm>

#include "ir/effects.h"

namespace ombre::opt {

using ir::Op;
using ir::Value;

void AtomicHazards::note(Value value) {
  const Op op = body_.op(value);
  if (op == Op::Barrier) barriers_.push_back(value);
  if (op != Op::Load && op != Op::Store && !ir::isAtomic(op)) return;
  const Value address = body_.operand(value, 0);
  // The load of a buffer's handle has the buffer's memoryOf.
  if (ir::spaceOf(types_, body_, address) != ir::Space::Uniform)
    positions_[ir::memoryOf(types_, body_, address)].push_back(nesting_.position(value));
}

bool AtomicHazards::follow(Value add) const {
  const Value address = body_.operand(add, 0);
  const auto found = positions_.find(ir::memoryOf(types_, body_, address));
  if (found == positions_.end()) return false;
  const bool isShared = ir::spaceOf(types_, body_, address) == ir::Space::Shared;
  const uint64_t bits = ir::kWaitForGroup | (isShared ? ir::kSharedMemory : ir::kDeviceMemory);
  const auto positionOf = [&](Value value) { return nesting_.position(value); };
  const auto barrier = std::find_if(
      std::ranges::upper_bound(barriers_, positionOf(add), {}, positionOf), barriers_.end(), [&](Value each) {
        return (body_[body_.operand(each, 0)].imm & bits) == bits && nesting_.contains(nesting_.blockOf(each), add);
      });
  const bool isFenced = barrier != barriers_.end();
  uint32_t first = positionOf(add);
  nesting_.forEachLoop(add, isFenced ? nesting_.blockOf(*barrier) : body_.entry,
                       [&](Value loop) { first = positionOf(loop); });
  const auto next = std::ranges::upper_bound(found->second, first);
  return next != found->second.end() && (!isFenced || *next < positionOf(*barrier));
}

}  // namespace ombre::opt
