#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/id.h"
#include "base/source.h"
#include "ir/marker.h"
#include "ir/op.h"
#include "ir/type.h"

namespace ombre::ir {

/// An instruction, and the value that it gives.
using Value = Id<struct ValueTag>;
using BlockId = Id<struct BlockTag>;
using FrameId = Id<struct FrameTag>;
using Values = std::span<const Value>;

/// Where an instruction came from: a place in the source, and the chain of inlined calls that led there.
struct Origin {
  SourceLoc loc;
  FrameId frame;
};

enum class Unroll : uint8_t { Auto, Prefer, Force, Never };

/// A Loop's `imm`.
struct LoopHints {
  uint32_t maxIters = 0;  // 0 without [MaxIters].
  Unroll unroll = Unroll::Auto;
  bool endsTogether = false;  // All lanes leave after the same iteration, though its test may not show that.

  uint64_t pack() const {
    return maxIters | static_cast<uint64_t>(unroll) << 32 | static_cast<uint64_t>(endsTogether) << 40;
  }
  static LoopHints unpack(uint64_t imm) {
    return {static_cast<uint32_t>(imm), static_cast<Unroll>(imm >> 32 & 0xFF), imm >> 40 != 0};
  }
};

/// A Forward's or Reverse's `imm`.
struct DerivativeOf {
  FunctionId function;
  uint32_t level = 0;

  uint64_t pack() const { return level | static_cast<uint64_t>(function.index) << 32; }
  static DerivativeOf unpack(uint64_t imm) { return {FunctionId(imm >> 32), static_cast<uint32_t>(imm)}; }
};

struct Inst {
  Op op = Op::Const;
  bool precise = false;  // `precise` arithmetic: never rewritten or fused.
  TypeId type = kVoid;
  uint32_t firstOperand = 0;
  uint32_t operandCount = 0;
  uint64_t imm = 0;
  BlockId blocks[2];
  Origin origin;
};

/// A sequence of instructions. A value is visible to what follows it in its block, and to the blocks nested there.
struct Block {
  std::vector<Value> params;
  std::vector<Value> insts;
  std::vector<Value> yields;
};

/// The instructions of one function. Those that no block reachable from `entry` lists are garbage.
struct Body {
  Table<Value, Inst> insts;
  Table<BlockId, Block> blocks;
  std::vector<Value> operandPool;
  BlockId entry;

  const Inst& operator[](Value value) const { return insts[value]; }
  const Block& operator[](BlockId block) const { return blocks[block]; }
  Op op(Value value) const { return insts[value].op; }
  TypeId type(Value value) const { return insts[value].type; }
  /// Valid until the body next grows.
  Values operands(Value value) const {
    return {operandPool.data() + insts[value].firstOperand, insts[value].operandCount};
  }
  Value operand(Value value, uint32_t index) const { return operandPool[insts[value].firstOperand + index]; }
  const Block& block(Value value, int which = 0) const { return blocks[insts[value].blocks[which]]; }
  bool isZero(Value value) const { return op(value) == Op::Const && insts[value].imm == 0; }

  struct Sum {
    Value base;
    uint64_t offset = 0;
  };
  /// An integer without the constant that is added to it, if any is.
  Sum splitOffset(Value value) const {
    if (op(value) != Op::Add || op(operand(value, 1)) != Op::Const) return {value};
    return {operand(value, 0), insts[operand(value, 1)].imm};
  }

  /// The results of an instruction that runs blocks have the ids that follow its own.
  static Value result(Value owner, size_t index) { return Value(owner.index + 1 + index); }
  Value owner(Value result) const { return Value(result.index - 1 - insts[result].imm); }
  size_t resultCount(Value value) const {
    if (op(value) == Op::Loop) return insts[value].operandCount;
    return insts[value].blocks[0] ? block(value).yields.size() : 0;
  }
};

/// All but In are passed as a Ref<Local, type>, which may in truth point into any space.
enum class Passing : uint8_t { In, Out, InOut, Ref, ConstRef };

/// A method's `this` is its first parameter.
///
/// Derivatives, asked for or written by the user, have Slang's signatures. There a pair is any struct of two fields,
/// the primal and then its differential.
///   Forward:   each differentiable parameter, and the result, becomes a pair.
///   Backward:  a differentiable In, ConstRef or InOut becomes an InOut pair, a differentiable Out becomes an In
///              differential, and a pointer-like one becomes an In pair. Of the others, InOut becomes In and Out is
///              dropped. A differentiable result that is not pointer-like adds a last parameter, its differential.
struct Parameter {
  std::string name;
  TypeId type;
  Passing passing = Passing::In;
  bool differentiable = false;
  SourceLoc loc;
  bool saysNoDiff = false;

  bool isWritten() const { return passing != Passing::In && passing != Passing::ConstRef; }
};

/// How a call to a function is differentiated, where it has no rule of its own for that mode.
enum class Differentiability : uint8_t {
  None,  // Not at all, and nobody has said that this is meant.
  Body,
  Inlined,   // As a part of its caller, though it is not marked. slangc inlines such a function first.
  Constant,  // Not at all, by `no_diff` or [TreatAsDifferentiable].
};

struct Function {
  std::string name;  // As users would write it: `Layer<16, 24>.apply`.
  SourceLoc loc;
  std::vector<Parameter> parameters;  // The parameters of `body.entry`.
  TypeId result = kVoid;
  bool differentiableResult = false;
  bool resultSaysNoDiff = false;
  Differentiability differentiability = Differentiability::None;
  FunctionId forwardRule;
  FunctionId backwardRule;
  FunctionId primalSubstitute;
  Body body;
  SourceLoc end;  // The closing brace. None for a function that the compiler wrote.
  bool isBuiltIn = false;
  bool skipsThis = false;  // A rule that is given the derivative of `this`, and has no parameter for it.

  bool hasRule() const { return forwardRule || backwardRule; }
  bool isEntered() const {
    return differentiability == Differentiability::Body || differentiability == Differentiability::Inlined;
  }
  bool hasDerivative() const { return differentiability == Differentiability::Body || hasRule() || primalSubstitute; }
};

}  // namespace ombre::ir
