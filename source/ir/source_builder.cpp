#include "ir/source_builder.h"

namespace ombre::ir {

Value SourceBuilder::varWith(Value value) {
  const Value variable = var(type(value));
  store(variable, value);
  return variable;
}

void SourceBuilder::branch(Value condition, Callback<void()> then, Callback<void()> otherwise) {
  const Origin before = origin;
  open();
  then();
  const BlockId first = close();
  open();
  otherwise();
  const BlockId second = close();
  origin = before;
  appendRegion(Op::If, {&condition, 1}, first, second);
}

}  // namespace ombre::ir
