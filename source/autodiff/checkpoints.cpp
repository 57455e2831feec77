#include "autodiff/checkpoints.h"

#include <algorithm>
#include <bit>

namespace ombre::autodiff {
namespace {

using ir::Op;
using ir::Value;

constexpr uint32_t kUnknownRun = 64;
// For the upper levels, in scalars. With a hint they are only a safety net.
constexpr uint64_t kUpperBudget = 4096;
constexpr uint64_t kHintedUpperBudget = 512;

/// The place of the lowest upper digit that is not zero, in bits above the low digit.
Value levelShift(ir::FlowBuilder& b, const Checkpoints& plan, Value iteration) {
  const Value lowest = b.unary(Op::FindLsb, b.binary(Op::Shr, iteration, b.u32(plan.lowBits)));
  return b.binary(Op::And, lowest, b.u32(~(plan.levelBits - 1)));
}

}  // namespace

Checkpoints Checkpoints::choose(uint64_t words, uint32_t expected, uint32_t most) {
  const uint64_t affordable = std::bit_floor(std::max<uint64_t>(kTapeBudget / words, 2));
  const uint64_t run =
      std::min(affordable, std::bit_ceil<uint64_t>(expected == 0 ? kUnknownRun : std::max(expected, 2U)));
  const bool hinted = most == 0 && expected != 0 && expected <= run;
  Checkpoints plan{static_cast<uint32_t>(std::countr_zero(run))};
  const uint32_t upperBits =
      std::max<uint32_t>(std::bit_width(most == 0 ? UINT32_MAX : most), plan.lowBits) - plan.lowBits;
  for (const uint32_t bits : {4, 2, 1}) {
    plan.levelBits = bits;
    plan.levels = (upperBits + bits - 1) / bits;
    const uint64_t budget = hinted && bits == 4 ? kHintedUpperBudget : kUpperBudget * (bits == 2 ? 4 : 1);
    if ((plan.slotCount() - run) * words <= budget) break;
  }
  return plan;
}

Value Checkpoints::startsRun(ir::FlowBuilder& b, Value iteration) const {
  return b.compare(Op::Eq, b.binary(Op::And, iteration, b.u32((1U << lowBits) - 1)), b.u32(0));
}

Value Checkpoints::slotOf(ir::FlowBuilder& b, Value iteration) const {
  const uint32_t digits = (1U << levelBits) - 1;
  const Value low = b.binary(Op::And, iteration, b.u32((1U << lowBits) - 1));
  const ir::Cell slot = b.declare(low);
  b.when(b.binary(Op::And, startsRun(b, iteration), b.compare(Op::Ne, iteration, b.u32(0))), [&] {
    const Value shift = levelShift(b, *this, iteration);
    const Value level = b.binary(Op::Shr, shift, b.u32(std::countr_zero(levelBits)));
    const Value digit = b.binary(Op::And, b.binary(Op::Shr, iteration, b.add(shift, b.u32(lowBits))), b.u32(digits));
    b.set(slot, b.add(b.add(b.mul(level, b.u32(digits)), digit), b.u32((1U << lowBits) - 1)));
  });
  return b.get(slot);
}

Value Checkpoints::previousStart(ir::FlowBuilder& b, Value iteration) const {
  return b.sub(iteration, b.binary(Op::Shl, b.u32(1U << lowBits), levelShift(b, *this, iteration)));
}

}  // namespace ombre::autodiff
