#include "middle/autodiff/plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "base/limits.h"
#include "ir/effects.h"
#include "ir/loops.h"
#include "middle/autodiff/rules.h"
#include "middle/autodiff/store_or_recompute.h"
#include "middle/autodiff/sums.h"

namespace ombre::autodiff {
namespace {

using ir::Op;
using ir::Value;

// For one Loop's tape, in scalars. A longer one falls out of the caches.
constexpr uint64_t kSmallestBudget = 64;
constexpr uint64_t kLargestBudget = 4096;
// With fewer checkpoints, a long Loop is replayed from its start again and again.
constexpr uint32_t kFewestSlots = 32;
constexpr uint32_t kFewestSlotsToFit = 10;
constexpr uint32_t kMostOnAGpu = 3840;  // In all of a thread's arrays.

/// Works out, from the innermost block outward, what each sweep needs.
class Planner {
 public:
  Planner(const Activity& activity, const MustStore& must, const Options& options, uint64_t loopBudget,
          uint32_t fewestSlots)
      : module_(activity.module()),
        body_(activity.body()),
        dependence_(activity.dependence()),
        nesting_(activity.nesting()),
        activity_(activity),
        root_(activity.derivative().block),
        subgroups_(options.subgroups),
        fewestSlots_(fewestSlots),
        loopBudget_(loopBudget),
        must_(must) {
    for (const auto& [loop, saved] : must.loops) plan_.loops[loop] = {saved, Order::Forward, boundOf(body_, loop)};
  }

  Plan run() {
    planSweep(root_);
    for (const auto& [value, kept] : plan_.kept) plan_.stored[kept.home].push_back(value);
    for (const auto& [loop, plan] : plan_.loops) plan_.stored[plan.home].push_back(loop);
    for (auto& [home, values] : plan_.stored) std::ranges::sort(values);
    std::vector<Value> kept;
    for (const auto& entry : plan_.kept) kept.push_back(entry.first);
    std::ranges::sort(kept);
    for (const Value value : kept) checkSlots(value);
    return std::move(plan_);
  }

 private:
  /// What a sweep leaves to the blocks around it.
  struct Wants {
    std::vector<Value> values;
    std::vector<Value> tapes;  // Loops whose home is further out.
  };

  /// The closure of what one block's sweep needs.
  struct Slice : Recomputation {
    ir::BlockId block;
    const LoopPlan* loop = nullptr;  // If the block is a Loop's.
    std::vector<Value> pending;
    Value user;  // Whose needs are being followed.
    Wants wants;

    void need(Value value) {
      if (user)
        needs.emplace_back(user, value);
      else
        required.push_back(value);
      if (needed.insert(value).second) pending.push_back(value);
    }
  };

  Wants planSweep(ir::BlockId block) {
    const Value owner = nesting_.ownerOf(block);
    Slice slice{{}, block, body_.op(owner) == Op::Loop ? &plan_.loops.at(owner) : nullptr};
    for (const Value value : body_[block].insts)
      if (must_.pulledBack.contains(value)) needForPullback(slice, value);
    close(slice);
    if (slice.loop != nullptr) planLoop(slice, owner);
    for (const Value value : body_[block].insts)
      if (body_[value].blocks[0] && slice.needed.contains(value)) plan_.rerun.insert(value);
    for (const auto& [marker, others] : must_.repeatable) {
      if (body_.op(marker) != Op::BackwardRule || !slice.needed.contains(marker)) continue;
      plan_.repeated[block].insert(marker);
      plan_.repeated[block].insert(others.begin(), others.end());
    }
    Wants wants = std::move(slice.wants);
    recomputations_.emplace(block, std::move(slice));
    const WorthStoring cheaper = storeOrRecompute({activity_, must_, plan_, recomputations_, loopBudget_}, block);
    for (const Value loop : cheaper.loops) plan_.loops.at(loop).home = block;
    for (const Value value : cheaper.values) {
      // Knowing what a step of a ray query gave does not stand in for taking it.
      if (must_.retraced.contains(value) && (ir::effectsOf(module_, body_, value) & ir::kWrites) != 0) continue;
      if (const Kept* kept = keptOf(value); kept == nullptr || nesting_.contains(block, kept->home))
        plan_.kept[value] = {block};
    }
    return wants;
  }

  /// Where a sweep could load the value from, if anywhere.
  const Kept* keptOf(Value value) const {
    if (const auto chosen = plan_.kept.find(value); chosen != plan_.kept.end()) return &chosen->second;
    const auto forced = must_.values.find(value);
    return forced == must_.values.end() ? nullptr : &forced->second;
  }

  void needForPullback(Slice& slice, Value value) {
    const Op op = body_.op(value);
    const ir::Values operands = body_.operands(value);
    switch (op) {
      case Op::If: slice.need(operands[0]); [[fallthrough]];
      case Op::Loop:
        for (const ir::BlockId inner : body_[value].blocks)
          if (inner) adopt(slice, planSweep(inner));
        return;
      case Op::BackwardRule: return needCaptured(slice, value);
      case Op::Load:
      case Op::Store:
      case Op::AtomicAdd: return ir::forEachIndex(body_, operands[0], [&](Value index) { slice.need(index); });
      case Op::Watch:
        for (const Value number : operands.subspan(1)) slice.need(number);
        return;
      case Op::DiffStore: slice.need(addsTo(body_, value) ? operands[1] : value); return slice.need(operands[0]);
      case Op::DiffIn:
      case Op::DiffOut:
        if (activity_.isOwn(value)) slice.need(operands[1]);
        return;
      default: break;
    }
    uint32_t reads = 0;
    for (size_t i = 0; i < operands.size(); ++i)
      if (hasPartial(op, i) && activity_.isActive(operands[i])) reads |= partialReads(op, i);
    for (size_t i = 0; i < operands.size(); ++i)
      if ((reads >> i & 1) != 0) slice.need(operands[i]);
    if ((reads & kReadsResult) != 0) slice.need(value);
  }

  void needCaptured(Slice& slice, Value defer) {
    const auto capture = [&](ir::Values values) {
      for (const Value value : values)
        if (!nesting_.contains(body_[defer].blocks[0], value)) slice.need(value);
    };
    ir::forEachInst(body_, body_[defer].blocks[0], [&](Value user) {
      capture(body_.operands(user));
      for (const ir::BlockId block : body_[user].blocks)
        if (block) capture(body_[block].yields);
    });
  }

  void adopt(Slice& slice, const Wants& inner) {
    for (const Value value : inner.values) slice.need(value);
    for (const Value loop : inner.tapes) {
      const LoopPlan& plan = plan_.loops.at(loop);
      if (plan.home != slice.block) {
        slice.wants.tapes.push_back(loop);
        continue;
      }
      if (plan.order != Order::Forward && !plan.bound.exact) slice.need(loop);
      for (const size_t index : plan.state) slice.need(body_.block(loop).params[index]);
      for (const std::vector<Value>* vars : {&plan.arrays, &plan.frozen}) {
        for (const Value var : *vars) slice.need(var);
        if (!vars->empty()) slice.need(loop);
      }
    }
  }

  static bool holds(const std::vector<Value>& values, Value value) { return std::ranges::count(values, value) != 0; }

  void close(Slice& slice) {
    while (!slice.pending.empty()) {
      const Value value = slice.pending.back();
      slice.pending.pop_back();
      const bool isCopied = slice.loop != nullptr && holds(slice.loop->arrays, value);
      const bool isShared =
          body_.op(value) == Op::Global && ir::spaceOf(module_.types, body_, value) == ir::Space::Shared;
      if (!(isShared || nesting_.contains(root_, value)) || (slice.loop != nullptr && holds(slice.loop->frozen, value)))
        continue;
      const bool isInside = nesting_.contains(slice.block, value);
      const Kept* kept = isInside ? keptOf(value) : nullptr;
      const bool isLoaded = kept != nullptr && !nesting_.contains(slice.block, kept->home);
      if (isLoaded) plan_.kept.emplace(value, *kept);
      if (isLoaded || (!isInside && !isCopied))
        slice.wants.values.push_back(value);
      else
        needInputs(slice, value);
    }
  }

  void needInputs(Slice& slice, Value value) {
    slice.user = value;
    const Op op = body_.op(value);
    const ir::BlockId block = nesting_.blockOf(value);
    if (block != slice.block && nesting_.contains(slice.block, value)) slice.need(nesting_.ownerOf(block));
    if (const auto call = must_.repeatable.find(value); call != must_.repeatable.end())
      for (const Value marker : call->second) slice.need(marker);
    if (op == Op::BackwardRule) {
      needCaptured(slice, value);
    } else if (op == Op::Var) {
      for (const Value write : dependence_.writesTo(value))
        if (body_.op(write) == Op::Store && nesting_.contains(slice.block, write) && !nesting_.isDeferred(write, root_))
          slice.need(write);
    } else if (op == Op::Global) {
      // These are effects, so they run whether or not this sweep has a use for them.
      slice.user = {};
      ir::forEachInst(body_, slice.block, [&](Value each) {
        if (body_.op(each) == Op::Barrier ||
            (body_.op(each) == Op::Store && ir::rootOf(body_, body_.operand(each, 0)) == value))
          slice.need(each);
      });
    } else if (op == Op::Load || op == Op::Store) {
      // The address may have been made before a Loop that has its own copy of the array.
      slice.need(ir::rootOf(body_, body_.operand(value, 0)));
      for (const Value operand : body_.operands(value)) slice.need(operand);
    } else if (op == Op::Watch || ((op == Op::DiffIn || op == Op::WithTangent) && activity_.isOwn(value))) {
      slice.need(body_.operand(value, 0));
    } else if ((op != Op::TangentOf || !activity_.isOwn(value)) && (op != Op::Param || block != slice.block)) {
      dependence_.forEachNeed(value, [&](Value input) { slice.need(input); });
    }
    slice.user = {};
  }

  /// Brings in what it takes to get from one iteration to the next.
  void needToAdvance(Slice& slice, Value loop, const ir::LoopFacts& facts) {
    const ir::Block& block = body_.block(loop);
    size_t known = 0;
    while (std::exchange(known, slice.needed.size()) != slice.needed.size()) {
      for (size_t i = 0; i < block.params.size(); ++i)
        if (slice.needed.contains(block.params[i]) && !facts.isInvariant(i)) slice.need(block.yields[i + 1]);
      close(slice);
    }
  }

  /// Lists what the tape must hold, and gives its scalars for each iteration.
  uint64_t gatherState(const Slice& slice, Value loop, const ir::LoopFacts& facts, LoopPlan& plan) const {
    const std::vector<Value>& params = body_.block(loop).params;
    plan.state.clear();
    for (size_t i = 0; i < params.size(); ++i)
      if (slice.needed.contains(params[i]) && !facts.step(i) && !facts.isInvariant(i)) plan.state.push_back(i);
    uint64_t words = plan.state.size();
    for (const Value var : plan.arrays) words += slice.needed.contains(var) ? wordsOfCopy(activity_, var) : 0;
    return words;
  }

  void planLoop(Slice& slice, Value loop) {
    LoopPlan& plan = plan_.loops.at(loop);
    const ir::LoopFacts facts(body_, loop);
    const ir::Block& block = body_.block(loop);
    const auto loadsKept = [&] {
      return std::ranges::any_of(slice.wants.values,
                                 [&](Value value) { return nesting_.contains(slice.block, value); });
    };
    uint64_t words = gatherState(slice, loop, facts, plan);
    const bool tapeFits = words == 0 || (plan.bound.proven && words * plan.bound.most <= loopBudget_);
    plan.order = Order::Taped;
    if (plan.arrays.empty() && isOrderFree(activity_, loop)) {
      plan.order = Order::Forward;
      slice.need(block.yields[0]);
      needToAdvance(slice, loop, facts);
      plan.state.clear();
    } else if (!tapeFits && !loadsKept()) {
      needToAdvance(slice, loop, facts);
      words = gatherState(slice, loop, facts, plan);
      if (!loadsKept()) plan.order = Order::Checkpointed;
      const uint32_t likely = plan.bound.proven ? plan.bound.most : ir::LoopHints::unpack(body_[loop].imm).maxIters;
      const uint32_t fewest = likely == 0 ? fewestSlots_ : std::min<uint32_t>(fewestSlots_, 2 + std::bit_width(likely));
      const std::tuple wish(std::max<uint64_t>(loopBudget_ / words, fewest), likely, plan.bound.proven);
      const auto [chosen, isNew] = checkpoints_.try_emplace(wish);
      if (isNew) chosen->second = std::apply(Checkpoints::choose, wish);
      plan.checkpoints = chosen->second;
    }
    for (std::vector<Value>* vars : {&plan.arrays, &plan.frozen})
      std::erase_if(*vars, [&](Value var) { return !slice.needed.contains(var); });
    if (plan.order != Order::Forward) countTape(loop, words * plan.slotCount());
    // The sweep works on a copy of each, and so does a replay.
    for (const std::vector<Value>* vars : {&plan.arrays, &plan.frozen})
      for (const Value var : *vars) plan_.words += 2.0 * wordsOfCopy(activity_, var);
    plan.inStep =
        !plan.bound.exact && ir::anyInst(body_, slice.block, [&](Value value) { return wantsLanesInStep(value); });

    for (size_t i = 0; i < block.params.size(); ++i)
      if (slice.needed.contains(block.params[i])) slice.wants.values.push_back(body_.operands(loop)[i]);
    slice.wants.tapes.push_back(loop);
  }

  bool wantsLanesInStep(Value value) const {
    const Op op = body_.op(value);
    if (op != Op::Barrier && (ir::effectsOf(module_, body_, value) & ir::kMeets) != 0) return true;
    if (op == Op::DiffIn) return subgroups_ && !ir::varOf(body_, body_.operand(value, 1));
    return subgroups_ && op == Op::AtomicAdd && nesting_.isDeferred(value, root_);
  }

  void countTape(Value where, double elements) {
    plan_.words += elements;
    if (elements <= limits::kTapeElements) return;
    throw ir::refusalAt(
        module_, body_[where].origin,
        fmt::format("going back through this would keep {} values in each thread, past the limit of {}; lower "
                    "the [MaxIters] around it, or keep less state",
                    elements, limits::kTapeElements));
  }

  void checkSlots(Value value) {
    const Kept& kept = plan_.kept.at(value);
    nesting_.forEachLoop(value, kept.home, [&](Value loop) {
      const Bound bound = boundOf(body_, loop);
      plan_.trustsHints = plan_.trustsHints || !bound.proven;
      if (bound.most != 0) return;
      const bool overwrites = kept.cause != value;
      Refusal refusal = ir::refusalAt(
          module_, body_[kept.cause].origin,
          fmt::format("{} cannot be replayed for its gradient; give that loop a [MaxIters]",
                      overwrites
                          ? "this write changes memory that the differentiated code reads, so the loop that reads it"
                          : "this can happen only once, so the loop around it"));
      refusal.message.notes.insert(refusal.message.notes.begin(), {body_[loop].origin.loc, "this loop has no bound"});
      if (overwrites)
        refusal.message.notes.insert(refusal.message.notes.begin(), {body_[value].origin.loc, "it is read here"});
      throw Refusal(std::move(refusal.message));
    });
    countTape(value, slotsOf(body_, nesting_, value, kept));
  }

  const ir::Module& module_;
  const ir::Body& body_;
  const ir::Dependence& dependence_;
  const ir::Nesting& nesting_;
  const Activity& activity_;
  ir::BlockId root_;
  bool subgroups_;
  uint32_t fewestSlots_;
  uint64_t loopBudget_;  // The scalars that one Loop's tape may have, where there is a choice.
  const MustStore& must_;
  Plan plan_;
  Recomputations recomputations_;
  std::map<std::tuple<uint64_t, uint32_t, bool>, Checkpoints> checkpoints_;  // Choosing is slow, and loops are alike.
};

}  // namespace

double slotsOf(const ir::Body& body, const ir::Nesting& nesting, Value value, const Kept& kept) {
  double slots = 1;
  nesting.forEachLoop(value, kept.home, [&](Value loop) { slots *= boundOf(body, loop).most; });
  return slots;
}

Plan planReverse(const Activity& activity, const MustStore& must, const Options& options, double words) {
  const auto planWith = [&](uint64_t budget, uint32_t slots) {
    return Planner(activity, must, options, budget, slots).run();
  };
  words = std::max<double>(words, kSmallestBudget);
  for (auto budget = std::min(static_cast<uint64_t>(words), kLargestBudget); budget >= kSmallestBudget; budget /= 2)
    if (Plan plan = planWith(budget, kFewestSlotsToFit); plan.words <= words) return plan;
  // Where even that is too much, speed is all that is left to gain.
  Plan smallest = planWith(kSmallestBudget, kFewestSlotsToFit);
  return smallest.words <= std::max(options.localWords, kMostOnAGpu) ? smallest
                                                                     : planWith(kLargestBudget, kFewestSlots);
}

}  // namespace ombre::autodiff
