// Interleaving, which is unroll-and-jam across threads. A GPU hides the latency of one thread's arithmetic behind that
// of others, but a CPU driver runs one subgroup at a time, and so waits at each link of a chain. Here a thread does the
// work of several at once, whose chains overlap.
//
//   loop (%x) { sqrt %x } while %c   ->   loop (%x0, %x1, %on0, %on1) { sqrt %x0; sqrt %x1; ... } while %on0 or %on1
//
// Each strand, which is the work of one thread, has a bool that says whether that thread would be here, and a block
// runs if any would. What is harmless then runs for all, and the rest under each bool. What all compute alike is made
// once, and what all add to one address is summed. Atomic merging follows, and sums that across the lanes.
//
// Where there are barriers, the threads that have no work must still reach them. They take the branches and loops
// around each, with all their bools false, and skip the others.

#include <algorithm>

#include "ir/dependence.h"
#include "ir/effects.h"
#include "ir/nesting.h"
#include "middle/opt/coarsening.h"
#include "middle/opt/cost_model.h"
#include "middle/opt/strands.h"

namespace ombre::opt {
namespace {

using ir::Op;
using ir::Value;

class Interleaver : public ir::Rewriter {
 public:
  Interleaver(Mapping& mapping, const Target& target, const TurnInvariance& invariance, uint32_t ways)
      : Rewriter(mapping),
        target_(target),
        invariance_(invariance),
        strands_(ways, {mapping.values}),
        all_(ways, b.boolean(true)),
        uses_(ir::countUses(old)),
        isWaiting_(old.insts.size()) {}

  /// A subgroup stands in for those that follow it, whose threads are the likeliest to take the same branches.
  ir::Body run(uint32_t workers) {
    const Value worker = b.emit(Op::GroupIndex, ir::kU32, {}), lanes = b.u32(cost::cpu::kLanes);
    const Value lane = b.binary(Op::Rem, worker, lanes);
    const Value first = b.add(b.mul(b.sub(worker, lane), b.u32(strands_.size())), lane);
    for (size_t k = 0; k < strands_.size(); ++k) strands_[k].thread = b.add(first, b.mul(b.u32(k), lanes));
    working_.assign(strands_.size(), b.compare(Op::Lt, worker, b.u32(workers)));
    if (hasBarrier(old, old.entry))
      interleave(old.entry, working_);
    else
      b.when(working_[0], [&] { interleave(old.entry, all_); });
    return std::move(mapping_.made);
  }

 private:
  struct Strand {
    Table<Value, Value> values;
    Value thread;
  };
  using Flags = std::vector<Value>;  // A bool for each strand, of which one is true unless they are `working_`.

  /// Within `action`, old values stand for those of one strand.
  void inStrand(size_t k, Callback<void()> action) {
    std::swap(mapping_.values, strands_[k].values);
    thread_ = strands_[k].thread;
    action();
    std::swap(mapping_.values, strands_[k].values);
  }
  void inEach(Callback<void(size_t)> action) {
    for (size_t k = 0; k < strands_.size(); ++k) inStrand(k, [&] { action(k); });
  }
  void share(Value value) {
    if (old.op(value) == Op::Const || !invariance_.holds(value)) return;
    for (Strand& strand : strands_) strand.values[value] = strands_[0].values[value];
  }
  Value anyOf(const Flags& flags) {
    Value any = b.boolean(false);
    for (const Value flag : flags) any = b.binary(Op::Or, any, flag);
    return any;
  }

  void rewrite(Value value) override {
    const Value id = idOfThread(*this, value, thread_, target_.groupSize);
    id ? bind(value, id) : copy(value);
  }

  void interleave(ir::BlockId block, const Flags& on) {
    std::vector<Value> waiting;  // Each strand does these under one test of its bool.
    const auto flush = [&] {
      oneByOne(waiting, on);
      for (const Value value : std::exchange(waiting, {})) isWaiting_[value] = false;
    };
    for (const Value value : old[block].insts) {
      const Op op = old.op(value);
      const bool isSum = isSharedAdd(old, invariance_, value);
      const bool isOneForAll = isSum || old[value].blocks[0] || op == Op::Barrier || invariance_.holds(value);
      if (on != all_ && !isOneForAll && !isHarmless(value)) {
        isWaiting_[value] = true;
        waiting.push_back(value);
        continue;
      }
      const auto isWaiting = [&](Value operand) { return isWaiting_[operand]; };
      if (ir::effectsOf(b.module(), old, value) != ir::kPure || std::ranges::any_of(old.operands(value), isWaiting))
        flush();
      standAt(value);
      if (old[value].blocks[0]) {
        on == working_&& idlersSkip(value) ? leaveToWorkers(value) : interleaveRegion(value, on);
      } else if (isSum) {
        addForAll(value, on);
      } else if (op == Op::WaveMax) {
        startSweepsTogether(value, on);
      } else {
        isOneForAll ? inStrand(0, [&] { rewrite(value); }) : inEach([&](size_t) { rewrite(value); });
        share(value);
      }
    }
    flush();
    b.precise = false;
  }

  bool isHarmless(Value value) const {
    return makesAddress(old.op(value)) ||
           ir::isSpeculatable(b.module(), old, old.op(value), old.type(value), old.operands(value));
  }

  void interleaveRegion(Value region, const Flags& on) {
    old.op(region) == Op::If ? interleaveIf(region, on) : interleaveLoop(region, on);
    for (size_t i = 0; i < old.resultCount(region); ++i) share(ir::Body::result(region, i));
  }

  /// What all compute alike may decide whether a barrier is reached.
  bool idlersSkip(Value region) const {
    for (size_t i = 0; i < old.resultCount(region); ++i) {
      const Value result = ir::Body::result(region, i);
      if (uses_[result] != 0 && invariance_.holds(result)) return false;
    }
    return !holdsBarrier(old, region);
  }

  void leaveToWorkers(Value region) {
    std::vector<Cells> results(strands_.size());
    inEach([&](size_t k) { results[k] = declareResults(region); });
    b.when(working_[0], [&] {
      interleaveRegion(region, all_);
      inEach([&](size_t k) { takeResults(region, results[k]); });
    });
    inEach([&](size_t k) { bindResults(region, results[k]); });
  }

  void addForAll(Value add, const Flags& on) {
    b.when(on == working_ ? on[0] : b.boolean(true), [&] {
      Value sum = b.zero(old.type(add));
      inEach([&](size_t k) { sum = b.add(sum, b.select(on[k], map(old.operand(add, 1)), b.like(sum, 0))); });
      inStrand(0, [&] { b.emit(Op::AtomicAdd, old.type(add), {map(old.operand(add, 0)), sum}); });
    });
  }

  /// A reverse sweep may start from any count that is at least its own.
  void startSweepsTogether(Value start, const Flags& on) {
    Value most = b.zero(old.type(start));
    inEach([&](size_t k) {
      most = b.binary(Op::Max, most, b.select(on[k], map(old.operand(start, 0)), b.like(most, 0)));
    });
    most = b.unary(Op::WaveMax, most);
    inEach([&](size_t) { bind(start, most); });
  }

  /// Each gives zero in a strand that is not here.
  void oneByOne(ir::Values insts, const Flags& on) {
    if (insts.empty()) return;
    inEach([&](size_t k) {
      std::vector<Cells> cells;
      for (const Value value : insts) cells.push_back(declareParts(old.type(value)));
      b.when(on[k], [&] {
        for (size_t i = 0; i < insts.size(); ++i) {
          standAt(insts[i]);
          copy(insts[i]);
          setParts(cells[i], mapping_.values[insts[i]]);
        }
      });
      for (size_t i = 0; i < insts.size(); ++i)
        if (!cells[i].empty()) bind(insts[i], getParts(cells[i], old.type(insts[i])));
    });
  }

  Cells declareParts(ir::TypeId type) {
    if (type == ir::kVoid) return {};
    if (types[type].kind != ir::Kind::Vector) return {b.declare(b.zero(type))};
    Cells cells(types[type].count);
    for (ir::Cell& cell : cells) cell = b.declare(b.zero(types[type].element));
    return cells;
  }
  void setParts(const Cells& cells, Value whole) {
    if (cells.empty()) return;
    const bool isVector = types[b.type(whole)].kind == ir::Kind::Vector;
    for (size_t i = 0; i < cells.size(); ++i)
      b.set(cells[i], isVector ? b.emit(Op::Extract, types[b.type(whole)].element, {whole, b.u32(i)}) : whole);
  }
  Value getParts(const Cells& cells, ir::TypeId type) {
    std::vector<Value> parts;
    for (const ir::Cell cell : cells) parts.push_back(b.get(cell));
    return types[type].kind == ir::Kind::Vector ? b.emit(Op::Construct, type, parts) : parts[0];
  }

  void interleaveIf(Value branch, const Flags& on) {
    std::vector<Cells> results(on.size());
    std::array<Flags, 2> sides{on, on};
    Flags conditions(on.size());
    inEach([&](size_t k) {
      results[k] = declareResults(branch);
      conditions[k] = map(old.operand(branch, 0));
    });
    const auto take = [&](int side) {
      interleave(old[branch].blocks[side], sides[side]);
      inEach([&](size_t k) { yield(old[branch].blocks[side], results[k]); });
    };
    if (invariance_.holds(old.operand(branch, 0))) {
      b.branch(
          conditions[0], [&] { take(0); }, [&] { take(1); });
      return inEach([&](size_t k) { bindResults(branch, results[k]); });
    }
    std::vector<Cells> firsts = results;
    for (const int side : {0, 1}) {
      for (size_t k = 0; k < on.size(); ++k)
        sides[side][k] = b.binary(Op::And, on[k], side == 0 ? conditions[k] : b.unary(Op::Not, conditions[k]));
      if (side == 1) inEach([&](size_t k) { results[k] = declareResults(branch); });
      b.when(old.block(branch, side).insts.empty() ? b.boolean(true) : anyOf(sides[side]), [&] { take(side); });
    }
    inEach([&](size_t k) {
      for (size_t i = 0; i < results[k].size(); ++i)
        bind(ir::Body::result(branch, i), b.select(conditions[k], b.get(firsts[k][i]), b.get(results[k][i])));
    });
  }

  /// A strand that has left a loop goes on computing nonsense, and keeps only what is used afterwards.
  void interleaveLoop(Value loop, const Flags& on) {
    const ir::LoopFacts facts(old, loop);
    const ir::Block& block = old.block(loop);
    const bool endsTogether = invariance_.holds(block.yields[0]);
    std::vector<Cells> state(on.size());
    Cells running;
    inEach([&](size_t k) {
      state[k] = declareResults(loop);
      running.push_back(b.declare(on[k]));
    });
    const ir::Cell count = b.declare(b.u32(0));
    b.loop(ir::LoopHints::unpack(old[loop].imm), [&] {
      Flags now = on;
      inEach([&](size_t k) {
        bindParams(loop, facts, state[k]);
        if (endsTogether) return;
        bindCounters(loop, facts, b.get(count));
        now[k] = b.get(running[k]);
      });
      for (const Value param : block.params) share(param);
      interleave(old[loop].blocks[0], now);
      b.set(count, b.add(b.get(count), b.u32(1)));
      inEach([&](size_t k) {
        for (size_t i = 0; i < state[k].size(); ++i) {
          const Value next = map(block.yields[i + 1]);
          const bool isKept = !endsTogether && uses_[ir::Body::result(loop, i)] != 0;
          b.set(state[k][i], isKept ? b.select(now[k], next, b.get(state[k][i])) : next);
        }
        now[k] = endsTogether ? map(block.yields[0]) : b.binary(Op::And, now[k], map(block.yields[0]));
        b.set(running[k], now[k]);
      });
      return endsTogether ? now[0] : anyOf(now);
    });
    inEach([&](size_t k) { bindResults(loop, state[k]); });
  }

  const Target& target_;
  const TurnInvariance& invariance_;
  std::vector<Strand> strands_;
  Flags all_, working_;
  Value thread_;  // That of the strand in hand.
  Table<Value, uint32_t> uses_;
  Table<Value, bool> isWaiting_;
};

}  // namespace

std::optional<Coarsened> interleaveThreads(ir::Module& module, const ir::Body& body, const Target& target) {
  const uint32_t threads = target.threads();
  if (threads < 2 * cost::cpu::kLanes) return std::nullopt;
  const TurnInvariance invariance(module, body, TurnInvariance::Threads::AtOnce);
  const uint32_t ways = chooseStrands(module, body, invariance, threads);
  if (ways == 1) return std::nullopt;
  ir::Rewriter::Mapping mapping(module, body);
  return Coarsened{Interleaver(mapping, target, invariance, ways).run(threads / ways), threads / ways};
}

}  // namespace ombre::opt
