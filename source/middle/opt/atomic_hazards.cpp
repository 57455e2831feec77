#include "middle/opt/atomic_hazards.h"

#include <algorithm>

#include "ir/effects.h"

namespace ombre::opt {

using ir::Op;
using ir::Value;

AtomicHazards::AtomicHazards(const ir::Module& module, const ir::Body& body, const ir::Nesting& nesting,
                             Callback<bool(Value)> isAdd)
    : types_(module.types), body_(body), nesting_(nesting), others_(module, body, nesting, isAdd) {
  ir::forEachInst(body, body.entry, [&](Value value) {
    if (body.op(value) == Op::Barrier) barriers_.push_back(value);
  });
}

bool AtomicHazards::follow(Value add) const {
  const Value address = body_.operand(add, 0);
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
  return others_.usesBefore(address, first) !=
         others_.usesBefore(address, isFenced ? positionOf(*barrier) : nesting_.end(body_.entry));
}

}  // namespace ombre::opt
