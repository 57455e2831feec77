// Turns. Each subgroup of a work group adds its sums to the same addresses. So a few threads do the work of all in
// turns, hold those sums, and add them once.
//
//   %s = sum across lanes; atomic_add @g[%lane], %s   ->   if %thread < 8 { loop (%turn) { ...; held[0] += %s }
//                                                                           atomic_add @g[%lane], held[0] }
//
// A thread has one slot for each address, which it can prove to be the same in every turn.

#include <algorithm>
#include <unordered_map>

#include "ir/effects.h"
#include "ir/rewriter.h"
#include "middle/opt/add_facts.h"
#include "middle/opt/coarsening.h"
#include "middle/opt/cost_model.h"
#include "middle/opt/cpu_time.h"
#include "middle/opt/turn_invariance.h"

namespace ombre::opt {
namespace {

using ir::Op;
using ir::Value;

/// Whether a value is a shader parameter, or a fixed part of one.
bool isFixed(const ir::Body& body, Value value) {
  const Op op = body.op(value);
  if (op == Op::Const || op == Op::Global) return true;
  return (op == Op::View || op == Op::Access || op == Op::Contents || op == Op::Load) &&
         std::ranges::all_of(body.operands(value), [&](Value operand) { return isFixed(body, operand); });
}

/// Decides how many turns a thread takes, and which sums it holds.
class Plan {
 public:
  /// The sums for one array or pointer.
  struct Store {
    Value address;  // Of one of them.
    uint32_t slots = 0;
  };
  struct Held {
    size_t store;
    uint32_t firstSlot;
    std::vector<std::pair<Value, Value>> loops;  // Each of their iterations has a slot. With each, its countdown.
  };

  Plan(const ir::Module& module, const ir::Body& body, uint32_t threads)
      : body_(body),
        nesting_(body),
        facts_(module, body, nesting_),
        invariance_(module, body, TurnInvariance::Threads::InTurns) {
    const Work work = workOf(body, body.entry);
    for (uint32_t each = 2; each <= cost::cpu::kMostTurns; ++each) {
      if (threads % (each * cost::cpu::kLanes) == 0 && each * (work.iterations + 1) <= cost::cpu::kMostIterations)
        turns = each;
    }
    if (turns == 1) return;
    double saved = 0;
    for (const Value add : facts_.all()) saved += consider(add);
    if (saved < work.cost * cost::cpu::kLeastGainOfTurns) turns = 1;
  }

  uint32_t turns = 1;
  std::vector<Store> stores;
  std::unordered_map<Value, Held> held;

 private:
  /// Gives what holding an add saves in each turn, and holds it if that is anything.
  double consider(Value add) {
    const Value address = body_.operand(add, 0);
    const Op op = body_.op(address);
    const auto lanes = static_cast<uint32_t>(body_[add].imm);
    if (lanes == 0 || (op != Op::Access && op != Op::Offset) || !isFixed(body_, body_.operand(address, 0)) ||
        !invariance_.holds(address) || isObservedLater(add))
      return 0;
    Held sum{};
    uint64_t slots = 1, visits = 1;
    nesting_.forEachLoop(add, body_.entry, [&](Value loop) {
      visits *= boundOf(body_, loop);
      if (!invariance_.changesIn(address, loop)) return;
      slots *= boundOf(body_, loop);
      sum.loops.emplace_back(loop, invariance_.countdownOf(loop));
    });
    const double saved = cost::cpu::savedByHolding(lanes, !sum.loops.empty(), turns * visits / slots);
    if (saved <= 0 || slots_ + slots > cost::cpu::kMostHeldSums) return 0;
    sum.store = storeFor(address);
    sum.firstSlot = stores[sum.store].slots;
    stores[sum.store].slots += slots;
    slots_ += slots;
    held.emplace(add, std::move(sum));
    return saved * static_cast<double>(visits);
  }

  size_t storeFor(Value address) {
    const auto shapeOf = [&](Value each) {
      return std::tuple(body_.op(each), body_.operand(each, 0), body_.type(body_.operand(each, 1)), body_.type(each));
    };
    const auto found =
        std::ranges::find(stores, shapeOf(address), [&](const Store& it) { return shapeOf(it.address); });
    const size_t index = found - stores.begin();
    if (found == stores.end()) stores.push_back({address});
    return index;
  }

  bool isObservedLater(Value add) {
    const auto [last, isNew] = lastObservers_.try_emplace(body_.operand(body_.operand(add, 0), 0));
    if (isNew) {
      ir::forEachInst(body_, body_.entry, [&, &position = last->second](Value value) {
        if (!body_[value].blocks[0] && facts_.observes(value, add)) position = nesting_.position(value);
      });
    }
    uint32_t first = nesting_.position(add);
    nesting_.forEachLoop(add, body_.entry, [&](Value loop) { first = nesting_.position(loop); });
    return last->second > first;
  }

  const ir::Body& body_;
  ir::Nesting nesting_;
  AddFacts facts_;
  TurnInvariance invariance_;
  std::unordered_map<Value, uint32_t> lastObservers_;  // Their positions, by array or pointer.
  uint64_t slots_ = 0;
};

class TurnTaker : public ir::Rewriter {
 public:
  TurnTaker(Mapping& mapping, const Target& target, const Plan& plan, uint32_t workers)
      : Rewriter(mapping), target_(target), plan_(plan), workers_(workers) {}

  ir::Body run() {
    const Value worker = b.emit(Op::GroupIndex, ir::kU32, {});
    b.when(b.compare(Op::Lt, worker, b.u32(workers_)), [&] {
      for (const Plan::Store& store : plan_.stores) declare(store);
      const ir::Cell turn = b.declare(b.u32(0));
      b.loop({.unroll = ir::Unroll::Never}, [&] {
        thread_ = b.add(worker, b.mul(b.get(turn), b.u32(workers_)));
        Rewriter::rewrite(old.entry);
        b.set(turn, b.add(b.get(turn), b.u32(1)));
        return b.compare(Op::Lt, b.get(turn), b.u32(plan_.turns));
      });
      for (size_t i = 0; i < arrays_.size(); ++i) addHeld(plan_.stores[i], arrays_[i]);
    });
    return std::move(mapping_.made);
  }

 private:
  struct Arrays {
    Value sums, indices;
  };

  void declare(const Plan::Store& store) {
    const Value zero = b.zero(types[old.type(store.address)].element);
    const Value sums = b.variable(types.array(b.type(zero), store.slots));
    for (uint32_t slot = 0; slot < store.slots; ++slot) b.store(b.access(sums, b.u32(slot)), zero);
    arrays_.push_back({sums, b.variable(types.array(old.type(old.operand(store.address, 1)), store.slots))});
  }

  Value reload(Value fixed) {
    if (old[fixed].operandCount == 0) return map(fixed);
    std::vector<Value> operands;
    for (const Value each : old.operands(fixed)) operands.push_back(reload(each));
    return b.emit(old.op(fixed), old.type(fixed), operands, old[fixed].imm);
  }

  void addHeld(const Plan::Store& store, const Arrays& arrays) {
    b.repeat(store.slots, [&](Value slot) {
      const Value sum = b.load(b.access(arrays.sums, slot));
      b.when(b.compare(Op::Ne, sum, b.like(sum, 0)), [&] {
        const Value whole = reload(old.operand(store.address, 0)), index = b.load(b.access(arrays.indices, slot));
        b.emit(Op::AtomicAdd, b.type(sum),
               {b.emit(old.op(store.address), old.type(store.address), {whole, index}), sum});
      });
    });
  }

  /// A loop may run past its [MaxIters], and those iterations add for themselves.
  void hold(Value add, const Plan::Held& held) {
    Value slot = b.u32(held.firstSlot), fits = b.boolean(true);
    uint64_t stride = 1;
    for (const auto& [loop, countdown] : held.loops) {
      const Value iteration = countdown ? b.sub(map(countdown), b.u32(1)) : iterations_.at(loop);
      slot = b.add(slot, b.mul(iteration, b.u32(stride)));
      stride *= boundOf(old, loop);
      if (countdown || !ir::LoopFacts(old, loop).trips())
        fits = b.binary(Op::And, fits, b.compare(Op::Lt, iteration, b.u32(boundOf(old, loop))));
    }
    const Arrays& arrays = arrays_[held.store];
    const auto keep = [&] {
      const Value before = b.load(b.access(arrays.sums, slot));
      b.store(b.access(arrays.sums, slot), b.add(before, map(old.operand(add, 1))));
      const Value isNew = held.loops.empty() ? b.boolean(true) : b.compare(Op::Eq, before, b.like(before, 0));
      b.when(isNew, [&] { b.store(b.access(arrays.indices, slot), map(old.operand(old.operand(add, 0), 1))); });
    };
    b.branch(fits, keep, [&] { copy(add); });
  }

  void countIterations(Value loop) {
    const ir::Cell count = b.declare(b.u32(0));
    copyLoop(loop, [&] {
      iterations_[loop] = b.get(count);
      Rewriter::rewrite(old[loop].blocks[0]);
      b.set(count, b.add(iterations_[loop], b.u32(1)));
    });
  }

  void rewrite(Value value) override {
    const Op op = old.op(value);
    if (const auto held = plan_.held.find(value); held != plan_.held.end()) return hold(value, held->second);
    if (const Value id = idOfThread(*this, value, thread_, target_.groupSize)) return bind(value, id);
    op == Op::Loop ? countIterations(value) : copy(value);
  }

  const Target& target_;
  const Plan& plan_;
  uint32_t workers_;
  std::vector<Arrays> arrays_;  // For each Store.
  std::unordered_map<Value, Value> iterations_;
  Value thread_;
};

}  // namespace

std::optional<Coarsened> takeTurns(ir::Module& module, const Coarsened& from, const Target& target) {
  const ir::Body& body = from.body;
  if (hasBarrier(body, body.entry)) return std::nullopt;
  const Plan plan(module, body, from.workers);
  if (plan.turns == 1) return std::nullopt;
  const uint32_t workers = from.workers / plan.turns;
  return Coarsened{ir::rewriteWith<TurnTaker>(module, body, target, plan, workers), workers};
}

}  // namespace ombre::opt
