#include "front/sema/lost_derivatives.h"

#include <algorithm>

#include "front/sema/solver.h"

namespace ombre::sema {
namespace {

/// Where a value's derivative comes from. slangc follows only parameters, so only their loss is an error.
enum class Origin : uint8_t { None, Rule, Parameter };

struct Flow {
  Origin origin = Origin::None;
  const Expr* lostIn = nullptr;  // A call that it went through, and that has no derivative.
  Origin lostOrigin = Origin::None;

  bool operator==(const Flow&) const = default;
  Flow& operator|=(const Flow& other) {
    origin = std::max(origin, other.origin);
    if (other.lostOrigin > lostOrigin) std::tie(lostIn, lostOrigin) = std::pair(other.lostIn, other.lostOrigin);
    return *this;
  }
};

using Flows = std::unordered_map<const Decl*, Flow>;

bool hasRule(const Decl& function) {
  return function.hasRules() || function.marked("BackwardDerivative") || function.marked("ForwardDerivative");
}

/// Follows derivatives forward through one function.
class Tracer : Solver {
 public:
  Tracer(SemanticModel& model, Decl* function) : Solver(model, function), function_(*function) {}

  void run() {
    for (const Parameter& each : function_.signature.parameters)
      if (differentiability(each) == Differentiable::Value && each.passing != ir::Passing::Out)
        flows_[each.decl] = {Origin::Parameter};
    statement(*function_.body);
    leave();
  }

 private:
  bool carries(Type type) { return differentiability(type) == Differentiable::Value; }

  /// Adds the calls that lead here from one that asks for a derivative.
  void report(Message message, bool isError) {
    if (!isError) message.warning = "lost-derivative";
    std::map<const Decl*, const CallSite*> next{{&function_, nullptr}};
    std::vector<const Decl*> callees{&function_};
    for (size_t i = 0; i < callees.size(); ++i) {
      for (const CallSite& site : model_.callSites[callees[i]]) {
        if (site.differentiates) {
          message.note(site.loc, fmt::format("the derivative of `{}` is asked for here", nameOf(*site.callee)));
          for (const CallSite* step = next[site.callee]; step != nullptr; step = next[step->callee])
            message.note(step->loc, fmt::format("and that calls `{}` here", nameOf(*step->callee)));
          return model_.report(std::move(message));
        }
        if (site.caller->differentiatesBody && next.emplace(site.caller, &site).second) callees.push_back(site.caller);
      }
    }
    model_.report(std::move(message));
  }

  void reachOutput(const Flow& flow) {
    if (flow.lostIn == nullptr) return;
    const std::string callee = nameOf(*flow.lostIn->ref.decl);
    const std::string_view remedy = flow.lostIn->ref.decl->isBuiltIn() ? "" : "mark it [Differentiable], or ";
    report(
        {flow.lostIn->loc, fmt::format("a derivative is lost in this call, since `{}` is not differentiable; {}write "
                                       "`no_diff` before the call if that is meant",
                                       callee, remedy)},
        flow.lostOrigin == Origin::Parameter);
  }

  void leave() {
    for (const Parameter& each : function_.signature.parameters)
      if (each.writes() && differentiability(each) == Differentiable::Value) reachOutput(flows_[each.decl]);
  }

  void set(const Decl* variable, Flow flow) {
    Flow& held = flows_[variable];
    changes_.emplace_back(variable, held);
    held = flow;
  }

  void widen(const Decl* variable, const Flow& more) {
    if (const Flow merged = Flow(flows_[variable]) |= more; merged != flows_[variable]) set(variable, merged);
  }

  /// Runs code, undoes what it did, and gives what it left in each variable that it set.
  Flows tryOut(Callback<void()> work) {
    const size_t first = changes_.size();
    work();
    Flows outcomes;
    for (size_t i = first; i < changes_.size(); ++i) outcomes.emplace(changes_[i].first, flows_[changes_[i].first]);
    for (; changes_.size() > first; changes_.pop_back()) flows_[changes_.back().first] = changes_.back().second;
    return outcomes;
  }

  void write(const Expr& target, const Flow& flow, bool isAssignment) {
    bool isWhole = true;
    for (const Expr* place = &target;;) {
      const Decl* decl = place->ref.decl;
      if (place->is(ExprKind::Local) && decl->name.empty() && decl->value != nullptr) {
        place = decl->value;
        continue;
      }
      if (place->is(ExprKind::Local))
        return set(decl, decl->has(Modifier::NoDiff) ? Flow() : isWhole ? flow : Flow(flows_[decl]) |= flow);
      const Decl* setter = place->is(ExprKind::Accessor) ? decl->first("set") : nullptr;
      if (setter != nullptr && !setter->differentiable && flow.origin != Origin::None && !decl->has(Modifier::NoDiff)) {
        return report({target.loc,
                       "a derivative is lost here, since this `set` is not differentiable; mark it [Differentiable], "
                       "or store `detach(...)` if that is meant"},
                      false);
      }
      if (setter != nullptr && !(setter->signature.hasThis && setter->signature.parameters[0].writes())) return;
      const bool inMemory =
          place->is(ExprKind::Deref) || (place->is(ExprKind::Accessor) && setter == nullptr && decl->isBuiltIn());
      if (flow.origin != Origin::None && (inMemory || dropsDerivative(*place))) {
        return report({target.loc,
                       "a derivative is lost here, since this place cannot hold one; make it differentiable, or "
                       "store `detach(...)` if that is meant"},
                      isAssignment && flow.origin == Origin::Parameter);
      }
      if (place->is(ExprKind::Global))
        return set(decl, Flow(flows_[decl]) |= Flow{std::min(flow.origin, Origin::Rule)});
      if (place->operands.empty() || inMemory || place->is(ExprKind::NoDiff)) return;
      place = place->operand();
      isWhole = false;
    }
  }

  Flow call(const Expr& expr) {
    Decl* callee = expr.ref.decl;
    if (expr.is(ExprKind::Accessor)) callee = callee->first(callee->first("get") != nullptr ? "get" : "ref");
    if (callee == nullptr) fail(expr.loc, "`{}` has no `get`", nameOf(*expr.ref.decl));
    const Signature signature = derivedSignature(callee, expr.modes);
    Solver declared(model_, callee);
    const bool takesAll = !callee->differentiable || callee->isBuiltIn();
    Flow flow{hasRule(*callee) ? Origin::Rule : Origin::None};
    for (size_t i = 0; i < expr.operands.size(); ++i) {
      const Flow argument = evaluate(*expr.operands[i]);
      const Parameter& parameter = signature.parameters[i];
      if (parameter.noDiff || parameter.passing == ir::Passing::Out) continue;
      if (takesAll || declared.differentiability(parameter) != Differentiable::No) {
        flow |= argument;
      } else if (argument.origin != Origin::None && parameter.type->generic) {
        report({expr.operands[i]->loc,
                fmt::format("the derivative of this argument is zero, since `{}` does not require `{}` to be "
                            "IDifferentiable",
                            nameOf(*callee), spell(parameter.type))},
               false);
      }
    }
    if (callee->intrinsic == "detach" || callee->marked("TreatAsDifferentiable")) flow = {};
    if (!callee->differentiable)
      flow = Flow{Origin::None, flow.origin != Origin::None ? &expr : nullptr, flow.origin} |=
          Flow{Origin::None, flow.lostIn, flow.lostOrigin};
    if (silenced_ == &expr) flow = {};
    for (size_t i = 0; i < expr.operands.size(); ++i) {
      const Parameter& parameter = signature.parameters[i];
      if (parameter.writes())
        write(*expr.operands[i], parameter.noDiff || !carries(expr.operands[i]->type) ? Flow() : flow, false);
    }
    if (!callee->differentiable && !callee->isBuiltIn() && flow.lostIn == &expr && callee->isConstructor() &&
        !carries(expr.type))
      reportOpaque(expr);
    if (callee->isBuiltIn() && flow.origin != Origin::None && expr.type->is(TypeKind::Tuple) && !carries(expr.type))
      reportOpaque(expr);
    return signature.noDiffResult ? Flow() : flow;
  }

  void reportOpaque(const Expr& made) {
    if (made.type->is(TypeKind::Tuple)) {
      return report(
          {made.loc, fmt::format("the derivatives of what goes into this `{}` are zero, since not all its elements are "
                                 "differentiable; use an IDifferentiable struct",
                                 spell(made.type))},
          false);
    }
    if (made.type->decl != nullptr && made.type->decl->isBuiltIn() && isInterface(made.type)) {
      return report(
          {made.loc, fmt::format("the derivatives of what this holds are zero as `{0}`; pass it as a generic that is "
                                 "`{0} & IDifferentiable`",
                                 spell(made.type))},
          false);
    }
    report({made.loc,
            fmt::format("the derivatives of what goes into this `{0}` are zero; make `{0}` IDifferentiable, or pass "
                        "`detach(...)` if that is meant",
                        spell(made.type))},
           false);
  }

  Flow operands(const Expr& expr) {
    Flow flow;
    for (const Expr* each : expr.operands) flow |= evaluate(*each);
    return flow;
  }

  Flow evaluate(const Expr& expr) {
    const Flow flow = flowOf(expr);
    return flow != Flow() && (expr.type->is(TypeKind::Pack) || carries(expr.type)) ? flow : Flow();
  }

  Flow flowOf(const Expr& expr) {
    switch (expr.kind) {
      case ExprKind::Local:
        if (expr.ref.decl->name.empty() && expr.ref.decl->value != nullptr) return evaluate(*expr.ref.decl->value);
        [[fallthrough]];
      case ExprKind::Global: return flows_[expr.ref.decl];
      case ExprKind::Field: {
        const Flow whole = evaluate(*expr.operand());
        return whole != Flow() && dropsDerivative(expr) ? Flow() : whole;
      }
      case ExprKind::Call:
      case ExprKind::Accessor: return call(expr);
      case ExprKind::NoDiff: {
        const Override silence(silenced_, expr.operand());
        evaluate(*expr.operand());
        return {};
      }
      case ExprKind::Assign: {
        const Flow flow = evaluate(*expr.operands[1]);
        write(*expr.operand(), flow, true);
        return flow;
      }
      case ExprKind::Let: set(expr.ref.decl, evaluate(*expr.operand())); [[fallthrough]];
      case ExprKind::Alias: return evaluate(*expr.operands[1]);
      case ExprKind::Sequence: {
        Flow last;
        for (const Expr* each : expr.operands) last = evaluate(*each);
        return last;
      }
      case ExprKind::Construct:
      case ExprKind::Recast: {
        const Flow flow = operands(expr);
        const bool isOpaque =
            expr.type->is(TypeKind::Struct) || expr.type->is(TypeKind::Tuple) || isInterface(expr.type);
        if (flow.origin != Origin::None && isOpaque && !carries(expr.type) && silenced_ != &expr) reportOpaque(expr);
        return flow;
      }
      case ExprKind::Asm:
      case ExprKind::Initial: return {};
      default: return operands(expr);
    }
  }

  void statements(const Stmts& body) {
    for (const Stmt* each : body) statement(*each);
  }

  void statement(const Stmt& stmt) {
    const Flow flow = stmt.expr != nullptr ? evaluate(*stmt.expr) : Flow();
    switch (stmt.kind) {
      case StmtKind::Declare: return set(stmt.variable, stmt.variable->has(Modifier::NoDiff) ? Flow() : flow);
      case StmtKind::Return:
        if (resultDifferentiability(function_.signature) == Differentiable::Value) reachOutput(flow);
        return leave();
      case StmtKind::Loop:
      case StmtKind::Range: return loop(stmt);
      case StmtKind::If:
      case StmtKind::Switch: return choose(stmt.arms);
      default: return statements(stmt.body);
    }
  }

  /// Each arm starts from what was there before any.
  void choose(const std::vector<Arm>& arms) {
    std::vector<Flows> outcomes;
    for (const Arm& arm : arms) {
      for (const Expr* test : arm.tests) evaluate(*test);
      outcomes.push_back(tryOut([&] { statements(arm.body); }));
    }
    for (const Flows& each : outcomes)
      for (const auto& [variable, flow] : each) widen(variable, flow);
  }

  /// Only the outermost loop goes round again, until no loop within it carries anything new.
  void loop(const Stmt& stmt) {
    const bool isOutermost = !inLoop_;
    const Override inside(inLoop_, true);
    Flows& carried = carried_[&stmt];
    do {
      if (isOutermost) carriesMore_ = false;
      for (const auto& [variable, flow] : carried) widen(variable, flow);
      const Flows outcomes = tryOut([&] {
        statements(stmt.body);
        if (stmt.step != nullptr) evaluate(*stmt.step);
      });
      for (const auto& [variable, flow] : outcomes) {
        const Flow before = carried[variable];
        if ((carried[variable] |= flow) != before) carriesMore_ = true;
        widen(variable, flow);
      }
    } while (isOutermost && carriesMore_);
  }

  const Decl& function_;
  Flows flows_;
  std::unordered_map<const Stmt*, Flows> carried_;  // From the end of each loop to its start.
  bool inLoop_ = false;
  bool carriesMore_ = false;
  std::vector<std::pair<const Decl*, Flow>> changes_;  // With what each variable had before.
  const Expr* silenced_ = nullptr;                     // What the nearest `no_diff` stands before.
};

}  // namespace

void findLostDerivatives(SemanticModel& model, Decl* function) {
  if (!hasRule(*function)) Tracer(model, function).run();
}

}  // namespace ombre::sema
