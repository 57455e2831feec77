#include "middle/opt/lanes.h"

namespace ombre::opt {

using ir::Op;
using ir::Value;

Lanes::Lanes(ir::FlowBuilder& builder, const Target& target)
    : b_(builder),
      index_(b_.emit(Op::LaneIndex, ir::kU32, {})),
      count_(b_.emit(Op::LaneCount, ir::kU32, {})),
      fewestOnGpu_(target.gpuLanes) {}

Value Lanes::areAtLeast(uint32_t count) { return b_.compare(Op::Le, b_.u32(count), count_); }

Value Lanes::areAllOnGpu() {
  const ir::Cell all = b_.declare(b_.boolean(false));
  b_.when(areAtLeast(fewestOnGpu_), [&] { b_.set(all, isWhole(ballot(b_.boolean(true)))); });
  return b_.get(all);
}

Value Lanes::isUpper(uint32_t reach) {
  return b_.compare(Op::Ne, b_.binary(Op::And, index_, b_.u32(reach)), b_.u32(0));
}

Value Lanes::partner(Value value, uint32_t reach) { return read(value, b_.binary(Op::Xor, index_, b_.u32(reach))); }

Value Lanes::read(Value value, Value lane) { return b_.emit(Op::WaveShuffle, b_.type(value), {value, lane}); }

Lanes::Mask Lanes::ballot(Value condition) {
  const Value words = b_.emit(Op::WaveBallot, b_.types().vector(ir::kU32, 4), {condition});
  return {b_.emit(Op::Extract, ir::kU32, {words, b_.u32(0)}), b_.emit(Op::Extract, ir::kU32, {words, b_.u32(1)})};
}

Value Lanes::firstOf(Mask mask) {
  return b_.select(b_.compare(Op::Ne, mask[0], b_.u32(0)), b_.unary(Op::FindLsb, mask[0]),
                   b_.add(b_.unary(Op::FindLsb, mask[1]), b_.u32(32)));
}

Value Lanes::countOf(Mask mask) { return b_.add(b_.unary(Op::BitCount, mask[0]), b_.unary(Op::BitCount, mask[1])); }

Value Lanes::isWhole(Mask mask) { return b_.compare(Op::Eq, countOf(mask), count_); }

}  // namespace ombre::opt
