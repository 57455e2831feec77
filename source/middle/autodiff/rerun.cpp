#include "middle/autodiff/rerun.h"

#include <algorithm>

#include "ir/effects.h"
#include "middle/autodiff/shadows.h"

namespace ombre::autodiff {
namespace {

using ir::Op;
using ir::Value;

class Rerun : public ir::Rewriter {
 public:
  Rerun(Reversal& reversal, ir::BlockId home)
      : Rewriter(reversal.mapping),
        r_(reversal),
        home_(home),
        owner_(r_.nesting.ownerOf(home)),
        isFirst_(home == r_.derivative.block || old.op(owner_) == Op::BackwardRule) {}

 private:
  void rewrite(Value value) override {
    const Op op = old.op(value);
    if (old.op(owner_) == Op::BackwardRule) b.origin = r_.frames.derived(b.origin);
    if (op == Op::Watch && !isFirst_) return bind(value, map(old.operand(value, 0)));
    if (op == Op::If || op == Op::Loop) return region(value);
    if (ir::isMarker(op) && r_.activity.isOwn(value)) return marker(value);
    if (recall(value)) return;
    if (!isFirst_ && isRepeated(value)) return repeat(value);
    const bool isEffect =
        op == Op::BackwardRule || op == Op::DiffOut || (ir::effectsOf(b.module(), old, value) & ir::kWrites) != 0;
    if (!isFirst_ && isEffect && !isReplayed(value)) return;
    const Value var = op == Op::Load || op == Op::Store ? ir::varOf(old, old.operand(value, 0)) : Value();
    var ? accessLocal(value, var) : copy(value);
    keep(value);
    if (isFirst_ && (op == Op::Store || op == Op::AtomicAdd)) clearSharedShadow(old.operand(value, 0));
  }

  bool isRepeated(Value marker) const {
    const auto repeated = r_.plan.repeated.find(home_);
    return repeated != r_.plan.repeated.end() && repeated->second.contains(marker);
  }

  void repeat(Value marker) {
    if (old.op(marker) != Op::BackwardRule) return copy(marker);
    b.region(Op::BackwardRule, {}, old[marker].imm, [&] { runForward(r_, old[marker].blocks[0]); });
  }

  /// A run rebuilds the arrays that it declares, and those that its Loop has restored.
  bool isReplayed(Value effect) const {
    const ir::Values restored = old.op(owner_) == Op::Loop ? r_.plan.loops.at(owner_).arrays : ir::Values();
    if (old.op(effect) == Op::Barrier)
      return std::ranges::any_of(restored, [&](Value array) { return old.op(array) == Op::Global; });
    if (r_.must.retraced.contains(effect)) return r_.nesting.contains(home_, ir::queryOf(old, effect));
    if (old.op(effect) != Op::Store) return false;
    const Value root = ir::rootOf(old, old.operand(effect, 0));
    return (old.op(root) == Op::Var && r_.nesting.contains(home_, root)) || std::ranges::count(restored, root) != 0;
  }

  /// The address is made anew, since the Var may now be a copy.
  void accessLocal(Value access, Value var) {
    const Value address = addressIn(*this, map(var), old.operand(access, 0));
    old.op(access) == Op::Load ? bind(access, b.load(address)) : b.store(address, map(old.operand(access, 1)));
  }

  /// Adjoints gather in the shadow from the last store on, and only stored elements are ever asked for theirs.
  void clearSharedShadow(Value address) {
    const Value root = ir::rootOf(old, address);
    if (old.op(root) != Op::Global || !r_.activity.isActive(root) || home_ != r_.derivative.block) return;
    const Value shadow = addressIn(*this, r_.shadows.at(root), address);
    if (ir::isFloat(b.pointee(shadow))) b.store(shadow, b.zero(b.pointee(shadow)));
  }

  /// Binds a value that this run cannot or need not compute.
  bool recall(Value value) {
    if (isFirst_ || old.type(value) == ir::kVoid) return false;
    const auto kept = r_.plan.kept.find(value);
    if (kept != r_.plan.kept.end() && !r_.nesting.contains(home_, kept->second.home)) {
      bind(value, r_.tape.recall(value));
      return true;
    }
    // What would have to be kept and is not, the plan has judged unneeded.
    const auto forced = r_.must.values.find(value);
    const bool isLost = forced != r_.must.values.end() && !r_.nesting.contains(home_, forced->second.home);
    if (!isLost && ((ir::effectsOf(b.module(), old, value) & ir::kWrites) == 0 || isReplayed(value))) return false;
    bind(value, b.poison(old.type(value)));
    return true;
  }

  void keep(Value value) {
    const auto kept = r_.plan.kept.find(value);
    if (kept != r_.plan.kept.end() && kept->second.home == home_) r_.tape.keep(value, map(value));
  }

  void marker(Value value) {
    const Op op = old.op(value);
    if (op == Op::DiffIn || op == Op::WithTangent) bind(value, map(old.operand(value, 0)));
    if (op == Op::TangentOf) bind(value, b.zero(old.type(value)));
    if (op != Op::DiffStore || !isFirst_) return;
    const Value address = map(old.operand(value, 0));
    const bool takenBack = r_.must.pulledBack.contains(value);
    if (takenBack && !addsTo(old, value)) {
      bind(value, b.load(address));
      keep(value);
    }
    if (takenBack || r_.must.storesStay) writeAs(*this, value, address, map(old.operand(value, 1)));
  }

  void region(Value value) {
    const bool skipped = !isFirst_ && r_.nesting.blockOf(value) == home_ && !r_.plan.rerun.contains(value);
    if (!skipped) old.op(value) == Op::If ? copy(value) : loop(value);
    for (size_t i = 0; i < old.resultCount(value); ++i) {
      const Value result = ir::Body::result(value, i);
      if (skipped) bind(result, b.poison(old.type(result)));
      if (!recall(result)) keep(result);
    }
  }

  void loop(Value value) {
    const auto planned = r_.plan.loops.find(value);
    const bool isTaped = planned != r_.plan.loops.end() && planned->second.home == home_;
    if (isTaped) r_.tape.freeze(value);
    const ir::Cell count = b.declare(b.u32(0));
    copyLoop(value, [&] {
      const Value iteration = b.get(count);
      r_.tape.setIteration(value, iteration);
      if (isTaped) r_.tape.save(value, iteration);
      Rewriter::rewrite(old[value].blocks[0]);
      b.set(count, b.add(iteration, b.u32(1)));
    });
    if (isTaped) b.store(r_.tape.countOf(value), b.get(count));
  }

  Reversal& r_;
  ir::BlockId home_;
  Value owner_;
  bool isFirst_;
};

}  // namespace

void runForward(Reversal& reversal, ir::BlockId block) {
  reversal.tape.declare(block);
  Rerun rerun(reversal, block);
  static_cast<ir::Rewriter&>(rerun).rewrite(block);
}

}  // namespace ombre::autodiff
