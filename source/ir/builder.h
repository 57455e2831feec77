#pragma once

#include <initializer_list>
#include <unordered_map>
#include <utility>

#include "ir/module.h"
#include "ir/scalar.h"

namespace ombre::ir {

/// Appends instructions to a Body, exactly as it is told. Blocks are built inside out: open one, fill it, close it,
/// and hand it to the instruction that runs it.
class Builder {
 public:
  /// Opens the body's entry block.
  Builder(Module& module, Body& body);

  Module& module() const { return module_; }
  Types& types() const { return module_.types; }
  const Body& body() const { return body_; }
  TypeId type(Value value) const { return body_.type(value); }

  Origin origin;         // Given to each new instruction,
  bool precise = false;  // and so is this.

  Value constant(Scalar scalar);
  Value zero(TypeId type) { return constant({type, 0}); }
  /// A number of any scalar type.
  Value number(TypeId type, double value);
  Value boolean(bool value) { return constant({kBool, value ? 1U : 0U}); }
  Value i32(int64_t value) { return constant(Scalar::ofInteger(kI32, value)); }
  Value u32(uint64_t value) { return constant(Scalar::ofInteger(kU32, value)); }
  Value global(GlobalId id);
  Value poison(TypeId type) { return unlisted({Op::Poison, type, 0}); }

  Value append(Op op, TypeId type, Values operands, uint64_t imm = 0);
  Value append(Op op, TypeId type, std::initializer_list<Value> operands, uint64_t imm = 0) {
    return append(op, type, Values(operands), imm);
  }
  Value var(TypeId type, VariableId name = {}) {
    return append(Op::Var, types().ref(Space::Local, type), {}, name.index);
  }
  /// The type of `Access(address, index)`.
  TypeId accessType(Value address, Value index) const;
  /// The type of `Contents(buffer)`.
  TypeId contentsType(Value buffer) const;
  TypeId pointee(Value address) const { return types()[type(address)].element; }

  /// New instructions go to the new block until it is closed.
  BlockId open();
  Value addParam(TypeId type);
  BlockId close(Values yields = {});
  BlockId current() const { return open_.back(); }

  /// An If, Loop, Scope, Forward, Reverse or BackwardRule over closed blocks. Body::result names its results.
  Value appendRegion(Op op, Values operands, BlockId first, BlockId second = {}, uint64_t imm = 0);

 protected:
  Value create(Op op, TypeId type, Values operands, uint64_t imm);

  Module& module_;
  Body& body_;
  std::vector<BlockId> open_;

 private:
  struct UnlistedKey {
    Op op;
    TypeId type;
    uint64_t imm;
    bool operator==(const UnlistedKey&) const = default;
  };
  struct UnlistedHash {
    size_t operator()(const UnlistedKey& key) const noexcept { return key.imm * 31 + key.type.index; }
  };

  Value unlisted(const UnlistedKey& key);

  std::unordered_map<UnlistedKey, Value, UnlistedHash> unlisted_;
};

}  // namespace ombre::ir
