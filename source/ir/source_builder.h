#pragma once

#include "base/callback.h"
#include "ir/builder.h"

namespace ombre::ir {

/// A Builder of source form, which works out the types of the common instructions. It folds nothing.
class SourceBuilder : public Builder {
 public:
  using Builder::Builder;

  Value load(Value address) { return append(Op::Load, pointee(address), {address}); }
  void store(Value address, Value value) { append(Op::Store, kVoid, {address, value}); }
  Value access(Value address, Value index) { return append(Op::Access, accessType(address, index), {address, index}); }
  Value access(Value address, size_t index) { return access(address, u32(index)); }
  Value extract(Value whole, size_t index) {
    return append(Op::Extract, types().part(type(whole), index), {whole, u32(index)});
  }
  /// A fresh variable that holds the value.
  Value varWith(Value value);
  /// The address of what a buffer's handle leads to.
  Value contents(Value buffer) { return append(Op::Contents, contentsType(buffer), {buffer}); }

  Value binary(Op op, Value a, Value b) { return append(op, type(a), {a, b}); }
  /// One axis of DispatchThreadId or its like.
  Value along(Op op, uint32_t axis) { return append(op, kU32, {u32(axis)}); }
  Value call(FunctionId function, Values arguments = {}) {
    return append(Op::Call, module()[function].result, arguments, function.index);
  }

  void branch(Value condition, Callback<void()> then, Callback<void()> otherwise);
  void when(Value condition, Callback<void()> then) {
    branch(condition, then, [] {});
  }
};

}  // namespace ombre::ir
