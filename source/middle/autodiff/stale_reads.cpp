#include "middle/autodiff/stale_reads.h"

#include <map>
#include <set>
#include <utility>

#include "ir/effects.h"
#include "ir/nesting.h"
#include "ir/trace.h"
#include "middle/autodiff/activity.h"

namespace ombre::autodiff {
namespace {

using ir::Op;
using ir::Value;

class StaleReadFinder {
 public:
  StaleReadFinder(const ir::Module& module, const ir::Body& body, const ir::Nesting& nesting, ir::BlockId block)
      : module_(module), body_(body), nesting_(nesting), block_(block) {}

  void run(const std::function<void(Message)>& report) {
    std::vector<Value> loads, writesOfRules;
    ir::forEachInst(body_, block_, [&](Value value) {
      const Op op = body_.op(value);
      if (op == Op::BackwardRule) noteRule(value);
      if (op != Op::Load && op != Op::Store && !ir::isAtomic(op)) return;
      if (!nesting_.isDeferred(value, block_)) {
        if (op == Op::Store) noteStore(value);
        if (op == Op::Load) noteLoad(value);
      } else if (op == Op::Load) {
        loads.push_back(value);
      } else {
        writesOfRules.push_back(value);
      }
    });
    for (const Value write : writesOfRules) noteWriteOfRule(write);
    std::set<SourceLoc> reported;
    for (const Value load : loads) {
      const ir::Origin place = ir::inUsersCode(module_, body_[load].origin);
      if (module_[module_.frames[body_[ruleOf(load)].origin.frame].function].isBuiltIn) continue;
      if (reported.contains(place.loc)) continue;
      const Value store = overwriterOf(load);
      if (!store) continue;
      reported.insert(place.loc);
      Message message{place.loc,
                      "this backward rule runs after the whole forward pass, which has overwritten what it reads here; "
                      "pass the value as a `no_diff` argument"};
      message.warning = "stale-read";
      message.note(ir::inUsersCode(module_, body_[store].origin).loc, "it is overwritten here");
      report(std::move(message));
    }
  }

 private:
  using Call = std::pair<SourceLoc, ir::FrameId>;
  using Place = std::vector<uint64_t>;  // A memory, and the indices into it.

  static Call callOf(ir::Origin origin) { return {origin.loc, origin.frame}; }
  uint64_t memoryOf(Value access) const { return ir::memoryOf(module_.types, body_, body_.operand(access, 0)); }

  Place placeOf(Value access) const {
    Place place{memoryOf(access)};
    ir::forEachIndex(body_, body_.operand(access, 0), [&](Value index) { place.push_back(index.index); });
    return place;
  }

  void noteRule(Value rule) {
    if (const Value before = std::exchange(lastRules_[callOf(body_[rule].origin)], rule)) repeats_[before.index] = rule;
  }

  void noteLoad(Value load) {
    if (Place place = placeOf(load); !firstStores_.contains(place)) earlyLoads_[std::move(place)] = load;
  }

  void noteStore(Value store) {
    const Value first = firstStores_.try_emplace(placeOf(store), store).first->second;
    stores_[memoryOf(store)].emplace_back(store, first);
    storesByLine_.try_emplace({memoryOf(store), body_[store].origin.loc}, store);
  }

  Value ruleOf(Value inst) const { return nesting_.deferAround(nesting_.blockOf(inst)); }

  /// A rule that writes a memory with code of its own is taken to look after it, as when it pops a stack.
  void noteWriteOfRule(Value write) {
    if (storesByLine_.contains({memoryOf(write), body_[write].origin.loc}))
      replays_.try_emplace({ruleOf(write), memoryOf(write)}, write);
    else
      keptByRules_.insert(memoryOf(write));
  }

  /// Whether the value that a Store writes is computed from `load`.
  bool advances(Value store, Value load) const {
    std::set<Value> seen;
    for (std::vector pending{body_.operand(store, 1)}; !pending.empty();) {
      const Value value = pending.back();
      pending.pop_back();
      if (value == load) return true;
      if (!ir::isArithmetic(body_.op(value)) || !seen.insert(value).second) continue;
      for (const Value operand : body_.operands(value)) pending.push_back(operand);
    }
    return false;
  }

  /// Whether the store is of the very call that the rule answers for. Unrolling repeats a call's origin.
  bool isInCallOf(Value rule, Value store) const {
    const Call call = callOf(body_[rule].origin);
    const auto repeat = repeats_.find(rule.index);
    if (repeat != repeats_.end() && nesting_.position(repeat->second) < nesting_.position(store)) return false;
    for (ir::FrameId at = body_[store].origin.frame; at; at = module_.frames[at].call.frame)
      if (callOf(module_.frames[at].call) == call) return true;
    return false;
  }

  /// Whether the rule's own call overwrites what it has read, which is more than saving a value for the rule.
  bool replacesInput(Value rule, Value store) const {
    const auto load = earlyLoads_.find(placeOf(store));
    return load != earlyLoads_.end() && nesting_.position(load->second) > nesting_.position(rule) &&
           isInCallOf(rule, store);
  }

  /// Whether a Loop around both goes to the same place each time.
  bool isRepeatedAround(Value rule, Value store) const {
    const Value address = body_.operand(store, 0);
    bool found = false;
    nesting_.forEachLoop(rule, block_, [&](Value loop) {
      const ir::BlockId inside = body_[loop].blocks[0];
      bool stays = nesting_.contains(inside, store) && !nesting_.contains(inside, ir::rootOf(body_, address));
      ir::forEachIndex(body_, address, [&](Value index) { stays = stays && !nesting_.contains(inside, index); });
      found = found || stays;
    });
    return found;
  }

  Value overwriterOf(Value load) const {
    const auto stores = stores_.find(memoryOf(load));
    if (stores == stores_.end() || keptByRules_.contains(stores->first)) return {};
    const Value rule = ruleOf(load);
    // A rule that runs the forward pass's own update again, such as a generator's step, starts from a later state.
    if (const auto replay = replays_.find({rule, stores->first}); replay != replays_.end()) {
      if (advances(replay->second, load)) return storesByLine_.at({stores->first, body_[replay->second].origin.loc});
      const auto own = firstStores_.find(placeOf(load));
      return own != firstStores_.end() && replacesInput(rule, own->second) ? own->second : Value();
    }
    const auto isLater = [&](Value store) {
      return nesting_.position(store) > nesting_.position(rule) && !isInCallOf(rule, store);
    };
    for (const auto& [store, first] : stores->second) {
      if (isRepeatedAround(rule, store)) return store;
      if (store == first && replacesInput(rule, store) && placeOf(store) == placeOf(load)) return store;
      if (isLater(store) && (!isLater(first) || placeOf(store) == placeOf(load))) return store;
    }
    return {};
  }

  const ir::Module& module_;
  const ir::Body& body_;
  const ir::Nesting& nesting_;
  ir::BlockId block_;
  std::map<Call, Value> lastRules_;
  std::map<uint32_t, Value> repeats_;  // For each rule, the next one of the same call.
  std::map<Place, Value> firstStores_;
  std::map<Place, Value> earlyLoads_;                                // The last before those.
  std::map<uint64_t, std::vector<std::pair<Value, Value>>> stores_;  // Each with the first to the same place.
  std::map<std::pair<uint64_t, SourceLoc>, Value> storesByLine_;
  std::map<std::pair<Value, uint64_t>, Value> replays_;  // In each rule, the first such store to each memory.
  std::set<uint64_t> keptByRules_;
};

}  // namespace

void reportStaleReads(const ir::Module& module, const ir::Body& body, const std::function<void(Message)>& report) {
  std::optional<ir::Nesting> nesting;
  ir::forEachInst(body, body.entry, [&](Value value) {
    if (body.op(value) != Op::Reverse || !isInnermostDerivative(body, value)) return;
    if (!ir::anyWithin(body, value, [&](Value each) { return body.op(each) == Op::BackwardRule; })) return;
    if (!nesting) nesting.emplace(body);
    StaleReadFinder(module, body, *nesting, body[value].blocks[0]).run(report);
  });
}

}  // namespace ombre::autodiff
