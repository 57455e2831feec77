#include "middle/autodiff/reverse.h"

#include <fmt/format.h>

#include <cmath>

#include "base/failure.h"
#include "ir/effects.h"
#include "middle/autodiff/aliasing.h"
#include "middle/autodiff/groupshared_slices.h"
#include "middle/autodiff/rerun.h"
#include "middle/autodiff/shadows.h"

namespace ombre::autodiff {
namespace {

using ir::Op;
using ir::Value;

class Reverser : public ir::Rewriter {
 public:
  Reverser(Mapping& mapping, const Activity& activity, const MustStore& must, const Plan& plan)
      : Rewriter(mapping), tape_(*this, activity, plan), r_{mapping,
                                                            activity.nesting(),
                                                            activity,
                                                            activity.derivative(),
                                                            must,
                                                            plan,
                                                            tape_,
                                                            {b.module(), old, activity, activity.derivative()},
                                                            {}} {}

  void build() {
    const ir::BlockId block = r_.derivative.block;
    for (const Value global : r_.activity.shared()) r_.shadows[global] = makeSharedShadow(b, old, global);
    sweep(block, [] {});
    // The caller may count on the last barrier for all the function's reads and writes, and the sweep has made more.
    uint64_t fence = 0;
    ir::forEachInst(old, block, [&](Value value) {
      if (waitsForGroup(old, value)) fence |= old[old.operand(value, 0)].imm | ir::kSharedMemory;
    });
    if (fence != 0) b.emit(Op::Barrier, ir::kVoid, {b.u32(static_cast<uint32_t>(fence))});
  }

  /// Tells Ombre's runtime where what the plan relied on did not hold.
  void reportFailures() {
    if (r_.plan.trustsHints) {
      reportIf(tape_.overran(), "a loop that cannot be replayed ran past its [MaxIters]",
               "its gradients are NaN; raise the bound");
    }
    Value overlap = b.boolean(false);
    for (const auto& [read, added] : pointersTakenToDiffer(r_.activity)) {
      const Value first = reload(read);
      overlap = b.binary(Op::Or, overlap, b.compare(Op::Eq, first, reload(added)));
    }
    reportIf(overlap,
             "gradients or an RWDiffBuffer's values are written through a pointer that equals one that is read",
             "the gradients may be wrong; give each memory of its own, or work in place through one RWDiffBuffer");
  }

 private:
  /// A shader parameter, wherever the old code loaded it.
  Value reload(Value parameter) {
    if (old[parameter].operandCount == 0) return map(parameter);
    std::vector<Value> operands;
    for (const Value each : old.operands(parameter)) operands.push_back(reload(each));
    return b.emit(old.op(parameter), old.type(parameter), operands, old[parameter].imm);
  }

  void reportIf(Value failed, std::string_view what, std::string_view outcome) {
    if (b.isZero(failed)) return;
    ir::Module& module = b.module();
    const std::string& name = module[ir::DerivativeOf::unpack(old[r_.derivative.inst].imm).function].name;
    module.strings.push_back(fmt::format("{}{} in the pullback of `{}`, so {}", kFailureMark, what,
                                         name.substr(0, name.find('%')), outcome));
    b.when(failed, [&] { b.emit(Op::Print, ir::kVoid, {}, module.strings.size() - 1); });
  }

  Value adjoint(Value value) {
    return r_.activity.isActive(value) ? b.get(adjoints_.at(value)) : b.zero(old.type(value));
  }

  void accumulate(Value value, Value amount) {
    if (r_.activity.isActive(value) && !b.isZero(amount)) b.set(adjoints_.at(value), b.add(adjoint(value), amount));
  }

  void declareAdjoint(Value value) {
    if (!r_.activity.isActive(value)) return;
    if (old.op(value) == Op::Var)
      r_.shadows[value] = makeShadow(b, old, value);
    else
      adjoints_[value] = b.declare(b.zero(old.type(value)));
  }

  /// `seed` gives the block's yields their adjoints.
  void sweep(ir::BlockId block, Callback<void()> seed) {
    const ir::Origin where = b.origin;
    runForward(r_, block);
    b.origin = where;
    for (const Value param : old[block].params) declareAdjoint(param);
    for (const Value value : old[block].insts) {
      declareAdjoint(value);
      for (size_t i = 0; i < old.resultCount(value); ++i) declareAdjoint(ir::Body::result(value, i));
    }
    seed();
    for (auto value = old[block].insts.rbegin(); value != old[block].insts.rend(); ++value) {
      if (!r_.must.pulledBack.contains(*value)) continue;
      b.origin = r_.frames.derived(old[*value].origin);
      pullBack(*value);
    }
    b.origin = where;
  }

  Value shadowAddress(Value access) {
    const Value address = old.operand(access, 0);
    return addressIn(*this, r_.shadows.at(ir::rootOf(old, address)), address);
  }

  void addTo(Value address, Value amount) {
    if (b.isZero(amount)) return;
    amount = b.convert(b.pointee(address), amount);
    if (ir::spaceOf(types, b.body(), address) == ir::Space::Local)
      return b.store(address, b.add(b.load(address), amount));
    b.emit(Op::AtomicAdd, b.type(amount), {address, amount});
  }

  /// What is overwritten hands on its adjoint, and has none before that.
  void takeFrom(Value address, Value receiver) {
    if (!ir::isFloat(b.pointee(address))) return;
    accumulate(receiver, b.convert(old.type(receiver), b.load(address)));
    b.store(address, b.zero(b.pointee(address)));
  }

  /// Whether a Store overwrites nothing: it is its Var's only one, in a Loop that fills one element at a time.
  bool isFirstWrite(Value store) const {
    const Value var = ir::varOf(old, old.operand(store, 0));
    if (!var || r_.activity.dependence().writesTo(var).size() != 1) return false;
    int loops = 0;
    bool fills = true;
    r_.nesting.forEachLoop(store, r_.nesting.blockOf(var),
                           [&](Value loop) { fills = ++loops == 1 && r_.plan.loops.at(loop).order == Order::Forward; });
    return fills;
  }

  void pullBack(Value value) {
    const Op op = old.op(value);
    const ir::Values operands = old.operands(value);
    switch (op) {
      case Op::If: return pullBackIf(value);
      case Op::Loop: return pullBackLoop(value);
      case Op::BackwardRule: return runForward(r_, old[value].blocks[0]);
      case Op::Barrier: b.emit(op, ir::kVoid, {b.binary(Op::Or, map(operands[0]), b.u32(ir::kSharedMemory))}); return;
      case Op::Load: return addTo(shadowAddress(value), adjoint(value));
      case Op::Store:
        if (isFirstWrite(value)) return accumulate(operands[1], b.load(shadowAddress(value)));
        return takeFrom(shadowAddress(value), operands[1]);
      case Op::AtomicAdd: return accumulate(operands[1], b.load(shadowAddress(value)));
      case Op::DiffOut:
        if (addsTo(old, value)) return accumulate(operands[0], b.load(map(operands[1])));
        return takeFrom(map(operands[1]), operands[0]);
      case Op::DiffStore:
        // Other threads add there too, so what this one found is of no use.
        if (addsTo(old, value)) return writeAs(*this, value, map(operands[0]), b.unary(Op::Neg, map(operands[1])));
        return b.store(map(operands[0]), r_.plan.kept.contains(value) ? tape_.recall(value) : map(value));
      case Op::Watch: showBeside(*this, value, ir::Watched::What::Adjoint, adjoint(value)); [[fallthrough]];
      case Op::TangentOf: return accumulate(operands[0], adjoint(value));
      case Op::WithTangent: return accumulate(operands[r_.activity.isOwn(value) ? 1 : 0], adjoint(value));
      case Op::DiffIn:
        if (!r_.activity.isOwn(value)) return accumulate(operands[0], adjoint(value));
        return addTo(map(operands[1]), b.select(tape_.overran(), b.number(old.type(value), NAN), adjoint(value)));
      default: break;
    }
    const Primal primal = primalOf(*this, value);
    for (size_t i = 0; i < operands.size(); ++i)
      if (hasPartial(op, i) && r_.activity.isActive(operands[i]))
        accumulate(operands[i], applyPartial(b, primal, i, adjoint(value), Mode::Reverse));
  }

  std::vector<Value> resultAdjoints(Value region) {
    std::vector<Value> seeds(old.resultCount(region));
    for (size_t i = 0; i < seeds.size(); ++i) seeds[i] = adjoint(ir::Body::result(region, i));
    return seeds;
  }

  void pullBackIf(Value value) {
    const std::vector<Value> seeds = resultAdjoints(value);
    const auto side = [&](ir::BlockId block) {
      sweep(block, [&] {
        for (size_t i = 0; i < seeds.size(); ++i) accumulate(old[block].yields[i], seeds[i]);
      });
    };
    b.branch(
        map(old.operand(value, 0)), [&] { side(old[value].blocks[0]); }, [&] { side(old[value].blocks[1]); });
  }

  void pullBackLoop(Value loop) {
    const LoopPlan& plan = r_.plan.loops.at(loop);
    std::vector<std::pair<Value, Value>> rebound;
    for (const std::vector<Value>* vars : {&plan.arrays, &plan.frozen})
      for (const Value var : *vars) rebound.emplace_back(var, map(var));
    for (size_t i = 0; i < plan.frozen.size(); ++i) bind(plan.frozen[i], tape_.frozenCopy(loop, i));
    tape_.preservingShared(loop,
                           [&] { plan.order == Order::Forward ? sweepForward(loop) : sweepBackward(loop, plan); });
    for (const auto& [var, was] : rebound) bind(var, was);
  }

  /// Every term of a sum has the sum's adjoint. Any other result comes from the last iteration alone.
  void sweepForward(Value loop) {
    const ir::Block& block = old.block(loop);
    const ir::LoopFacts facts(old, loop);
    const std::vector<Value> seeds = resultAdjoints(loop);
    const Cells state = declareResults(loop);
    const ir::Cell count = b.declare(b.u32(0));
    b.loop(ir::LoopHints::unpack(old[loop].imm), [&] {
      bindParams(loop, facts, state);
      tape_.setIteration(loop, b.get(count));
      sweep(old[loop].blocks[0], [&] {
        for (size_t i = 0; i < seeds.size(); ++i) {
          const bool isSum = r_.activity.isActive(block.params[i]);
          accumulate(block.yields[i + 1],
                     isSum ? seeds[i] : b.select(map(block.yields[0]), b.zero(b.type(seeds[i])), seeds[i]));
        }
      });
      b.set(count, b.add(b.get(count), b.u32(1)));
      yield(old[loop].blocks[0], state);
      return map(block.yields[0]);
    });
    for (size_t i = 0; i < seeds.size(); ++i)
      if (r_.activity.isActive(block.params[i])) accumulate(old.operands(loop)[i], seeds[i]);
  }

  void sweepBackward(Value loop, const LoopPlan& plan) {
    const ir::Block& block = old.block(loop);
    Cells carried;
    for (const Value seed : resultAdjoints(loop)) carried.push_back(b.declare(seed));
    const Value count = plan.bound.exact ? b.u32(plan.bound.most) : b.load(tape_.countOf(loop));
    const Value top = plan.inStep ? largestAmongLanes(count) : count;
    const ir::Cell left = b.declare(top);
    b.loop(ir::LoopHints::unpack(old[loop].imm), [&] {
      const Value after = b.get(left), iteration = b.sub(after, b.u32(1));
      if (plan.order == Order::Checkpointed)
        b.when(b.binary(Op::And, plan.checkpoints.startsRun(b, after), b.compare(Op::Ne, after, top)),
               [&] { refill(loop, plan, after, count); });
      b.when(hasRun(plan, iteration, count), [&] {
        tape_.restore(loop, iteration);
        bindUntaped(loop, plan, iteration);
        sweep(old[loop].blocks[0], [&] {
          for (size_t i = 0; i < carried.size(); ++i) accumulate(block.yields[i + 1], b.get(carried[i]));
        });
        for (size_t i = 0; i < carried.size(); ++i) b.set(carried[i], adjoint(block.params[i]));
      });
      b.set(left, iteration);
      return b.compare(Op::Ne, iteration, b.u32(0));
    });
    for (size_t i = 0; i < carried.size(); ++i) accumulate(old.operands(loop)[i], b.get(carried[i]));
  }

  Value hasRun(const LoopPlan& plan, Value iteration, Value count) {
    return plan.inStep ? b.compare(Op::Lt, iteration, count) : b.boolean(true);
  }

  /// A driver may run a loop for lanes that have no thread, and their counts are left out.
  Value largestAmongLanes(Value count) { return b.binary(Op::Max, b.unary(Op::WaveMax, count), b.u32(1)); }

  /// The parameters that never change, or follow from the iteration's number. The sweep reads none of the rest.
  void bindUntaped(Value loop, const LoopPlan& plan, Value iteration) {
    const std::vector<Value>& params = old.block(loop).params;
    tape_.setIteration(loop, iteration);
    const ir::LoopFacts facts(old, loop);
    for (size_t i = 0; i < params.size(); ++i) {
      if (!std::ranges::binary_search(plan.state, i))
        bind(params[i], facts.isInvariant(i) ? map(old.operands(loop)[i]) : b.poison(old.type(params[i])));
    }
    bindCounters(loop, facts, iteration);
  }

  /// Runs the iterations before `end` again from their checkpoint, saving those that the sweep will ask for first.
  void refill(Value loop, const LoopPlan& plan, Value end, Value count) {
    const ir::Block& block = old.block(loop);
    const ir::Cell at = b.declare(plan.checkpoints.previousStart(b, end));
    tape_.restore(loop, b.get(at));
    Cells state;
    for (const size_t index : plan.state) state.push_back(b.declare(map(block.params[index])));
    b.loop({}, [&] {
      const Value iteration = b.get(at), next = b.add(iteration, b.u32(1));
      b.when(hasRun(plan, iteration, count), [&] {
        for (size_t i = 0; i < state.size(); ++i) bind(block.params[plan.state[i]], b.get(state[i]));
        bindUntaped(loop, plan, iteration);
        runForward(r_, old[loop].blocks[0]);
        for (size_t i = 0; i < state.size(); ++i) b.set(state[i], map(block.yields[plan.state[i] + 1]));
        for (size_t i = 0; i < state.size(); ++i) bind(block.params[plan.state[i]], b.get(state[i]));
        const Value isInLastRun = b.compare(Op::Le, b.sub(end, next), b.u32(1U << plan.checkpoints.lowBits));
        b.when(b.binary(Op::Or, isInLastRun, plan.checkpoints.startsRun(b, next)), [&] { tape_.save(loop, next); });
      });
      b.set(at, next);
      return b.compare(Op::Lt, b.add(next, b.u32(1)), end);
    });
  }

  Tape tape_;
  Reversal r_;
  std::unordered_map<Value, ir::Cell> adjoints_;
};

}  // namespace

void reverse(ir::Rewriter::Mapping& mapping, const Activity& activity, const MustStore& must, const Plan& plan,
             bool reportsFailures) {
  Reverser reverser(mapping, activity, must, plan);
  reverser.build();
  if (reportsFailures) reverser.reportFailures();
}

}  // namespace ombre::autodiff
