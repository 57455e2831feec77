// Complete loop unrolling, of loops with a known most number of iterations: those that ask for it, the tiny ones, those
// that index small arrays, and those over the columns of a Jacobian. The driver's compile time limits each kind.
//
//   loop (%i, %s) { %s + load %a[%i] } while %i < 1   ->   %s + load %a[0] + load %a[1]
//
// It leaves constant indices for scalar replacement, which may in turn make more bounds constant. Short loops with
// early exits wait until after loop fusion, which could not merge their copies.

#include <set>
#include <unordered_map>

#include "base/limits.h"
#include "ir/effects.h"
#include "ir/nesting.h"
#include "ir/rewriter.h"
#include "ir/spread.h"
#include "ir/uniformity.h"
#include "middle/opt/cost_model.h"
#include "middle/opt/passes.h"

namespace ombre::opt {
namespace {

using ir::Op;
using ir::Value;

class Unroller : public ir::Rewriter {
 public:
  Unroller(Mapping& mapping, Loops loops) : Rewriter(mapping), loops_(loops), roles_(old.insts.size()) {
    measure(old.entry);
  }

  bool hasWork() const { return hasWork_; }

 private:
  enum class Role : uint8_t { None, FollowsCounter, KnownOnceUnrolled };

  struct Measure {
    uint64_t size = 0;  // Of one iteration, once unrolled.
    uint64_t budget = 0;
    uint64_t copies = 1;
  };

  /// The size of a block after this pass.
  uint64_t measure(ir::BlockId block) {
    uint64_t size = 0;
    for (const Value value : old[block].insts) {
      uint64_t inner = ir::costOf(old.op(value));
      for (const ir::BlockId each : old[value].blocks)
        if (each) inner += measure(each);
      size += old.op(value) == Op::Loop ? measureLoop(value, inner) : inner;
    }
    return size;
  }

  uint64_t measureLoop(Value loop, uint64_t size) {
    const ir::LoopFacts facts(old, loop);
    const ir::Block& block = old.block(loop);
    for (size_t i = 0; i < block.params.size(); ++i)
      if (facts.step(i)) roles_[block.params[i]] = Role::KnownOnceUnrolled;
    uint64_t folded = 0;
    bool indexesArray = false;
    std::set<Value> comparisons;
    ir::forEachInst(old, old[loop].blocks[0], [&](Value value) {
      roles_[value] = roleOf(value);
      const bool picks = old.op(value) == Op::Select && roles_[old.operand(value, 0)] == Role::KnownOnceUnrolled;
      if (picks || roles_[value] == Role::KnownOnceUnrolled) folded += ir::costOf(old.op(value));
      if (picks && old.op(old.operand(value, 0)) == Op::Eq) comparisons.insert(old.operand(value, 0));
      indexesArray = indexesArray || indexesSmallArray(value);
    });
    // An index into a vector has become a comparison for each component but one.
    indexesArray = indexesArray || comparisons.size() > 1;
    ir::forEachInst(old, old[loop].blocks[0], [&](Value value) { roles_[value] = Role::None; });
    for (const Value param : block.params) roles_[param] = Role::None;

    Measure& measure = measures_[loop];
    measure.size = std::max<uint64_t>(size - std::min(size, folded), 1);
    const std::optional<ir::LoopFacts::Trips> trips = facts.trips();
    measure.budget = budgetOf(loop, trips, indexesArray);
    if (!trips || !fits(measure, trips->most)) return size + block.params.size();
    hasWork_ = true;
    measure.copies = std::min<uint64_t>(trips->most, limits::kInstructions / measure.size + 1);
    return measure.size * measure.copies;
  }

  uint64_t budgetOf(Value loop, std::optional<ir::LoopFacts::Trips> trips, bool indexesArray) {
    switch (ir::LoopHints::unpack(old[loop].imm).unroll) {
      case ir::Unroll::Prefer: return cost::size::kUnrolledOnRequest;
      case ir::Unroll::Force: return UINT64_MAX;
      case ir::Unroll::Never: return 0;
      case ir::Unroll::Auto: break;
    }
    if (loops_ == Loops::WithExits) {
      const bool isShort = trips && !trips->exact && trips->most <= cost::size::kMostTripsForExits;
      return isShort && scattersIn(loop) == 0 ? cost::size::kUnrolledForExits : 0;
    }
    if (!indexesArray && !variesOnlyTangents(loop)) return cost::size::kAnyUnrolledLoop;
    const bool scatters = trips && trips->most * scattersIn(loop) > cost::size::kUnrolledScatters;
    return scatters ? cost::size::kAnyUnrolledLoop : cost::size::kUnrolledForArrays;
  }

  /// The atomics at each lane's own address that one iteration will have, once the loops within it are unrolled.
  uint64_t scattersIn(Value region) {
    uint64_t count = 0;
    for (const ir::BlockId block : old[region].blocks) {
      for (size_t i = 0; block && i < old[block].insts.size(); ++i) {
        const Value value = old[block].insts[i];
        if (old[value].blocks[0]) count += copiesOf(value) * scattersIn(value);
        if (!ir::isAtomic(old.op(value))) continue;
        if (variations_.size() == 0) variations_ = ir::guessVariations(old);
        count += variations_[old.operand(value, 0)] == ir::Variation::Uniform ? 0 : 1;
      }
    }
    return std::min<uint64_t>(count, limits::kInstructions);
  }

  uint64_t copiesOf(Value region) const { return old.op(region) == Op::Loop ? measures_.at(region).copies : 1; }

  /// Whether the loop takes a forward derivative at one point in several directions. Its copies can share their values.
  bool variesOnlyTangents(Value loop) {
    const ir::Block& block = old.block(loop);
    const auto isForward = [&](Value value) { return old.op(value) == Op::Forward; };
    const auto forward = std::ranges::find_if(block.insts, isForward);
    if (forward == block.insts.end()) return false;
    varies_.resize(old.insts.size());
    for (const Value param : block.params) varies_[param] = 1;
    ir::spreadMarks(old, loop, varies_, [&](Value value) -> std::optional<uint8_t> {
      const Op op = old.op(value);
      const ir::Values operands = old.operands(value).first(op == Op::WithTangent ? 1 : old[value].operandCount);
      return std::ranges::any_of(operands, [&](Value operand) { return varies_[operand] != 0; });
    });
    return !ir::anyInst(old, old[*forward].blocks[0], [&](Value value) { return varies_[value] != 0; });
  }

  static bool fits(const Measure& measure, uint64_t trips) {
    return trips == 1 || measure.size * trips <= measure.budget;
  }

  Role roleOf(Value value) const {
    if (!ir::isArithmetic(old.op(value))) return Role::None;
    bool follows = false, known = true;
    for (const Value operand : old.operands(value)) {
      follows = follows || roles_[operand] != Role::None;
      known = known && (old.op(operand) == Op::Const || roles_[operand] == Role::KnownOnceUnrolled);
    }
    if (!follows) return Role::None;
    return known ? Role::KnownOnceUnrolled : Role::FollowsCounter;
  }

  bool indexesSmallArray(Value value) const {
    if (old.op(value) != Op::Access || roles_[old.operand(value, 1)] == Role::None) return false;
    const Value array = old.operand(value, 0);
    return old.op(array) == Op::Table ||
           (old.op(array) == Op::Var && ir::elementCount(types, old, array) <= cost::registers::kArray);
  }

  void rewrite(Value value) override {
    if (old.op(value) != Op::Loop) return copy(value);
    const ir::LoopFacts facts(old, value);
    // What the loop itself computes may still be bound from an earlier copy of it.
    const std::optional<ir::LoopFacts::Trips> trips = facts.trips([&](Value bound) {
      const bool isOutside = old.op(bound) == Op::Const || !nesting_.contains(old[value].blocks[0], bound);
      return isOutside ? b.constantOf(map(bound)) : std::nullopt;
    });
    if (!trips || !fits(measures_[value], trips->most)) return copy(value);
    ir::checkUnrolled(trips->most, b.origin.loc);
    unroll(value, facts, trips->most);
  }

  void unroll(Value loop, const ir::LoopFacts& facts, uint64_t trips) {
    const ir::Block& block = old.block(loop);
    const Cells state = declareResults(loop);
    const ir::Cell again = b.declare(b.boolean(true));
    for (uint64_t k = 0; k < trips; ++k) {
      b.when(b.get(again), [&] {
        bindParams(loop, facts, state);
        bindCounters(loop, facts, b.u32(k));
        Rewriter::rewrite(old[loop].blocks[0]);
        yield(old[loop].blocks[0], state);
        b.set(again, map(block.yields[0]));
      });
    }
    bindResults(loop, state);
  }

  Loops loops_;
  ir::Nesting nesting_{old};
  Table<Value, Role> roles_;
  Table<Value, ir::Variation> variations_;  // Made when first asked for.
  ir::Marks varies_;
  std::unordered_map<Value, Measure> measures_;
  bool hasWork_ = false;
};

}  // namespace

std::optional<ir::Body> unrollLoops(ir::Module& module, const ir::Body& body, Loops loops) {
  if (!ir::anyInst(body, body.entry, [&](Value value) { return body.op(value) == Op::Loop; })) return std::nullopt;
  ir::Rewriter::Mapping mapping(module, body);
  Unroller unroller(mapping, loops);
  return unroller.hasWork() ? std::optional(unroller.run()) : std::nullopt;
}

}  // namespace ombre::opt
