// What follows from which functions need which: that none calls itself, and the order in which statics start.

#include <algorithm>
#include <span>

#include "front/lower/module.h"
#include "ir/reach.h"
#include "ir/source_builder.h"

namespace ombre::lower {
namespace {

using Needs = Table<ir::FunctionId, std::vector<ir::FunctionId>>;

/// Ranks a function above all that it needs, and equal to those that need it in turn, by Tarjan's algorithm.
/// Otherwise, what is asked about first ranks lower. It recurses no deeper than limits::kInstances.
class Ranks {
 public:
  explicit Ranks(Needs needs) : needs_(std::move(needs)), ranks_(needs_.size()), nextRank_(needs_.size() + 1) {}

  size_t of(ir::FunctionId function) {
    visit(function);
    return ranks_[function];
  }

 private:
  /// Until it has a rank, a function has its place in `open_`, which is less than any. Gives the least that it reaches.
  size_t visit(ir::FunctionId function) {
    if (ranks_[function] != 0) return ranks_[function];
    open_.push_back(function);
    const size_t own = ranks_[function] = open_.size();
    size_t least = own;
    for (const ir::FunctionId each : needs_[function]) least = std::min(least, visit(each));
    if (least < own) return least;
    for (; open_.size() >= own; open_.pop_back()) ranks_[open_.back()] = nextRank_;
    return nextRank_++;
  }

  Needs needs_;
  Table<ir::FunctionId, size_t> ranks_;
  std::vector<ir::FunctionId> open_;
  size_t nextRank_;
};

Needs calleesIn(const ir::Module& module) {
  Needs needs;
  for (size_t i = 0; i < module.functions.size(); ++i) {
    std::vector<ir::FunctionId> callees;
    for (const ir::Inst& inst : module[ir::FunctionId(i)].body.insts)
      if (const ir::FunctionId callee = calleeOf(inst)) callees.push_back(callee);
    needs.add(std::move(callees));
  }
  return needs;
}

/// Callees, rules, and the initialisers of the statics that are named.
Needs allNeedsIn(const ir::Module& module) {
  Needs needs = calleesIn(module);
  for (size_t i = 0; i < needs.size(); ++i) {
    const ir::Function& function = module[ir::FunctionId(i)];
    std::vector<ir::FunctionId>& own = needs[ir::FunctionId(i)];
    own.insert(own.end(), {function.forwardRule, function.backwardRule, function.primalSubstitute});
    for (const ir::Inst& inst : function.body.insts)
      if (inst.op == ir::Op::Global) own.push_back(module.globals[ir::GlobalId(inst.imm)].initialiser);
    std::erase(own, ir::FunctionId());
  }
  return needs;
}

}  // namespace

/// Statics start in the order of the source, but each after those that its value may read.
void ModuleLowering::lowerInitialiser() {
  std::ranges::stable_sort(statics_, {}, &Static::serial);
  const auto startsAsZero = [](const Static& each) { return !each.initialiser; };
  const std::span valued(std::stable_partition(statics_.begin(), statics_.end(), startsAsZero), statics_.end());
  for (const Static& each : valued) module().globals[each.global].initialiser = each.initialiser;
  if (valued.size() > 1) {
    Ranks ranks(allNeedsIn(module()));
    for (const Static& each : valued) ranks.of(each.initialiser);
    std::ranges::stable_sort(valued, {}, [&](const Static& each) { return ranks.of(each.initialiser); });
  }

  ir::SourceBuilder builder(module(), module()[lowered_.initialiser].body);
  for (const Static& each : statics_) {
    const ir::Global& variable = module().globals[each.global];
    builder.origin.loc = variable.loc;
    const ir::Value first = each.initialiser ? builder.call(each.initialiser) : builder.zero(variable.type);
    builder.store(builder.global(each.global), first);
  }
  builder.close();
}

void ModuleLowering::rejectRecursion() {
  Ranks ranks(calleesIn(module()));
  for (size_t i = 0; i < module().functions.size(); ++i) {
    const ir::FunctionId caller(i);
    for (const ir::Inst& inst : module()[caller].body.insts) {
      // Functions are numbered as they are first used, so this is the call that closes a circle.
      const ir::FunctionId callee = calleeOf(inst);
      if (callee && callee <= caller && ranks.of(callee) == ranks.of(caller))
        sema::fail(inst.origin.loc, "this call makes `{}` recursive, which a shader cannot be; use a loop",
                   module()[callee].name);
    }
  }
}

}  // namespace ombre::lower
