#include "middle/opt/lanes.h"

#include <algorithm>

#include "middle/opt/cost_model.h"

namespace ombre::opt {

using ir::Op;
using ir::Value;

Lanes::Lanes(ir::FlowBuilder& builder, const Target& target)
    : b_(builder),
      index_(b_.emit(Op::LaneIndex, ir::kU32, {})),
      count_(b_.emit(Op::LaneCount, ir::kU32, {})),
      fewestOnGpu_(target.gpuLanes),
      mayBeCpu_(target.mayBeCpu) {}

Value Lanes::areAtLeast(uint32_t count) { return b_.compare(Op::Le, b_.u32(count), count_); }

Value Lanes::areOnCpu() { return b_.unary(Op::Not, areAtLeast(std::min(fewestOnGpu_, kMost))); }

Value Lanes::areNarrow() {
  return mayBeCpu_ ? b_.unary(Op::Not, areAtLeast(std::min(fewestOnGpu_, 2 * cost::cpu::kLanes))) : b_.boolean(false);
}

Value Lanes::areAllOnGpu() {
  const ir::Cell all = b_.declare(b_.boolean(false));
  b_.when(areAtLeast(fewestOnGpu_), [&] { b_.set(all, isWhole(ballot(b_.boolean(true)))); });
  return b_.get(all);
}

Value Lanes::isUpper(uint32_t reach) {
  const Value bit = b_.binary(Op::And, index_, b_.u32(reach));
  return b_.compare(Op::Ne, bit, b_.u32(0));
}

Value Lanes::inWords(Value value, Callback<Value(Value)> operation) {
  const ir::TypeId type = b_.type(value);
  if (ir::bitWidth(type) == 32 || type == ir::kF64) return operation(value);
  const auto through = [&](Value part) { return operation(b_.convert(ir::isFloat(type) ? ir::kF32 : ir::kU32, part)); };
  const Value low = b_.convert(type, through(value));
  if (ir::bitWidth(type) < 32) return low;
  const Value high = b_.convert(type, through(b_.binary(Op::Shr, value, b_.u32(32))));
  return b_.binary(Op::Or, low, b_.binary(Op::Shl, high, b_.u32(32)));
}

Value Lanes::partner(Value value, uint32_t reach) { return read(value, b_.binary(Op::Xor, index_, b_.u32(reach))); }

Value Lanes::read(Value value, Value lane) {
  if (b_.constantOf(value)) return value;
  return inWords(value, [&](Value word) { return b_.binary(Op::WaveShuffle, word, lane); });
}

Value Lanes::readFirst(Value value) {
  return inWords(value, [&](Value word) { return b_.unary(Op::WaveFirst, word); });
}

Value Lanes::sum(Value value) {
  return inWords(value, [&](Value word) { return b_.unary(Op::WaveSum, word); });
}

// A CPU driver takes a vote one lane at a time, but an OR of all the lanes at once.

Value Lanes::any(Value condition) {
  const Value voted = b_.unary(Op::WaveAny, condition);
  const Value ored = b_.unary(Op::WaveOr, b_.convert(ir::kU32, condition));
  const Value isSet = b_.compare(Op::Ne, ored, b_.u32(0));
  return b_.select(areNarrow(), isSet, voted);
}

Lanes::Mask Lanes::ballot(Value condition) {
  const Value isCpu = areNarrow(), bit = ownBit();
  const Value words = b_.emit(Op::WaveBallot, b_.types().vector(ir::kU32, 4), {condition});
  Mask mask{b_.unary(Op::WaveOr, b_.select(condition, bit, b_.u32(0))), b_.u32(0)};
  for (size_t i = 0; i < mask.size(); ++i)
    mask[i] = b_.select(isCpu, mask[i], b_.emit(Op::Extract, ir::kU32, {words, b_.u32(i)}));
  return mask;
}

Value Lanes::ownBit() {
  const Value fits = b_.convert(ir::kU32, b_.compare(Op::Lt, index_, b_.u32(32)));
  return b_.binary(Op::Shl, fits, b_.binary(Op::And, index_, b_.u32(31)));
}

Value Lanes::firstOf(Mask mask) {
  const Value low = b_.unary(Op::FindLsb, mask[0]), high = b_.unary(Op::FindLsb, mask[1]);
  const Value isLow = b_.compare(Op::Ne, mask[0], b_.u32(0));
  return b_.select(isLow, low, b_.add(high, b_.u32(32)));
}

Value Lanes::countOf(Mask mask) {
  const Value low = b_.unary(Op::BitCount, mask[0]);
  return b_.add(low, b_.unary(Op::BitCount, mask[1]));
}

Value Lanes::rankIn(Mask mask) {
  const Value isLow = b_.compare(Op::Lt, index_, b_.u32(32));
  const Value bit = b_.binary(Op::Shl, b_.u32(1), b_.binary(Op::And, index_, b_.u32(31)));
  const Value below = b_.sub(bit, b_.u32(1));
  const Value low = b_.select(isLow, b_.binary(Op::And, mask[0], below), mask[0]);
  const Value high = b_.binary(Op::And, mask[1], below);
  return countOf({low, b_.select(isLow, b_.u32(0), high)});
}

Value Lanes::isWhole(Mask mask) { return b_.compare(Op::Eq, countOf(mask), count_); }

}  // namespace ombre::opt
