// CPU idioms. A CPU driver runs the lanes of a subgroup in vector registers, and compiles a few plain things badly.
// This spells them another way, under a test for the narrow subgroups that such a driver has, so a GPU gets what it
// got.
//
//   A float becomes an integer one lane at a time. Shifting its bits takes a third of the instructions.
//   What a loop carries in all lanes alike goes from a vector to a scalar and back, and each iteration waits for that.
//   If the driver cannot tell that it is uniform, it stays in a vector. Where loads need the scalar, a second counter
//   stays there, and ends the loop.
//   After each barrier the thread's index is derived again wherever it is used, by sixteen divisions. A shuffle from
//   the lane itself is kept.
//
// It hides what other passes look for, so it runs last. No result changes.

#include <algorithm>

#include "ir/effects.h"
#include "ir/nesting.h"
#include "ir/rewriter.h"
#include "ir/uniformity.h"
#include "middle/opt/cost_model.h"
#include "middle/opt/lanes.h"
#include "middle/opt/passes.h"

namespace ombre::opt {
namespace {

using ir::Op;
using ir::Value;

constexpr int kDeepestExitTest = 6;

/// Rounds toward zero. As drivers do, it takes NaN to zero, and what is out of range to the nearest integer in it.
Value integerFromBits(ir::FlowBuilder& b, Value number, ir::TypeId type) {
  constexpr uint32_t kTopBit = 0x8000'0000, kInfinity = 0x7F80'0000, kExponentOfTopBit = 127 + 31;
  const auto with = [&](Op op, Value value, uint32_t constant) { return b.binary(op, value, b.u32(constant)); };
  const Value bits = b.emit(Op::Bitcast, ir::kU32, {number});
  const Value size = with(Op::And, bits, ~kTopBit);
  const Value exponent = with(Op::Shr, size, 23);
  const Value shift = b.sub(b.u32(kExponentOfTopBit), exponent);
  const Value mantissa = with(Op::Or, with(Op::Shl, bits, 8), kTopBit);
  const Value shifted = b.binary(Op::Shr, mantissa, with(Op::And, shift, 31));
  Value whole = b.select(b.compare(Op::Lt, shift, b.u32(32)), shifted, b.u32(0));
  const Value sign = with(Op::Shr, bits, 31);
  const bool isSigned = ir::isSigned(type);
  // Less the first size that is too large, those past infinity come round again.
  const uint32_t tooLarge = (kExponentOfTopBit + (isSigned ? 0 : 1)) << 23;
  const Value past = b.sub(size, b.u32(tooLarge));
  const Value saturates = b.compare(Op::Le, past, b.u32(kInfinity - tooLarge));
  whole = b.select(saturates, isSigned ? with(Op::Add, sign, ~kTopBit) : b.u32(UINT32_MAX), whole);
  const Value ones = b.sub(b.u32(0), sign);
  if (!isSigned) return b.binary(Op::And, whole, b.unary(Op::Not, ones));
  return b.convert(type, b.sub(b.binary(Op::Xor, whole, ones), ones));
}

class CpuIdioms : public ir::Rewriter {
 public:
  CpuIdioms(Mapping& mapping, const Target& target)
      : Rewriter(mapping),
        target_(target),
        nesting_(old),
        variations_(ir::guessVariations(old)),
        hasBarrier_(ir::anyInst(old, old.entry, [&](Value value) { return old.op(value) == Op::Barrier; })) {}

  bool hasWork() const {
    return ir::anyInst(old, old.entry, [&](Value value) {
      return convertsByLane(value) || isDerivedAgain(value) || carriesScalars(value);
    });
  }

 private:
  bool convertsByLane(Value value) const {
    return old.op(value) == Op::Convert && (old.type(value) == ir::kI32 || old.type(value) == ir::kU32) &&
           old.type(old.operand(value, 0)) == ir::kF32 && !isUniform(value);
  }

  bool isDerivedAgain(Value value) const {
    const Op op = old.op(value);
    if (op != Op::DispatchThreadId && op != Op::GroupThreadId) return hasBarrier_ && op == Op::GroupIndex;
    return hasBarrier_ && target_.groupSize.at(old[old.operand(value, 0)].imm) != 1;
  }

  /// Whether the integer arithmetic of a loop's own block leads from a parameter to a value.
  bool follows(Value value, Value param, int depth = kDeepestExitTest) const {
    if (value == param) return true;
    if (depth == 0 || !ir::isArithmetic(old.op(value)) || ir::isFloat(old.type(value)) ||
        nesting_.blockOf(value) != nesting_.blockOf(param))
      return false;
    return std::ranges::any_of(old.operands(value), [&](Value operand) { return follows(operand, param, depth - 1); });
  }

  bool isUniform(Value value) const { return variations_[value] == ir::Variation::Uniform; }

  /// Whether it is a loop with uniform parameters, which the driver would not rather unroll.
  bool carriesScalars(Value loop) const {
    if (old.op(loop) != Op::Loop) return false;
    return std::ranges::any_of(old.block(loop).params, [&](Value param) { return isUniform(param); }) &&
           !isUnrolledByDriver(loop);
  }

  bool isUnrolledByDriver(Value loop) const {
    const ir::Unroll unroll = ir::LoopHints::unpack(old[loop].imm).unroll;
    if (unroll != ir::Unroll::Auto) return unroll != ir::Unroll::Never;
    const std::optional<ir::LoopFacts::Trips> trips = ir::LoopFacts(old, loop).trips();
    if (!trips || trips->most > cost::cpu::kMostUnrolledTrips ||
        ir::anyWithin(old, loop, [&](Value value) { return ir::isAtomic(old.op(value)); }))
      return false;
    const ir::BlockId block = old[loop].blocks[0];
    return trips->most * (nesting_.end(block) - nesting_.begin(block)) <= cost::cpu::kMostUnrolledInstructions ||
           ir::anyWithin(old, loop, [&](Value value) {
             const Value var = old.op(value) == Op::Access ? ir::varOf(old, value) : Value();
             return var && ir::elementCount(types, old, var) == trips->most;
           });
  }

  /// A uniform counter that a loop tests.
  std::optional<uint32_t> counterOf(Value loop, const ir::LoopFacts& facts) const {
    const ir::Block& block = old.block(loop);
    for (uint32_t i = 0; i < block.params.size(); ++i)
      if (facts.step(i) && isUniform(block.params[i]) && follows(block.yields[0], block.params[i])) return i;
    return std::nullopt;
  }

  /// The value with `twin` in the place of a parameter.
  Value following(Value value, Value param, Value twin, int depth = kDeepestExitTest) {
    if (value == param) return twin;
    if (!follows(value, param, depth)) return map(value);
    std::vector<Value> operands;
    for (const Value operand : old.operands(value)) operands.push_back(following(operand, param, twin, depth - 1));
    return b.emit(old.op(value), old.type(value), operands);
  }

  /// The same value, which a CPU driver takes to differ among the lanes.
  Value disguised(Value value) {
    Lanes lanes(b, target_);
    const Value never = b.compare(Op::Le, lanes.count(), lanes.index());
    const Value other = b.isZero(value) ? b.like(value, 1) : b.like(value, 0);
    return b.select(b.binary(Op::And, never, lanes.areNarrow()), other, value);
  }

  void rewriteLoop(Value loop) {
    const ir::LoopFacts facts(old, loop);
    const ir::Block& block = old.block(loop);
    const bool loadsScalars = ir::anyWithin(
        old, loop, [&](Value value) { return old.op(value) == Op::Load && isUniform(old.operand(value, 0)); });
    const std::optional<uint32_t> counter = loadsScalars ? counterOf(loop, facts) : std::nullopt;
    const ir::Cell twin = b.declare(counter ? disguised(map(old.operand(loop, *counter))) : b.u32(0));
    const Cells state = declareResults(loop);
    for (size_t i = 0; i < state.size() && !loadsScalars; ++i)
      if (isUniform(block.params[i]) && ir::isScalar(old.type(block.params[i])))
        b.set(state[i], disguised(b.get(state[i])));
    ir::LoopHints hints = ir::LoopHints::unpack(old[loop].imm);
    hints.endsTogether = facts.trips() && facts.trips()->exact;
    b.loop(hints, [&] {
      bindParams(loop, facts, state);
      Rewriter::rewrite(old[loop].blocks[0]);
      yield(old[loop].blocks[0], state);
      if (!counter) return map(block.yields[0]);
      const Value count = b.get(twin);
      b.set(twin, b.add(count, b.constant(*facts.step(*counter))));
      const Value again = following(block.yields[0], block.params[*counter], count);
      const Value areNarrow = Lanes(b, target_).areNarrow();
      return b.select(areNarrow, again, map(block.yields[0]));
    });
    bindResults(loop, state);
  }

  /// None if the plain spelling serves.
  Value respelled(Value value) {
    if (convertsByLane(value)) return integerFromBits(b, map(old.operand(value, 0)), old.type(value));
    if (!isDerivedAgain(value)) return {};
    Lanes lanes(b, target_);
    return lanes.read(map(value), lanes.index());
  }

  void rewrite(Value value) override {
    if (carriesScalars(value)) return rewriteLoop(value);
    copy(value);
    if (const Value other = respelled(value)) bind(value, b.select(Lanes(b, target_).areNarrow(), other, map(value)));
  }

  const Target& target_;
  ir::Nesting nesting_;
  Table<Value, ir::Variation> variations_;
  bool hasBarrier_;
};

}  // namespace

std::optional<ir::Body> useCpuIdioms(ir::Module& module, const ir::Body& body, const Target& target) {
  ir::Rewriter::Mapping mapping(module, body);
  CpuIdioms pass(mapping, target);
  return pass.hasWork() ? std::optional(pass.run()) : std::nullopt;
}

}  // namespace ombre::opt
