// Store coalescing. A GPU makes a transaction of each scalar that a lane writes far from the other lanes' scalars. So
// neighbouring lanes transpose the rows that they write, and write each row together.
//
//   store @out[8 * %t + k], %v[k]   ->   store @out[8 * (%t - %t % 8 + k) + %t % 8], lane k's %v[%t % 8]
//
// It needs a buffer that the thread writes in one block and does not read afterwards. Subgroups that are narrow, or not
// whole, store as before.

#include <unordered_map>

#include "ir/effects.h"
#include "ir/nesting.h"
#include "ir/uniformity.h"
#include "middle/opt/cost_model.h"
#include "middle/opt/passes.h"
#include "middle/opt/slots.h"
#include "middle/opt/tiles.h"

namespace ombre::opt {
namespace {

using ir::Op;
using ir::Value;

class StoreCoalescer : public ir::Rewriter {
 public:
  StoreCoalescer(Mapping& mapping, const Target& target) : Rewriter(mapping), target_(target), nesting_(old) {
    uint32_t lastFence = 0;
    ir::forEachInst(old, old.entry, [&](Value value) {
      const Op op = old.op(value);
      const bool isAccess = op == Op::Load || op == Op::Store || ir::isAtomic(op);
      const ir::Space space = isAccess ? ir::aliasingSpaceOf(types, old, old.operand(value, 0)) : ir::Space::Local;
      if (op == Op::Barrier || ir::isOpaque(op) || space == ir::Space::Device) lastFence = nesting_.position(value);
      if (space == ir::Space::Storage) note(writes_[memoryOf(value)], value);
    });
    std::erase_if(writes_, [&](const auto& entry) {
      const Writes& it = entry.second;
      return it.spoilt || it.columns.size() < cost::gpu::kShortestStoredRow ||
             nesting_.position(it.stores[0]) < lastFence;
    });
    if (writes_.empty()) return;
    const Table<Value, ir::Variation> variations = ir::guessVariations(old);
    std::erase_if(writes_,
                  [&](auto& entry) { return variations[entry.second.slot.element] == ir::Variation::Uniform; });
  }

  bool hasWork() const { return !writes_.empty(); }

 private:
  /// All that a thread writes to one buffer. It reads none of it later, so it cannot tell which lane did the writing.
  struct Writes {
    struct Scalar {
      Value stored;
      uint32_t component;
    };
    Slot slot;
    std::vector<Value> stores;
    std::map<int64_t, Scalar> columns;
    bool spoilt = false;
  };

  uint64_t memoryOf(Value access) const { return ir::memoryOf(types, old, old.operand(access, 0)); }

  void note(Writes& writes, Value access) const {
    if (writes.spoilt || (old.op(access) == Op::Load && writes.stores.empty())) return;
    const ir::BlockId block = nesting_.blockOf(access);
    std::optional<Slot> slot;
    if (old.op(access) == Op::Store && !nesting_.loopAround(block) &&
        writes.columns.size() < cost::registers::kStoredRow)
      slot = Slot::at(b.module(), old, old.operand(access, 0), target_);
    if (slot && writes.stores.empty()) writes.slot = *slot;
    writes.stores.push_back(access);
    writes.spoilt = !slot || !slot->sharesRowWith(writes.slot) || nesting_.blockOf(writes.stores[0]) != block;
    if (writes.spoilt) return;
    const Value stored = old.operand(access, 1);
    for (uint32_t i = 0; i < (ir::isScalar(old.type(stored)) ? 1 : types.partCount(old.type(stored))); ++i)
      writes.columns[slot->column + i] = {stored, i};
  }

  void rewrite(Value value) override {
    const auto found = old.op(value) == Op::Store ? writes_.find(memoryOf(value)) : writes_.end();
    if (found == writes_.end()) return copy(value);
    if (value == found->second.stores.back()) write(rowOf(found->second));
  }

  Row rowOf(const Writes& writes) {
    Row row{writes.slot.array(*this), writes.slot.base(*this)};
    for (const auto& [column, scalar] : writes.columns) {
      const Value stored = map(scalar.stored);
      row.columns[column] = ir::isScalar(b.type(stored))
                                ? stored
                                : b.emit(Op::Extract, writes.slot.scalar, {stored, b.u32(scalar.component)});
    }
    return row;
  }

  /// The stores stay outside the branch, where lavapipe checks no bounds.
  void write(const Row& row) {
    std::vector<std::pair<ir::Cell, ir::Cell>> stores;
    for (const auto& [column, scalar] : row.columns)
      stores.emplace_back(b.declare(b.add(row.base, b.u32(static_cast<uint32_t>(column)))), b.declare(scalar));
    Lanes lanes(b, target_);
    auto next = stores.begin();
    b.when(lanes.areAllOnGpu(), [&] {
      writeInTiles(b, lanes, row, Gaps::Repeat, [&](Value index, Value scalar) {
        if (next == stores.end()) return b.store(b.access(row.array, index), scalar);
        b.set(next->first, index);
        b.set(next++->second, scalar);
      });
    });
    for (const auto& [index, scalar] : stores) b.store(b.access(row.array, b.get(index)), b.get(scalar));
  }

  const Target& target_;
  ir::Nesting nesting_;
  std::unordered_map<uint64_t, Writes> writes_;
};

}  // namespace

std::optional<ir::Body> coalesceStores(ir::Module& module, const ir::Body& body, const Target& target) {
  ir::Rewriter::Mapping mapping(module, body);
  StoreCoalescer coalescer(mapping, target);
  return coalescer.hasWork() ? std::optional(coalescer.run()) : std::nullopt;
}

}  // namespace ombre::opt
