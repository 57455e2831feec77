#include "ir/spread.h"

#include <utility>

#include "ir/dependence.h"
#include "ir/effects.h"

namespace ombre::ir {

bool spreadMarks(const Body& body, Value region, Marks& marks, Callback<std::optional<uint8_t>(Value)> ofInst) {
  bool grew = true;
  const auto mark = [&](Value value, uint8_t with) {
    grew = grew || (with & ~marks[value]) != 0;
    marks[value] |= with;
  };
  const auto givesUp = [&](Value value) {
    for (size_t i = 0; i < body.resultCount(value); ++i) {
      const Value result = Body::result(value, i);
      forEachSource(body, value, i, [&](Value source) { mark(result, marks[source]); });
      if (body.op(value) == Op::Loop) mark(body.block(value).params[i], marks[result]);
    }
    if (body[value].blocks[0]) return false;
    const std::optional<uint8_t> own = ofInst(value);
    const Value stored = body.op(value) == Op::Store ? varOf(body, body.operand(value, 0)) : Value();
    if (own) mark(stored ? stored : value, *own);
    return !own;
  };
  while (std::exchange(grew, false)) {
    givesUp(region);
    for (const BlockId block : body[region].blocks)
      if (block && anyInst(body, block, givesUp)) return false;
  }
  return true;
}

}  // namespace ombre::ir
