#pragma once

#include "base/callback.h"
#include "ir/function.h"

namespace ombre::ir {

/// Calls `visit` on each instruction of a block and of the blocks within it, in order, outer ones first.
template <class Visit>
void forEachInst(const Body& body, BlockId block, const Visit& visit) {
  for (const Value value : body[block].insts) {
    visit(value);
    for (const BlockId inner : body[value].blocks)
      if (inner) forEachInst(body, inner, visit);
  }
}

/// Whether `test` holds for any of them.
template <class Test>
bool anyInst(const Body& body, BlockId block, const Test& test) {
  for (const Value value : body[block].insts) {
    if (test(value)) return true;
    for (const BlockId inner : body[value].blocks)
      if (inner && anyInst(body, inner, test)) return true;
  }
  return false;
}

/// These two do the same for the blocks of an instruction, if it has any.
template <class Visit>
void forEachWithin(const Body& body, Value region, const Visit& visit) {
  for (const BlockId block : body[region].blocks)
    if (block) forEachInst(body, block, visit);
}

template <class Test>
bool anyWithin(const Body& body, Value region, const Test& test) {
  for (const BlockId block : body[region].blocks)
    if (block && anyInst(body, block, test)) return true;
  return false;
}

/// Where each value and block stands. Positions count through the function as it is written.
class Nesting {
 public:
  explicit Nesting(const Body& body);

  /// None for constants and globals.
  BlockId blockOf(Value value) const { return values_[value].block; }
  /// None for the entry block.
  Value ownerOf(BlockId block) const { return blocks_[block].owner; }
  BlockId parentOf(BlockId block) const { return blockOf(ownerOf(block)); }
  uint32_t position(Value value) const { return values_[value].position; }
  uint32_t begin(BlockId block) const { return blocks_[block].begin; }
  uint32_t end(BlockId block) const { return blocks_[block].end; }
  bool contains(BlockId block, Value value) const {
    return position(value) >= begin(block) && position(value) < end(block);
  }
  bool contains(BlockId outer, BlockId inner) const {
    return begin(inner) >= begin(outer) && begin(inner) < end(outer);
  }

  /// The innermost Loop or BackwardRule around a block, the block's own included; or none.
  Value loopAround(BlockId block) const { return blocks_[block].loop; }
  Value deferAround(BlockId block) const { return blocks_[block].defer; }
  /// Visits the Loops that lie within `outer` and around `value`, from the inside out.
  void forEachLoop(Value value, BlockId outer, Callback<void(Value)> visit) const;
  /// Whether a BackwardRule within `outer` puts `value` off.
  bool isDeferred(Value value, BlockId outer) const {
    const Value defer = deferAround(blockOf(value));
    return defer && contains(outer, defer);
  }

 private:
  struct ValuePlace {
    BlockId block;
    uint32_t position = 0;
  };
  struct BlockPlace {
    Value owner, loop, defer;
    uint32_t begin = 0, end = 0;
  };

  void number(const Body& body, BlockId block, BlockPlace place, uint32_t& next);

  Table<Value, ValuePlace> values_;
  Table<BlockId, BlockPlace> blocks_;
};

}  // namespace ombre::ir
