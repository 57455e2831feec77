#include "middle/autodiff/repeats.h"

#include <set>

#include "ir/effects.h"
#include "middle/autodiff/linearity.h"
#include "middle/autodiff/must_store.h"

namespace ombre::autodiff {
namespace {

using ir::Op;
using ir::Value;

class RuleCheck {
 public:
  explicit RuleCheck(const Activity& activity)
      : activity_(activity), body_(activity.body()), nesting_(activity.nesting()) {}

  RepeatableCalls run() {
    std::vector<Value> rules;
    ir::forEachInst(body_, activity_.derivative().block, [&](Value value) {
      const Op op = body_.op(value);
      if ((op != Op::DiffIn && op != Op::DiffOut && op != Op::BackwardRule) || activity_.isOwn(value)) return;
      if (op != Op::BackwardRule) return markers_[ir::rootOf(body_, body_.operand(value, 1))].push_back(value);
      bool isUnbounded = false;
      nesting_.forEachLoop(value, activity_.derivative().block,
                           [&](Value loop) { isUnbounded = isUnbounded || !boundOf(body_, loop).proven; });
      if (isUnbounded) rules.push_back(value);
    });
    for (uint32_t i = 0; i < body_.insts.size() && !rules.empty(); ++i) {
      const Value value(i);
      const bool isInRule = nesting_.blockOf(value) && nesting_.isDeferred(value, activity_.derivative().block);
      terms_.add(body_.isZero(value) || isInRule ? 0 : kFixedTerm);
    }
    for (const Value rule : rules)
      if (isLinear(rule)) link(rule);
    return std::move(calls_);
  }

 private:
  bool isLinear(Value rule) {
    rule_ = body_[rule].blocks[0];
    return ir::spreadMarks(body_, rule, terms_, [&](Value value) { return termsOf(value); });
  }

  void link(Value rule) {
    std::set<Value> vars;
    ir::forEachInst(body_, body_[rule].blocks[0], [&](Value value) {
      if (body_.op(value) == Op::Load || body_.op(value) == Op::Store)
        vars.insert(ir::varOf(body_, body_.operand(value, 0)));
    });
    std::vector<Value>& inputs = calls_[rule];
    for (const Value var : vars)
      for (const Value marker : markersOf(var))
        body_.op(marker) == Op::DiffIn ? calls_[marker].push_back(rule) : inputs.push_back(marker);
  }

  ir::Values markersOf(Value var) const {
    const auto found = markers_.find(var);
    return found == markers_.end() ? ir::Values() : found->second;
  }

  std::optional<uint8_t> termsOf(Value value) const {
    const Op op = body_.op(value);
    const auto of = [&](uint32_t operand) { return terms_[body_.operand(value, operand)]; };
    const Value var = op == Op::Load || op == Op::Store ? ir::varOf(body_, body_.operand(value, 0)) : Value();
    if (var && op == Op::Load) return markersOf(var).empty() ? terms_[var] : uint8_t{kLinearTerm};
    if (var && nesting_.contains(rule_, var)) return of(1);
    if ((var && !markersOf(var).empty()) || (op == Op::AtomicAdd && ir::isFloat(body_.type(value))))
      return (of(1) & kFixedTerm) == 0 ? std::optional<uint8_t>(kFixedTerm) : std::nullopt;
    if (ir::isMarker(op) || isDerivative(body_, value) ||
        (ir::effectsOf(activity_.module(), body_, value) & ir::kWrites) != 0)
      return std::nullopt;
    if (op == Op::Var) return 0;
    return op == Op::Access ? uint8_t{kFixedTerm} : termsOfResult(body_, value, terms_);
  }

  const Activity& activity_;
  const ir::Body& body_;
  const ir::Nesting& nesting_;
  std::unordered_map<Value, std::vector<Value>> markers_;  // By the Var through which their adjoints pass.
  ir::BlockId rule_;
  ir::Marks terms_;
  RepeatableCalls calls_;
};

}  // namespace

RepeatableCalls findRepeatableCalls(const Activity& activity) { return RuleCheck(activity).run(); }

}  // namespace ombre::autodiff
