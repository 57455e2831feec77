#include "autodiff/keeping.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "autodiff/hazards.h"
#include "autodiff/shares.h"
#include "ir/effects.h"
#include "ir/loops.h"

namespace ombre::autodiff {
namespace {

using ir::Op;
using ir::Value;

/// A larger array is not copied at each iteration just to make a [MaxIters] safe to pass.
constexpr uint32_t kLargestSafetyCopy = 64;

class Keeper {
 public:
  Keeper(const Activity& activity, Plan& plan)
      : module_(activity.module()),
        body_(activity.body()),

        nesting_(activity.nesting()),
        activity_(activity),
        root_(activity.derivative().block),
        hazards_(activity),
        plan_(plan) {}

  void run() {
    reversesBarriers_ = !activity_.shared().empty() ||
                        ir::anyInst(body_, root_, [&](Value value) { return body_.op(value) == Op::DiffStore; });
    markPulledBack(root_);
    keepWithin(root_);
  }

 private:
  bool isPulledBack(Value value) const {
    const Op op = body_.op(value);
    if (op == Op::Barrier) return reversesBarriers_;
    if (op == Op::Store || op == Op::AtomicAdd) return activity_.touchesActive(value);
    if (op == Op::DiffOut || op == Op::Defer) return activity_.isOwn(value);
    if (op == Op::DiffStore) return activity_.isOwn(value) && !plan_.storesStay && hazards_.isReadBack(value);
    for (size_t i = 0; i < body_.resultCount(value); ++i)
      if (activity_.isActive(ir::Body::result(value, i))) return true;
    return op != Op::Var && activity_.isActive(value);
  }

  bool markPulledBack(ir::BlockId block) {
    bool any = false;
    for (const Value value : body_[block].insts) {
      bool pulled = isPulledBack(value);
      for (const ir::BlockId inner : body_[value].blocks)
        if (inner && body_.op(value) != Op::Defer) pulled = markPulledBack(inner) || pulled;
      if (body_.op(value) == Op::Load) loads_[ir::rootOf(body_, body_.operand(value, 0))].push_back(value);
      if (!pulled) continue;
      any = true;
      plan_.pulledBack.insert(value);
      if (body_.op(value) == Op::Loop) plan_.loops[value] = {Order::Forward, boundOf(body_, value), {}, block};
    }
    return any;
  }

  /// Gives the outermost of what it kept.
  Kept keepWithin(ir::BlockId block) {
    Kept outermost;
    for (const Value value : body_[block].insts) {
      Kept kept = keptFor(value);
      if (kept.home) plan_.kept[value] = kept;
      for (const ir::BlockId inner : body_[value].blocks)
        if (inner && body_.op(value) != Op::Defer) kept = outerOf(kept, keepWithin(inner));
      if (!kept.home || !nesting_.contains(kept.home, value)) continue;
      // A Loop that has no sweep of its own is not worth a tape: its results will do.
      for (size_t i = 0;
           body_.op(value) == Op::Loop && !plan_.pulledBack.contains(value) && i < body_.resultCount(value); ++i)
        plan_.kept[ir::Body::result(value, i)] = kept;
      outermost = outerOf(outermost, kept);
    }
    return outermost;
  }

  Kept outerOf(Kept a, Kept b) const {
    return !b.home || (a.home && nesting_.begin(a.home) <= nesting_.begin(b.home)) ? a : b;
  }

  Kept keptFor(Value value) {
    const Op op = body_.op(value);
    if (op == Op::Extract) {
      const auto whole = plan_.kept.find(body_.operand(value, 0));
      return whole == plan_.kept.end() ? Kept() : whole->second;
    }
    const uint8_t effects = ir::effectsOf(module_, body_, value);
    if (op == Op::Load && effects != ir::kPure) return keptLoad(value);
    const bool happensOnce =
        (op == Op::DiffStore && plan_.pulledBack.contains(value)) ||
        (op == Op::DiffIn && !activity_.isOwn(value) && ir::varOf(body_, body_.operand(value, 1))) ||
        (body_.type(value) != ir::kVoid && op != Op::Watch && (effects & (ir::kReads | ir::kWrites)) != 0);
    return happensOnce ? Kept{root_, value} : Kept();
  }

  Kept keptLoad(Value load) {
    const Value var = ir::rootOf(body_, body_.operand(load, 0));
    const bool isOwn = body_.op(var) == Op::Var && nesting_.contains(root_, var);
    const bool isShared = ir::spaceOf(module_.types, body_, var) == ir::Space::Shared && plan_.groupThreads != 0;
    ir::BlockId scope = isOwn ? nesting_.blockOf(var) : root_;
    Value cause = hazards_.overwriterOf(load, scope);
    const ir::Values writes = hazards_.writesTo(var);
    if (std::ranges::any_of(writes, [&](Value write) { return body_.op(write) == Op::Asm; })) return {root_, load};
    if (!cause) return {};
    const auto isReplayable = [&](Value write) {
      return body_.op(write) == Op::Store && !nesting_.isDeferred(write, root_);
    };
    if (!(isOwn || isShared) || !std::ranges::all_of(writes, isReplayable)) return {root_, cause};
    std::vector<Value> loops;
    nesting_.forEachLoop(load, scope, [&](Value loop) { loops.insert(loops.begin(), loop); });
    for (size_t i = 0; cause && i < loops.size() && copies(loops[i], var, scope); ++i) {
      scope = body_[loops[i]].blocks[0];
      cause = hazards_.overwriterOf(load, scope);
    }
    return cause ? Kept{scope, cause} : Kept();
  }

  /// Whether `loop` keeps copies of `var`, which is right in each run of `scope`, in place of what is loaded from it.
  bool copies(Value loop, Value var, ir::BlockId scope) {
    const auto planned = plan_.loops.find(loop);
    if (planned == plan_.loops.end()) return false;
    const auto [decision, isNew] = copied_.try_emplace({loop, var});
    if (!isNew) return decision->second;

    const ir::BlockId block = body_[loop].blocks[0];
    const uint32_t size = wordsOfCopy(module_.types, body_, var, plan_);
    const auto tripsOf = [&](Value each) {
      const Bound bound = boundOf(body_, each);
      return bound.proven || (bound.most != 0 && size > kLargestSafetyCopy) ? bound.most : INFINITY;
    };
    double loads = 0;
    for (const Value load : loads_[var]) {
      double count = nesting_.contains(block, load) ? 1 : 0;
      if (count != 0) nesting_.forEachLoop(load, block, [&](Value inner) { count *= tripsOf(inner); });
      loads += count;
    }
    const bool changes =
        std::ranges::any_of(hazards_.writesTo(var), [&](Value write) { return nesting_.contains(block, write); });
    decision->second = changes ? size <= loads || std::isinf(tripsOf(loop)) : size < loads * tripsOf(loop);
    // Saving groupshared memory takes every thread, and only a barrier shows that they all come.
    if (body_.op(var) == Op::Global)
      decision->second = decision->second && changes &&
                         ir::anyInst(body_, block, [&](Value value) { return waitsForGroup(body_, value); });
    if (!decision->second) return false;
    LoopPlan& plan = planned->second;
    (changes ? plan.arrays : plan.frozen).push_back(var);
    if (nesting_.contains(scope, plan.home)) plan.home = scope;
    // The sweep of an If between the two could not run the loop again, since `var` has changed by then.
    for (size_t i = 0; nesting_.blockOf(loop) != scope && i < body_.resultCount(loop); ++i) {
      Kept& kept = plan_.kept[ir::Body::result(loop, i)];
      kept = outerOf(kept, {scope, loop});
    }
    return true;
  }

  const ir::Module& module_;
  const ir::Body& body_;

  const ir::Nesting& nesting_;
  const Activity& activity_;
  ir::BlockId root_;
  Hazards hazards_;
  Plan& plan_;
  bool reversesBarriers_ = false;
  std::unordered_map<Value, std::vector<Value>> loads_;
  std::map<std::pair<Value, Value>, bool> copied_;
};

}  // namespace

Bound boundOf(const ir::Body& body, Value loop) {
  const uint32_t hint = ir::LoopHints::unpack(body[loop].imm).maxIters;
  const std::optional<ir::LoopFacts::Trips> trips = ir::LoopFacts(body, loop).trips();
  // Slang counts the times that a loop goes round again, so the block may start once more than that.
  if (!trips || (!trips->exact && hint != 0 && trips->most > 4 * uint64_t{hint})) return {hint == 0 ? 0 : hint + 1};
  return {static_cast<uint32_t>(trips->most), true, trips->exact};
}

void findUnrepeatable(const Activity& activity, Plan& plan) { Keeper(activity, plan).run(); }

}  // namespace ombre::autodiff
