#include "middle/opt/accesses.h"

#include <algorithm>

#include "ir/effects.h"

namespace ombre::opt {
namespace {

size_t countBelow(const std::vector<uint32_t>& positions, uint32_t position) {
  return std::ranges::lower_bound(positions, position) - positions.begin();
}

}  // namespace

using ir::Op;
using ir::Value;

Accesses::Accesses(const ir::Module& module, const ir::Body& body, const ir::Nesting& nesting,
                   Callback<bool(Value)> isLeftOut)
    : types_(module.types), body_(body) {
  ir::forEachInst(body, body.entry, [&](Value value) {
    const Op op = body.op(value);
    const uint32_t position = nesting.position(value);
    if ((ir::effectsOf(module, body, value) & (ir::kReads | ir::kWrites)) == 0 || isLeftOut(value)) return;
    if (op != Op::Load && op != Op::Store && !ir::isAtomic(op)) return fences_.push_back(position);
    const Value address = body.operand(value, 0);
    (op == Op::Load ? loads_ : writes_)[ir::memoryOf(types_, body, address)].push_back(position);
    if (op == Op::Load) return;
    const ir::Space space = ir::aliasingSpaceOf(types_, body, address);
    if (space == ir::Space::Storage) writesToBuffers_.push_back(position);
    if (space == ir::Space::Device) writesThroughPointers_.push_back(position);
  });
}

size_t Accesses::countBefore(const ByMemory& all, Value address, uint32_t position) const {
  const auto found = all.find(ir::memoryOf(types_, body_, address));
  return found == all.end() ? 0 : countBelow(found->second, position);
}

size_t Accesses::writesBefore(Value address, uint32_t position) const {
  const ir::Space space = ir::aliasingSpaceOf(types_, body_, address);
  size_t count = countBefore(writes_, address, position) + countBelow(fences_, position);
  // A pointer may lead into any buffer.
  if (space == ir::Space::Storage || space == ir::Space::Device) count += countBelow(writesThroughPointers_, position);
  if (space == ir::Space::Device) count += countBelow(writesToBuffers_, position);
  return count;
}

size_t Accesses::loadsBefore(Value address, uint32_t position) const { return countBefore(loads_, address, position); }

size_t Accesses::usesBefore(Value address, uint32_t position) const {
  return countBefore(loads_, address, position) + countBefore(writes_, address, position);
}

}  // namespace ombre::opt
