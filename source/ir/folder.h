#pragma once

#include <optional>

#include "ir/builder.h"

namespace ombre::ir {

/// A builder of flat form that makes as little as it can: it folds constants and identities, reuses what it has
/// already computed, and puts work outside the loops that do not change it.
class Folder : public Builder {
 public:
  Folder(Module& module, Body& body);

  /// A value equal to that instruction's. `operands` must not point into the body being built.
  Value emit(Op op, TypeId type, Values operands, uint64_t imm = 0);
  Value emit(Op op, TypeId type, std::initializer_list<Value> operands, uint64_t imm = 0) {
    return emit(op, type, Values(operands), imm);
  }

  Value unary(Op op, Value a) { return emit(op, type(a), {a}); }
  Value binary(Op op, Value a, Value b) { return emit(op, type(a), {a, b}); }
  Value compare(Op op, Value a, Value b) { return emit(op, kBool, {a, b}); }
  Value add(Value a, Value b) { return binary(Op::Add, a, b); }
  Value sub(Value a, Value b) { return binary(Op::Sub, a, b); }
  Value mul(Value a, Value b) { return binary(Op::Mul, a, b); }
  Value div(Value a, Value b) { return binary(Op::Div, a, b); }
  Value select(Value condition, Value a, Value b) { return emit(Op::Select, type(a), {condition, a, b}); }
  Value convert(TypeId to, Value a) { return emit(Op::Convert, to, {a}); }
  Value variable(TypeId held) { return emit(Op::Var, types().ref(Space::Local, held), {}, VariableId().index); }
  Value access(Value address, Value index) { return emit(Op::Access, accessType(address, index), {address, index}); }
  Value load(Value address) { return emit(Op::Load, pointee(address), {address}); }
  void store(Value address, Value value) { emit(Op::Store, kVoid, {address, value}); }
  /// A number of `model`'s type.
  Value like(Value model, double value) { return number(type(model), value); }

  std::optional<Scalar> constantOf(Value value) const {
    if (body_.op(value) != Op::Const) return std::nullopt;
    return Scalar{type(value), body_[value].imm};
  }
  bool isNumber(Value value, double number) const;
  bool isZero(Value value) const { return isNumber(value, 0); }
  /// Whether the value was made in a block that is still open.
  bool isVisible(Value value) { return depthOf(value) != kClosed; }

 protected:
  enum class Nest : uint8_t { Branch, Loop, Wall };  // Nothing moves out through a Wall.

  void enter(Nest nest);
  BlockId leave(Values yields);
  /// Until the current block is left, `condition` is known.
  void assume(Value condition, bool truth);
  /// A simpler value, given what is assumed.
  Value resolve(Value value);
  /// Moves the instructions of a closed block to the current one.
  void splice(BlockId block);
  void setHome(Value value, BlockId block) { factsOf(value).home = block; }
  uint32_t depth() const { return static_cast<uint32_t>(open_.size() - 1); }

 private:
  static constexpr uint32_t kClosed = UINT32_MAX;

  struct Facts {
    BlockId home;  // None for a value that is visible everywhere.
    std::optional<bool> truth;
    // For a Var: what its last access showed. It holds until `epoch_` moves on.
    uint32_t epoch = 0;
    Value address;
    Value content;
  };
  struct Level {
    Nest nest;
    uint32_t firstAssumption;
    uint32_t loopDepth;  // Of the innermost loop within the innermost wall; 0 if there is none.
  };

  Facts& factsOf(Value value) {
    if (value.index >= facts_.size()) facts_.resize(body_.insts.size() * 2);
    return facts_[value];
  }
  uint32_t depthOf(Value value) {
    const BlockId home = factsOf(value).home;
    return home ? depths_[home] : 0;
  }
  std::optional<bool> truthOf(Value condition);
  Value emitPure(Op op, TypeId type, Values operands, uint64_t imm);
  Value emitLocalAccess(Op op, TypeId type, Values operands, Value var);
  Value place(Op op, TypeId type, Values operands, uint64_t imm, uint32_t atDepth);
  uint32_t depthFor(Op op, TypeId type, Values operands);
  Value& slotFor(Op op, TypeId type, Values operands, uint64_t imm);

  Table<Value, Facts> facts_;
  Table<BlockId, uint32_t> depths_;
  std::vector<Level> levels_;
  std::vector<Value> assumptions_;
  std::vector<Value> computed_;  // An open-addressed set of the pure instructions.
  size_t computedCount_ = 0;
  uint32_t epoch_ = 1;
};

/// An equal but simpler value for this instruction, or none.
Value simplified(Folder& b, Op op, TypeId type, Values operands, uint64_t imm);

}  // namespace ombre::ir
