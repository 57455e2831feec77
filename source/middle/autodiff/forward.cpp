#include "middle/autodiff/forward.h"

#include <bit>

#include "ir/effects.h"
#include "middle/autodiff/frames.h"
#include "middle/autodiff/groupshared_slices.h"
#include "middle/autodiff/shadows.h"

namespace ombre::autodiff {
namespace {

using ir::Op;
using ir::Value;

class Linearizer : public ir::Rewriter {
 public:
  Linearizer(Mapping& mapping, const Activity& activity)
      : Rewriter(mapping),
        activity_(activity),
        derivative_(activity.derivative()),
        frames_(b.module(), old, activity, activity.derivative()) {}

  void build() {
    for (const Value input : derivative_.inputs) gradients_.push_back(b.declare(b.zero(old.type(input))));
    for (const Value global : activity_.shared()) tangents_[key(global, 0)] = makeSharedShadow(b, old, global);
    clearSharedShadows();
    Rewriter::rewrite(derivative_.block);
    for (size_t i = 0; i < gradients_.size(); ++i) {
      const Value address = map(old.operand(derivative_.inputs[i], 1));
      b.store(address, b.add(b.load(address), b.get(gradients_[i])));
    }
  }

 private:
  /// One tangent of one result of an If or Loop.
  struct Carried {
    size_t index;
    int input;
    ir::Cell cell;
  };

  static uint64_t key(Value value, int input) { return uint64_t{value.index} << 5 | input; }

  template <class Visit>
  static void forEachInput(Inputs inputs, const Visit& visit) {
    for (; inputs != 0; inputs &= inputs - 1) visit(std::countr_zero(inputs));
  }

  Value tangent(Value value, int input) {
    return (activity_.inputsOf(value) >> input & 1) != 0 ? tangents_.at(key(value, input)) : b.zero(old.type(value));
  }

  Value shadowAddress(Value access, int input) {
    const Value address = old.operand(access, 0);
    return addressIn(*this, tangents_.at(key(ir::rootOf(old, address), input)), address);
  }

  /// What was in groupshared memory before the derivative began has no tangent. Clearing it takes every thread of the
  /// group, and only a barrier shows that they are all here.
  void clearSharedShadows() {
    if (activity_.shared().empty()) return;
    if (!ir::anyInst(old, derivative_.block, [&](Value value) { return waitsForGroup(old, value); })) {
      throw ir::refusalAt(
          b.module(), old[derivative_.inst].origin,
          "this forward derivative passes through groupshared memory but has no barrier; use a local array");
    }
    waitForGroup(b);
    for (const Value global : activity_.shared()) {
      forEachInShare(b, tangents_.at(key(global, 0)), [&](Value address) {
        if (ir::isFloat(b.pointee(address))) b.store(address, b.zero(b.pointee(address)));
      });
    }
    waitForGroup(b);
  }

  void rewrite(Value value) override {
    const Op op = old.op(value);
    if (op == Op::If || op == Op::Loop) return linearizeRegion(value);
    if (ir::isMarker(op) && activity_.isOwn(value)) return linearizeMarker(value);
    copy(value);
    if (activity_.isActive(value) || op == Op::Watch) b.origin = frames_.derived(b.origin);
    if (isWatchedValue(old, value))
      showBeside(*this, value, ir::Watched::What::Tangent, tangent(old.operand(value, 0), 0));
    if (op == Op::Store || op == Op::AtomicAdd) {
      const Value stored = old.operand(value, 1);
      forEachInput(activity_.inputsOf(ir::rootOf(old, old.operand(value, 0))), [&](int input) {
        b.emit(op, old.type(value), {shadowAddress(value, input), tangent(stored, input)});
      });
      return;
    }
    forEachInput(activity_.inputsOf(value),
                 [&](int input) { tangents_[key(value, input)] = tangentOfResult(value, input); });
  }

  Value tangentOfResult(Value value, int input) {
    const Op op = old.op(value);
    if (op == Op::Var) return makeShadow(b, old, value);
    if (op == Op::Load) return b.load(shadowAddress(value, input));
    if (op == Op::DiffIn || op == Op::WithTangent || op == Op::Watch) return tangent(old.operand(value, 0), input);
    const Primal primal = primalOf(*this, value);
    if (op == Op::Select)
      return b.select(primal.operands[0], tangent(old.operand(value, 1), input), tangent(old.operand(value, 2), input));
    const Mode mode = derivative_.isReverse ? Mode::ForwardForReverse : Mode::Forward;
    Value sum = b.zero(old.type(value));
    for (uint32_t i = 0; i < old[value].operandCount; ++i)
      if (hasPartial(op, i)) sum = b.add(sum, applyPartial(b, primal, i, tangent(old.operand(value, i), input), mode));
    return sum;
  }

  void linearizeMarker(Value value) {
    const Op op = old.op(value);
    const Value first = old.operand(value, 0);
    const Value second = op == Op::TangentOf ? Value() : old.operand(value, 1);
    if (op == Op::DiffStore) return writeAs(*this, value, map(first), map(second));
    if (op == Op::DiffOut)
      return derivative_.isReverse ? weigh(first, map(second)) : writeAs(*this, value, map(second), tangent(first, 0));
    if (op != Op::TangentOf) bind(value, map(first));
    if (op == Op::TangentOf) bind(value, derivative_.isReverse ? b.zero(old.type(value)) : tangent(first, 0));
    forEachInput(activity_.inputsOf(value), [&](int input) {
      // For a Reverse, a custom forward rule is one more linear function of the tangents.
      Value& made = tangents_[key(value, input)];
      if (op == Op::DiffIn)
        made = derivative_.isReverse ? b.number(old.type(value), 1) : b.load(map(second));
      else if (op == Op::TangentOf)
        made = tangent(first, input);
      else
        made = derivative_.isReverse ? tangent(second, input) : map(second);
    });
  }

  void weigh(Value output, Value seedAddress) {
    const Value seed = b.load(seedAddress);
    forEachInput(activity_.inputsOf(output), [&](int input) {
      const Value gradient = b.get(gradients_[input]);
      b.set(gradients_[input],
            b.add(gradient, b.convert(b.type(gradient), b.binary(Op::Scale, seed, tangent(output, input)))));
    });
  }

  void linearizeRegion(Value region) {
    const bool isLoop = old.op(region) == Op::Loop;
    std::vector<Carried> carried;
    for (uint32_t i = 0; i < old.resultCount(region); ++i) {
      const Value result = ir::Body::result(region, i);
      const Inputs inputs = activity_.inputsOf(result) | (isLoop ? activity_.inputsOf(old.block(region).params[i]) : 0);
      forEachInput(inputs, [&](int input) {
        carried.push_back(
            {i, input, b.declare(isLoop ? tangent(old.operand(region, i), input) : b.zero(old.type(result)))});
      });
    }
    const auto inside = [&](ir::BlockId block) {
      for (size_t i = 0; isLoop && i < carried.size(); ++i)
        tangents_[key(old[block].params[carried[i].index], carried[i].input)] = b.get(carried[i].cell);
      Rewriter::rewrite(block);
      for (const Carried& each : carried)
        b.set(each.cell, tangent(old[block].yields[each.index + (isLoop ? 1 : 0)], each.input));
    };
    isLoop ? copyLoop(region, [&] { inside(old[region].blocks[0]); }) : copyIf(region, inside);
    for (const Carried& each : carried)
      tangents_[key(ir::Body::result(region, each.index), each.input)] = b.get(each.cell);
  }

  const Activity& activity_;
  const Derivative& derivative_;
  Frames frames_;
  std::unordered_map<uint64_t, Value> tangents_;  // For a Var or Global, its shadow.
  std::vector<ir::Cell> gradients_;
};

}  // namespace

void linearize(ir::Rewriter::Mapping& mapping, const Activity& activity) { Linearizer(mapping, activity).build(); }

}  // namespace ombre::autodiff
