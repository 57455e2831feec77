#include <algorithm>

#include "front/sema/checker.h"

namespace ombre::sema {
namespace {

/// Where a statement's scope ends, as nearly as its syntax says.
SourceLoc endOf(const syntax::Stmt& statement, SourceLoc otherwise) {
  const auto* block = statement.as<syntax::BlockStmt>();
  return block != nullptr ? block->end : otherwise;
}

bool isOurTarget(const syntax::Expr* label, bool ofStage) {
  const auto* name = label->as<syntax::NameExpr>();
  if (name == nullptr) return false;
  return ofStage ? name->name == "compute"
                 : name->name.starts_with("spirv") || name->name.starts_with("spv") || name->name.starts_with("SPV");
}

}  // namespace

Stmt* Checker::make(StmtKind kind, SourceLoc loc, Expr* expr, Stmts body) {
  return model_.add(Stmt{kind, loc, expr, std::move(body)});
}

void Checker::statement(const syntax::Stmt& source, Stmts& into) {
  if (const auto* declared = source.as<syntax::DeclStmt>()) {
    for (const syntax::Decl* each : declared->decls) model_.attempt([&] { declareLocal(*each, into); });
  } else {
    model_.attempt([&] { into.push_back(check(source)); });
  }
}

Stmts Checker::scoped(const syntax::Stmt& source) {
  const Scope scope(*this, source.loc, endOf(source, scope_->end));
  Stmts statements;
  statement(source, statements);
  return statements;
}

Stmt* Checker::declaration(Decl* local, Expr* value) {
  Stmt* statement = make(StmtKind::Declare, local->loc, value);
  statement->variable = local;
  return statement;
}

void Checker::declareLocal(const syntax::Decl& source, Stmts& into) {
  const bool isAllowed = source.kind != syntax::DeclKind::Function && source.kind != syntax::DeclKind::Namespace &&
                         source.kind != syntax::DeclKind::Buffer && source.kind != syntax::DeclKind::Extension;
  if (!isAllowed) fail(source.loc, "this cannot be declared inside a function");
  Decl* decl = model_.declare(source, function_.decl, function_.decl->module);
  if (decl == nullptr) return;
  const auto* variable = source.as<syntax::VariableDecl>();
  if (variable == nullptr) {
    if (decl->is(DeclKind::Using)) return localUsings_.push_back(model_.resolve(decl));
    addLocal(decl);
    for (Decl* each : decl->members)
      if (function_.decl->first(each->name) == each) addLocal(each);
    const auto* alias = source.as<syntax::AliasDecl>();
    if (alias == nullptr || !decl->generics.empty()) return model_.checkAll(decl);
    decl->header = Progress::Failed;
    decl->type = type(*alias->type);
    decl->header = Progress::Done;
    return;
  }

  // A static local may be initialised from other locals, which only this checker can see.
  const auto* modified = variable->type != nullptr ? variable->type->as<syntax::ModifiedTypeExpr>() : nullptr;
  if (modified != nullptr) decl->modifiers.bits |= modified->modifiers.bits;
  if (decl->isConst) decl->kind = DeclKind::Local;
  const bool isSound = model_.attempt([&] { checkVariable(decl, *variable); });
  decl->header = decl->definition = decl->type != nullptr ? Progress::Done : Progress::Failed;
  addLocal(decl);
  if (isSound && (decl->is(DeclKind::Local) || decl->value != nullptr)) into.push_back(declaration(decl, decl->value));
}

Stmt* Checker::check(const syntax::Stmt& source) {
  using Kind = syntax::StmtKind;
  const SourceLoc loc = source.loc;
  switch (source.kind) {
    case Kind::Block: return block(source.to<syntax::BlockStmt>().statements, source);
    case Kind::Expr: {
      Expr* expr = value(*source.to<syntax::ExprStmt>().expr);
      if (expr->is(ExprKind::Braces)) fail(loc, "these braces make nothing");
      return make(StmtKind::Expr, loc, expr);
    }
    case Kind::If: {
      const auto& chain = source.to<syntax::IfStmt>();
      return ifChain(chain.branches, chain.otherwise);
    }
    case Kind::Loop: return loop(source.to<syntax::LoopStmt>());
    case Kind::Range: return range(source.to<syntax::RangeStmt>());
    case Kind::Switch: return switchOn(source.to<syntax::SwitchStmt>());
    case Kind::TargetSwitch: return targetSwitch(source.to<syntax::TargetSwitchStmt>());
    case Kind::Break:
    case Kind::Continue: return breakOrContinue(source);
    case Kind::Return: {
      const syntax::Expr* result = source.to<syntax::ReturnStmt>().value;
      return returning(result != nullptr ? value(*result) : nullptr, loc);
    }
    case Kind::Defer: {
      const Override deferred(function_, FunctionState{.decl = function_.decl, .inDefer = true});
      return make(StmtKind::Defer, loc, nullptr, scoped(*source.to<syntax::DeferStmt>().body));
    }
    case Kind::Throw: return throwing(value(*source.to<syntax::ThrowStmt>().value), loc);
    case Kind::Catch: return catching(source.to<syntax::CatchStmt>());
    default: failAsUnsupported(loc, "`discard` is for fragment shaders, which are not supported");
  }
}

Stmt* Checker::block(syntax::List<syntax::Stmt> statements, const syntax::Stmt& source, bool takesPlainBreak) {
  const Scope scope(*this, source.loc, endOf(source, scope_->end));
  Stmt* made = make(StmtKind::Block, source.loc);
  const JumpTarget target{made, source.label, takesPlainBreak, function_.target};
  const Override innermost(function_.target, &target);
  for (const syntax::Stmt* each : statements) statement(*each, made->body);
  return made;
}

Stmt* Checker::ifChain(std::span<const syntax::Branch> branches, const syntax::Stmt* otherwise) {
  Stmt* chain = make(StmtKind::If, branches.empty() ? otherwise->loc : branches[0].loc);
  for (; !branches.empty() && branches[0].binding.empty(); branches = branches.subspan(1)) {
    Arm arm;
    model_.attempt([&] { arm.tests = {condition(*branches[0].condition)}; });
    // Within `if (T is IFoo)`, it is.
    const Expr* test = arm.tests.empty() ? nullptr : arm.tests[0];
    Decl* context = context_;
    if (test != nullptr && test->is(ExprKind::Constant) && test->term->is(TypeKind::Query) &&
        test->term->query == Query::Is) {
      context = model_.synthesise(DeclKind::Assumption, "", context_, test->loc);
      context->constraints.push_back({.subject = test->term->args[0], .bound = test->term->args[1]});
    }
    const Override assuming(context_, context);
    arm.body = scoped(*branches[0].body);
    chain->arms.push_back(std::move(arm));
  }
  if (!branches.empty()) {
    chain->arms.push_back({.body = {ifLet(branches, otherwise)}});
  } else if (otherwise != nullptr) {
    chain->arms.push_back({.body = scoped(*otherwise)});
  }
  return chain;
}

Stmt* Checker::ifLet(std::span<const syntax::Branch> branches, const syntax::Stmt* otherwise) {
  const syntax::Branch& branch = branches[0];
  const Deeper deeper(model_, branch.loc);
  Expr* optional = value(*branch.condition);
  if (model_.isCore(optional->type, "Conditional")) optional = call(memberOf(optional, "get", optional->loc), {});
  if (optionalValue(optional->type) == nullptr)
    fail(optional->loc, "`if (let ...)` needs an `Optional`, not `{}`", spell(optional->type));
  Decl* held = model_.synthesise(DeclKind::Local, "", function_.decl, branch.loc, optional->type);
  Stmt* choice = make(StmtKind::If, branch.loc);
  {
    const Scope scope(*this, branch.loc, endOf(*branch.body, scope_->end));
    Decl* bound =
        model_.synthesise(DeclKind::Local, branch.binding, function_.decl, branch.loc, optional->type->element());
    bound->isConst = true;
    addLocal(bound);
    Arm arm{.tests = {field(useLocal(held, branch.loc), "hasValue")},
            .body = {declaration(bound, field(useLocal(held, branch.loc), "value"))}};
    statement(*branch.body, arm.body);
    choice->arms.push_back(std::move(arm));
  }
  if (branches.size() > 1 || otherwise != nullptr)
    choice->arms.push_back({.body = {ifChain(branches.subspan(1), otherwise)}});
  return make(StmtKind::Block, branch.loc, nullptr, {declaration(held, optional), choice});
}

Stmt* Checker::loop(const syntax::LoopStmt& source) {
  const Scope scope(*this, source.loc, endOf(*source.body, scope_->end));
  Stmts whole;
  if (source.init != nullptr) statement(*source.init, whole);
  Stmt* made = whole.emplace_back(make(StmtKind::Loop, source.loc));
  made->testsAfter = source.testsAfter;
  for (const syntax::Attribute& each : source.attributes) {
    if (each.name == "ForceUnroll") made->unroll = ir::Unroll::Force;
    if (each.name == "unroll" && made->unroll == ir::Unroll::Auto) made->unroll = ir::Unroll::Prefer;
    if (each.name == "loop") made->unroll = ir::Unroll::Never;
    if (each.name != "MaxIters" && (each.name != "ForceUnroll" || each.arguments.empty())) continue;
    model_.attempt([&] {
      if (each.arguments.size() != 1) fail(each.loc, "[{}] takes one number", each.name);
      made->maxIters = requireTerm(convert(value(*each.arguments[0]), intType()));
    });
  }
  if (source.condition != nullptr) model_.attempt([&] { made->expr = condition(*source.condition); });
  if (source.step != nullptr) model_.attempt([&] { made->step = value(*source.step); });
  const JumpTarget target{made, source.label, true, function_.target};
  const Override innermost(function_.target, &target);
  made->body = scoped(*source.body);
  return make(StmtKind::Block, source.loc, nullptr, std::move(whole));
}

Stmt* Checker::range(const syntax::RangeStmt& source) {
  const Scope scope(*this, source.loc, endOf(*source.body, scope_->end));
  Stmt* made = make(StmtKind::Range, source.loc);
  made->expr = constantOf(source.begin != nullptr ? constant(*source.begin) : types_.integer(0), intType(), source.loc);
  made->step = constantOf(constant(*source.end), intType(), source.loc);
  made->variable =
      model_.synthesise(DeclKind::Local, source.counter->name, function_.decl, source.counter->loc, intType());
  made->variable->isConst = true;
  addLocal(made->variable);
  made->body = scoped(*source.body);
  return made;
}

Stmt* Checker::switchOn(const syntax::SwitchStmt& source) {
  Stmt* made = make(StmtKind::Switch, source.loc, value(*source.selector));
  const Type type = made->expr->type;
  if (!isInteger(type) && !type->is(TypeKind::Enum) && !type->is(ir::kBool))
    fail(made->expr->loc, "a switch needs an integer or an enum, not `{}`", spell(type));
  const Scope scope(*this, source.loc, scope_->end);
  const JumpTarget target{made, source.label, true, function_.target};
  const Override innermost(function_.target, &target);
  std::set<Type> seen;
  for (const syntax::Case& each : source.cases) {
    Arm arm{.isDefault = each.isDefault};
    if (each.isDefault && !seen.insert(nullptr).second)
      model_.report({each.loc, "this switch has a `default` already"});
    for (const syntax::Expr* label : each.values) {
      model_.attempt([&] {
        const Type term = requireTerm(convert(value(*label), type));
        if (!seen.insert(term).second) fail(label->loc, "this switch has a case {} already", spell(term));
        arm.tests.push_back(constantOf(term, type, label->loc));
      });
    }
    for (const syntax::Stmt* inner : each.statements) statement(*inner, arm.body);
    made->arms.push_back(std::move(arm));
  }
  return made;
}

Stmt* Checker::targetSwitch(const syntax::TargetSwitchStmt& source) {
  auto chosen = std::ranges::find_if(source.cases, [&](const syntax::Case& each) {
    return std::ranges::any_of(each.values,
                               [&](const syntax::Expr* label) { return isOurTarget(label, source.ofStage); });
  });
  if (chosen == source.cases.end()) chosen = std::ranges::find_if(source.cases, &syntax::Case::isDefault);
  return block(chosen != source.cases.end() ? chosen->statements : syntax::List<syntax::Stmt>(), source, true);
}

}  // namespace ombre::sema
