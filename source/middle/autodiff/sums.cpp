#include "middle/autodiff/sums.h"

#include <algorithm>
#include <unordered_map>

#include "ir/effects.h"
#include "ir/loops.h"
#include "middle/autodiff/aliasing.h"

namespace ombre::autodiff {
namespace {

using ir::Op;
using ir::Value;

constexpr int32_t kHugeStep = 1 << 8;  // A multiple of it repeats in 2^24 steps or fewer.

class OrderCheck {
 public:
  OrderCheck(const Activity& activity, Value loop)
      : module_(activity.module()),
        body_(activity.body()),
        dependence_(activity.dependence()),
        activity_(activity),
        loop_(loop),
        block_(body_[loop].blocks[0]) {}

  bool run() {
    const ir::Block& block = body_[block_];
    for (const Value param : block.params)
      if (activity_.isActive(param)) sumOf_[param] = param;
    if (!follow(block_)) return false;
    for (size_t i = 0; i < block.params.size(); ++i)
      if (sumOf(block.yields[i + 1]) != sumOf(block.params[i]) && isActiveResult(i)) return false;
    return !passesAdjointsThroughMemory(activity_, block_);
  }

 private:
  bool isActiveResult(size_t i) const {
    return activity_.isActive(body_[block_].params[i]) || activity_.isActive(ir::Body::result(loop_, i));
  }

  /// The parameter that `value` is a sum on top of, or none if its derivative is free of them all.
  Value sumOf(Value value) const {
    const auto found = sumOf_.find(value);
    return found == sumOf_.end() ? Value() : found->second;
  }

  /// Makes `value` the sum that both of these are. False if they differ.
  bool join(Value value, Value first, Value second) {
    if (!activity_.isActive(value)) return true;
    if (sumOf(first)) sumOf_[value] = sumOf(first);
    return sumOf(first) == sumOf(second);
  }

  bool follow(ir::BlockId block) {
    return std::ranges::all_of(body_[block].insts, [&](Value value) { return follow(value); });
  }

  bool follow(Value value) {
    const Op op = body_.op(value);
    const ir::Values operands = body_.operands(value);
    if (op == Op::If || op == Op::Loop) return followRegion(value);
    if (op == Op::BackwardRule) return !activity_.isOwn(value) || commutes(value);
    if (op == Op::Barrier) return false;
    if (op == Op::DiffStore) return addsTo(body_, value) && !isReadInLoop(operands[0]);
    if (op == Op::DiffOut && activity_.isOwn(value))
      return !sumOf(operands[0]) && (addsTo(body_, value) || isPrivate(operands[1]));
    if ((op == Op::Store || op == Op::AtomicAdd) && activity_.touchesActive(value))
      return !sumOf(operands[1]) && (isPrivate(operands[0]) || fillsElements(value));
    if (!activity_.isActive(value) || op == Op::Var || op == Op::Load) return true;
    if (op == Op::Watch) return join(value, operands[0], operands[0]);
    if (op == Op::Select) return join(value, operands[1], operands[2]);
    if ((op == Op::Add || op == Op::Sub) && !sumOf(operands[1])) return join(value, operands[0], operands[0]);
    if (op == Op::Add && !sumOf(operands[0])) return join(value, operands[1], operands[1]);
    bool isFree = true;
    activity_.forEachInflow(value, [&](Value from) { isFree = isFree && !sumOf(from); });
    return isFree;
  }

  bool followRegion(Value region) {
    const bool isLoop = body_.op(region) == Op::Loop;
    const size_t count = body_.resultCount(region);
    for (size_t i = 0; isLoop && i < count; ++i) join(body_.block(region).params[i], body_.operands(region)[i], {});
    for (const ir::BlockId block : body_[region].blocks)
      if (block && !follow(block)) return false;
    for (size_t i = 0; i < count; ++i) {
      const Value first = isLoop ? body_.block(region).params[i] : body_.block(region, 1).yields[i];
      const Value second = body_.block(region).yields[i + (isLoop ? 1 : 0)];
      if (isLoop && activity_.isActive(first) && sumOf(first) != sumOf(second)) return false;
      if (!join(ir::Body::result(region, i), first, second)) return false;
    }
    return true;
  }

  bool isReadInLoop(Value address) const {
    const std::vector<uint64_t> written = memoriesOf(activity_, address);
    return ir::anyInst(body_, block_, [&](Value value) {
      if (body_.op(value) != Op::Load) return false;
      return std::ranges::find_first_of(written, memoriesOf(activity_, body_.operand(value, 0))) != written.end();
    });
  }

  /// Whether the address is in a Var of one iteration's own.
  bool isPrivate(Value address) const {
    const Value var = ir::varOf(body_, address);
    return var && dependence_.nesting().contains(block_, var);
  }

  /// Whether this is the loop's only access to an array, and each iteration writes another element.
  bool fillsElements(Value store) const {
    const Value address = body_.operand(store, 0);
    const Value var = ir::varOf(body_, address);
    if (!var || var == address) return false;
    Value index = body_.splitOffset(body_.operand(address, 1)).base;
    // A narrower index, or one that takes huge steps, could wrap round to an element that it has written.
    const auto isWide = [&](Value each) {
      return ir::isInteger(body_.type(each)) && ir::bitWidth(body_.type(each)) >= 32;
    };
    while (body_.op(index) == Op::Convert && isWide(index)) index = body_.splitOffset(body_.operand(index, 0)).base;
    if (body_.op(index) != Op::Param || !isWide(index) || dependence_.nesting().blockOf(index) != block_) return false;
    const std::optional<ir::Scalar> step = ir::LoopFacts(body_, loop_).step(body_[index].imm);
    return step && static_cast<int32_t>(step->bits) % kHugeStep != 0 && !ir::anyInst(body_, block_, [&](Value other) {
             const bool isAccess = body_.op(other) == Op::Load || body_.op(other) == Op::Store;
             return isAccess && other != store && ir::varOf(body_, body_.operand(other, 0)) == var;
           });
  }

  /// Whether all that a backward rule does to the world is to add atomically.
  bool commutes(Value defer) const {
    return !ir::anyInst(body_, body_[defer].blocks[0], [&](Value value) {
      if ((ir::effectsOf(module_, body_, value) & ir::kWrites) == 0) return false;
      if (body_.op(value) == Op::AtomicAdd) return !ir::isFloat(body_.type(value));
      return body_.op(value) != Op::Store || !isPrivate(body_.operand(value, 0));
    });
  }

  const ir::Module& module_;
  const ir::Body& body_;
  const ir::Dependence& dependence_;
  const Activity& activity_;
  Value loop_;
  ir::BlockId block_;
  std::unordered_map<Value, Value> sumOf_;
};

}  // namespace

bool isOrderFree(const Activity& activity, Value loop) { return OrderCheck(activity, loop).run(); }

}  // namespace ombre::autodiff
