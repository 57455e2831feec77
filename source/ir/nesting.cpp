#include "ir/nesting.h"

namespace ombre::ir {

Nesting::Nesting(const Body& body) : values_(body.insts.size()), blocks_(body.blocks.size()) {
  uint32_t next = 1;
  number(body, body.entry, {}, next);
}

void Nesting::number(const Body& body, BlockId block, BlockPlace place, uint32_t& next) {
  place.begin = next++;
  for (const Value param : body[block].params) values_[param] = {block, place.begin};
  for (const Value value : body[block].insts) {
    const Inst& inst = body[value];
    values_[value] = {block, next++};
    if (!inst.blocks[0]) continue;
    const BlockPlace inside{value, inst.op == Op::Loop ? value : place.loop,
                            inst.op == Op::BackwardRule ? value : place.defer};
    for (const BlockId inner : inst.blocks)
      if (inner) number(body, inner, inside, next);
    for (size_t i = 0; i < body.resultCount(value); ++i) values_[Body::result(value, i)] = values_[value];
  }
  place.end = next;
  blocks_[block] = place;
}

void Nesting::forEachLoop(Value value, BlockId outer, Callback<void(Value)> visit) const {
  for (Value loop = loopAround(blockOf(value)); loop && contains(outer, loop); loop = loopAround(blockOf(loop)))
    visit(loop);
}

}  // namespace ombre::ir
