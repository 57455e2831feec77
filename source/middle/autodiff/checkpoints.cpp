#include "middle/autodiff/checkpoints.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace ombre::autodiff {
namespace {

using ir::Op;
using ir::Value;

constexpr uint32_t kUnknownRun = 64;
constexpr double kRunsInASweep = 4;
constexpr double kTrustInAHint = 4;    // How much less a far longer loop then counts.
constexpr double kCostOfASlot = 1e-4;  // Beside the logarithm of the time.

/// The place of the lowest upper digit that is not zero, in bits above the low digit.
Value levelShift(ir::FlowBuilder& b, const Checkpoints& plan, Value iteration) {
  const Value lowest = b.unary(Op::FindLsb, b.binary(Op::Shr, iteration, b.u32(plan.lowBits)));
  return b.binary(Op::And, lowest, b.u32(~(plan.levelBits - 1)));
}

}  // namespace

double Checkpoints::replaysOf(double count) const {
  const double runs = std::ldexp(count, -static_cast<int>(lowBits));
  const double reached = std::clamp(std::log2(runs) / levelBits, 0.0, static_cast<double>(levels));
  const double pastTheTop = std::max(std::ldexp(runs, -static_cast<int>(levels * levelBits)) - 1, 0.0);
  return std::ceil(reached) * (1 - std::ldexp(1, -static_cast<int>(levelBits))) + pastTheTop / 2;
}

Checkpoints Checkpoints::choose(uint64_t slots, uint32_t likely, bool isMost) {
  const double trust = likely == 0 ? 1 : kTrustInAHint;
  if (likely == 0) likely = kUnknownRun;
  const auto costOf = [&](const Checkpoints& plan) {
    const auto at = [&](double count) { return std::log(kRunsInASweep + plan.replaysOf(count)); };
    return at(likely) + (isMost ? 0 : (at(1e4) / 4 + at(1e7) / 16) / trust) + kCostOfASlot * plan.slotCount();
  };
  Checkpoints best{1, 1, 0};
  double least = costOf(best);
  for (uint32_t lowBits = 1; lowBits < 31 && 1U << (lowBits - 1) < likely; ++lowBits) {
    for (const uint32_t levelBits : {4, 2, 1}) {
      for (Checkpoints plan{lowBits, levelBits}; plan.slotCount() <= slots && lowBits + plan.levels * levelBits < 32;
           ++plan.levels) {
        const double cost = costOf(plan);
        if (cost < least) std::tie(least, best) = std::pair(cost, plan);
      }
    }
  }
  return best;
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
    const Value upper = b.add(b.add(b.mul(level, b.u32(digits)), digit), b.u32((1U << lowBits) - 1));
    b.set(slot, b.binary(Op::Min, upper, b.u32(slotCount() - 1)));
  });
  return b.get(slot);
}

Value Checkpoints::previousStart(ir::FlowBuilder& b, Value iteration) const {
  const Value shift = levelShift(b, *this, iteration);
  return b.select(b.compare(Op::Lt, shift, b.u32(levels * levelBits)),
                  b.sub(iteration, b.binary(Op::Shl, b.u32(1U << lowBits), shift)), b.u32(0));
}

}  // namespace ombre::autodiff
