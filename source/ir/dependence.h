#pragma once

#include <unordered_map>

#include "ir/module.h"
#include "ir/nesting.h"

namespace ombre::ir {

/// Visits the values that flow into result `index` of `owner`, which for a Loop is also its parameter.
template <class Visit>
void forEachSource(const Body& body, Value owner, size_t index, const Visit& visit) {
  if (body.op(owner) == Op::Loop) {
    visit(body.operands(owner)[index]);
    return visit(body.block(owner).yields[index + 1]);
  }
  for (const BlockId block : body[owner].blocks)
    if (block) visit(body[block].yields[index]);
}

/// How often each value is an operand or a yield.
Table<Value, uint32_t> countUses(const Body& body);

/// What must run for a value of a flat body to be computed.
class Dependence {
 public:
  Dependence(const Module& module, const Body& body);

  const Nesting& nesting() const { return nesting_; }
  /// The instructions that may write a Var or a RayQuery, in order.
  Values writesTo(Value var) const {
    const auto found = writes_.find(var);
    return found == writes_.end() ? Values() : found->second;
  }
  /// Instructions that matter even if nothing uses them.
  Values effects() const { return effects_; }

  /// Visits what `value` directly needs, but for the instruction whose block it is in. An If needs its condition and a
  /// Loop its test, each result needs its own yields, and a Var needs its writes.
  template <class Visit>
  void forEachNeed(Value value, const Visit& visit) const {
    const Inst& inst = body_[value];
    switch (inst.op) {
      case Op::Param: return forEachSource(body_, nesting_.ownerOf(nesting_.blockOf(value)), inst.imm, visit);
      case Op::Result: {
        const Value owner = body_.owner(value);
        visit(owner);
        if (body_.op(owner) == Op::Loop) return visit(body_.block(owner).params[inst.imm]);
        return forEachSource(body_, owner, inst.imm, visit);
      }
      case Op::Loop: return visit(body_.block(value).yields[0]);
      case Op::Var:
      case Op::RayQuery:
        for (const Value write : writesTo(value)) visit(write);
        return;
      default:
        for (const Value operand : body_.operands(value)) visit(operand);
    }
  }

 private:
  const Body& body_;
  Nesting nesting_;
  std::unordered_map<Value, std::vector<Value>> writes_;
  std::vector<Value> effects_;
};

}  // namespace ombre::ir
