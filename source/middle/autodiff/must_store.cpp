#include "middle/autodiff/must_store.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "ir/effects.h"
#include "ir/loops.h"
#include "middle/autodiff/aliasing.h"
#include "middle/autodiff/groupshared_slices.h"
#include "middle/autodiff/hazards.h"
#include "middle/autodiff/ray_queries.h"

namespace ombre::autodiff {
namespace {

using ir::Op;
using ir::Value;

constexpr double kWordsOfAStrip = 768;
constexpr double kFewestStrips = 4;   // Or iterations in one, or times that the array is larger than what is loaded.
constexpr double kUnhintedStrip = 4;  // Its loads, in copies of the array.

class MustStoreFinder {
 public:
  explicit MustStoreFinder(const Activity& activity)
      : module_(activity.module()),
        body_(activity.body()),
        nesting_(activity.nesting()),
        activity_(activity),
        root_(activity.derivative().block),
        hazards_(activity) {
    found_.storesStay = body_[body_.operand(activity.derivative().inst, 0)].imm != 0;
    found_.repeatable = findRepeatableCalls(activity);
  }

  MustStore run() {
    reversesBarriers_ = !activity_.shared().empty() || passesAdjointsThroughMemory(activity_, root_) ||
                        ir::anyInst(body_, root_, [&](Value value) { return body_.op(value) == Op::DiffStore; });
    markPulledBack(root_);
    found_.retraced = findRetracedSteps(activity_, found_.pulledBack);
    findObstacles();
    keepWithin(root_);
    return std::move(found_);
  }

 private:
  bool isPulledBack(Value value) const {
    const Op op = body_.op(value);
    if (op == Op::Barrier) return reversesBarriers_;
    if (op == Op::Store || op == Op::AtomicAdd) return activity_.touchesActive(value);
    if (op == Op::DiffOut || op == Op::BackwardRule) return activity_.isOwn(value);
    if (op == Op::DiffStore) return activity_.isOwn(value) && !found_.storesStay && hazards_.isReadBack(value);
    for (size_t i = 0; i < body_.resultCount(value); ++i)
      if (activity_.isActive(ir::Body::result(value, i))) return true;
    return op != Op::Var && activity_.isActive(value);
  }

  bool markPulledBack(ir::BlockId block) {
    bool any = false;
    for (const Value value : body_[block].insts) {
      bool pulled = isPulledBack(value);
      for (const ir::BlockId inner : body_[value].blocks)
        if (inner && body_.op(value) != Op::BackwardRule) pulled = markPulledBack(inner) || pulled;
      if (body_.op(value) == Op::Load) loads_[ir::rootOf(body_, body_.operand(value, 0))].push_back(value);
      if (!pulled) continue;
      any = true;
      found_.pulledBack.insert(value);
      if (body_.op(value) == Op::Loop) found_.loops[value] = {block};
    }
    return any;
  }

  /// Gives the outermost of what it kept.
  Kept keepWithin(ir::BlockId block) {
    Kept outermost;
    for (const Value value : body_[block].insts) {
      Kept kept = keptFor(value);
      if (kept.home) found_.values[value] = kept;
      for (const ir::BlockId inner : body_[value].blocks)
        if (inner && body_.op(value) != Op::BackwardRule) kept = outerOf(kept, keepWithin(inner));
      if (!kept.home || !nesting_.contains(kept.home, value)) continue;
      // A Loop that has no sweep of its own is not worth a tape: its results will do.
      for (size_t i = 0;
           body_.op(value) == Op::Loop && !found_.pulledBack.contains(value) && i < body_.resultCount(value); ++i)
        found_.values[ir::Body::result(value, i)] = kept;
      outermost = outerOf(outermost, kept);
    }
    return outermost;
  }

  Kept outerOf(Kept a, Kept b) const {
    return !b.home || (a.home && nesting_.begin(a.home) <= nesting_.begin(b.home)) ? a : b;
  }

  /// The instruction that makes running this one again of no use, whatever arrays are restored first; or none.
  Value obstacleTo(Value value) const {
    const Op op = body_.op(value);
    const uint8_t effects = ir::effectsOf(module_, body_, value);
    if (op == Op::Load && effects != ir::kPure) return obstacleToLoad(value);
    if (found_.retraced.contains(value)) return {};
    const bool happensOnce =
        (op == Op::DiffStore && found_.pulledBack.contains(value) && !addsTo(body_, value)) ||
        (op == Op::DiffIn && !activity_.isOwn(value) && ir::varOf(body_, body_.operand(value, 1)) &&
         !found_.repeatable.contains(value)) ||
        (body_.type(value) != ir::kVoid && op != Op::Watch && (effects & (ir::kReads | ir::kWrites)) != 0);
    return happensOnce ? value : Value();
  }

  bool isOwn(Value var) const { return body_.op(var) == Op::Var && nesting_.contains(root_, var); }
  ir::BlockId scopeOf(Value var) const { return isOwn(var) ? nesting_.blockOf(var) : root_; }

  Value obstacleToLoad(Value load) const {
    const Value var = ir::rootOf(body_, body_.operand(load, 0));
    const ir::Values writes = hazards_.writesTo(var);
    if (std::ranges::any_of(writes, [&](Value write) { return body_.op(write) == Op::Asm; })) return load;
    const bool isShared = ir::spaceOf(module_.types, body_, var) == ir::Space::Shared && activity_.groupThreads() != 0;
    const auto isReplayable = [&](Value write) {
      return body_.op(write) == Op::Store && !nesting_.isDeferred(write, root_);
    };
    if ((isOwn(var) || isShared) && std::ranges::all_of(writes, isReplayable)) return {};
    return hazards_.overwriterOf(load, scopeOf(var));
  }

  void findObstacles() {
    const Table<Value, uint32_t> uses = ir::countUses(body_);
    ir::forEachInst(body_, root_, [&](Value value) {
      const Value obstacle = nesting_.isDeferred(value, root_) ? Value() : obstacleTo(value);
      if (!obstacle) return;
      obstacles_[value] = obstacle;
      if (ir::isAtomic(body_.op(value)) && uses[value] == 0) return;  // A replay leaves it out.
      nesting_.forEachLoop(value, root_, [&](Value loop) { obstructed_.insert(loop); });
    });
  }

  Kept keptFor(Value value) {
    if (body_.op(value) == Op::Extract) {
      const auto whole = found_.values.find(body_.operand(value, 0));
      return whole == found_.values.end() ? Kept() : whole->second;
    }
    if (const auto obstacle = obstacles_.find(value); obstacle != obstacles_.end()) return {root_, obstacle->second};
    const bool reads = body_.op(value) == Op::Load && ir::effectsOf(module_, body_, value) != ir::kPure;
    return reads ? keptLoad(value) : Kept();
  }

  Kept keptLoad(Value load) {
    const Value var = ir::rootOf(body_, body_.operand(load, 0));
    ir::BlockId scope = scopeOf(var);
    Value cause = hazards_.overwriterOf(load, scope);
    if (!cause) return {};
    std::vector<Value> loops;
    nesting_.forEachLoop(load, scope, [&](Value loop) { loops.insert(loops.begin(), loop); });
    for (size_t i = 0; cause && i < loops.size() && copies(loops[i], var, scope); ++i) {
      scope = body_[loops[i]].blocks[0];
      cause = hazards_.overwriterOf(load, scope);
    }
    if (cause && body_.op(var) == Op::Global) wantSnapshotFor(load);
    return cause ? Kept{scope, cause} : Kept();
  }

  /// Saving groupshared memory takes every thread, and only a barrier shows that they all come.
  bool holdsBarrier(ir::BlockId block) {
    const auto [known, isNew] = holdsBarrier_.try_emplace(block);
    if (isNew) known->second = ir::anyInst(body_, block, [&](Value value) { return waitsForGroup(body_, value); });
    return known->second;
  }

  void wantSnapshotFor(Value load) {
    bool isUnbounded = false;
    Value around = load;
    while (!holdsBarrier(nesting_.blockOf(around))) {
      if (nesting_.blockOf(around) == root_) return;
      around = nesting_.ownerOf(nesting_.blockOf(around));
      isUnbounded = isUnbounded || (found_.loops.contains(around) && std::isinf(tripsOf(around)));
    }
    if (isUnbounded) found_.wanted.snapshots.insert(around);
  }

  /// A hint counts only where something else makes it a bound.
  double tripsOf(Value loop) const {
    const Bound bound = boundOf(body_, loop);
    return bound.proven || (bound.most != 0 && obstructed_.contains(loop)) ? bound.most : INFINITY;
  }

  /// For a Loop that changes an array of `size` scalars, and loads fewer in each iteration.
  void considerStrips(Value loop, double size, double loads) {
    const Bound bound = boundOf(body_, loop);
    const double affordable = kWordsOfAStrip / (loads + static_cast<double>(body_.resultCount(loop)));
    const double length = std::min(affordable, bound.most != 0 ? bound.most : kUnhintedStrip * size / loads);
    const bool gains =
        bound.proven ? bound.most > kFewestStrips * length && length * loads >= size : size >= kFewestStrips * loads;
    if (!gains || length < kFewestStrips || obstructed_.contains(loop)) return;
    uint32_t& shortest = found_.wanted.strips.try_emplace(loop, UINT32_MAX).first->second;
    shortest = std::min(shortest, static_cast<uint32_t>(length));
  }

  /// Whether `loop` keeps copies of `var`, which is right in each run of `scope`, in place of what is loaded from it.
  bool copies(Value loop, Value var, ir::BlockId scope) {
    const auto swept = found_.loops.find(loop);
    if (swept == found_.loops.end()) return false;
    const auto [decision, isNew] = copied_.try_emplace({loop, var});
    if (!isNew) return decision->second;

    const ir::BlockId block = body_[loop].blocks[0];
    const uint32_t size = wordsOfCopy(activity_, var);
    double loads = 0;
    for (const Value load : loads_[var]) {
      double count = nesting_.contains(block, load) ? 1 : 0;
      if (count != 0) nesting_.forEachLoop(load, block, [&](Value inner) { count *= tripsOf(inner); });
      loads += count;
    }
    const bool isShared = body_.op(var) == Op::Global;
    const bool changes =
        std::ranges::any_of(hazards_.writesTo(var), [&](Value write) { return nesting_.contains(block, write); });
    if (changes && !isShared && size > loads) considerStrips(loop, size, loads);
    const bool mustCopy = std::isinf(loads * tripsOf(loop));
    const bool isSmaller = changes ? size <= loads : !isShared && size < loads * tripsOf(loop);
    decision->second = (mustCopy || isSmaller) && (!isShared || holdsBarrier(block));
    if (!decision->second) return false;
    SavedMemory& saved = swept->second;
    (changes || isShared ? saved.arrays : saved.frozen).push_back(var);
    if (nesting_.contains(scope, saved.home)) saved.home = scope;
    // The sweep of an If between the two could not run the loop again, since `var` has changed by then.
    for (size_t i = 0; nesting_.blockOf(loop) != scope && i < body_.resultCount(loop); ++i) {
      Kept& kept = found_.values[ir::Body::result(loop, i)];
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
  MustStore found_;
  bool reversesBarriers_ = false;
  std::unordered_map<Value, std::vector<Value>> loads_;
  std::unordered_map<Value, Value> obstacles_;
  std::unordered_set<Value> obstructed_;  // The Loops around those.
  std::unordered_map<ir::BlockId, bool> holdsBarrier_;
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

MustStore findMustStore(const Activity& activity) { return MustStoreFinder(activity).run(); }

std::map<ir::TypeId, uint32_t> sizeOfCopy(const Activity& activity, Value array) {
  const ir::Types& types = activity.module().types;
  const ir::Body& body = activity.body();
  return sizeOfShare(types, types[body.type(array)].element,
                     body.op(array) == Op::Global ? activity.groupThreads() : 1);
}

uint32_t wordsOfCopy(const Activity& activity, Value array) {
  uint32_t words = 0;
  for (const auto& [type, count] : sizeOfCopy(activity, array)) words += count;
  return words;
}

}  // namespace ombre::autodiff
