#include "front/sema/statements.h"

#include <algorithm>

#include "front/sema/attributes.h"
#include "front/sema/calls.h"
#include "front/sema/constants.h"
#include "front/sema/conversions.h"
#include "front/sema/definitions.h"
#include "front/sema/expressions.h"
#include "front/sema/jumps.h"
#include "front/sema/locals.h"
#include "front/sema/names.h"
#include "front/sema/places.h"
#include "front/sema/types.h"
#include "ir/stage.h"

namespace ombre::sema {
namespace {

/// Where a statement's scope ends, as nearly as its syntax says.
SourceLoc endOf(const syntax::Stmt& statement, SourceLoc otherwise) {
  const auto* block = statement.as<syntax::BlockStmt>();
  return block != nullptr ? block->end : otherwise;
}

/// Some extensions are used only when they are asked for, since there is another way.
bool namesSpirv(std::string_view target) {
  if (target == "spvCooperativeVectorNV" || target == "spvShaderInvocationReorderNV") return false;
  return target.starts_with("spirv") || target.starts_with("spv") || target.starts_with("SPV");
}

void declareLocal(Context& context, const syntax::Decl& source, Stmts& into) {
  const bool isAllowed = source.kind != syntax::DeclKind::Function && source.kind != syntax::DeclKind::Namespace &&
                         source.kind != syntax::DeclKind::Buffer && source.kind != syntax::DeclKind::Extension;
  if (!isAllowed) fail(source.loc, "this cannot be declared inside a function");
  Decl* decl = context.model().declare(source, context.function.decl, context.function.decl->module);
  if (decl == nullptr) return;
  const auto* variable = source.as<syntax::VariableDecl>();
  if (variable == nullptr) {
    if (decl->is(DeclKind::Using)) return context.locals.usings.push_back(context.model().resolve(decl));
    addLocal(context, decl);
    for (Decl* each : decl->members)
      if (context.function.decl->first(each->name) == each) addLocal(context, each);
    const auto* alias = source.as<syntax::AliasDecl>();
    if (alias == nullptr || !decl->generics.empty()) return context.model().checkAll(decl);
    decl->header = Progress::Failed;
    decl->type = checkAliased(context, *decl, *alias->type);
    decl->header = Progress::Done;
    return;
  }

  // A static local may be initialised from other locals, which only this context can see.
  const auto* modified = variable->type != nullptr ? variable->type->as<syntax::ModifiedTypeExpr>() : nullptr;
  if (modified != nullptr) decl->modifiers.bits |= modified->modifiers.bits;
  if (decl->isConst) decl->kind = DeclKind::Local;
  const bool isSound = context.model().attempt([&] { checkVariable(context, decl, *variable); });
  decl->header = decl->definition = decl->type != nullptr ? Progress::Done : Progress::Failed;
  addLocal(context, decl);
  if (isSound && (decl->is(DeclKind::Local) || decl->value != nullptr))
    into.push_back(makeDeclaration(context, decl, decl->value));
}

Stmt* checkBlock(Context& context, syntax::List<syntax::Stmt> statements, const syntax::Stmt& source,
                 bool takesPlainBreak = false) {
  const Scope scope(context, source.loc, endOf(source, context.locals.scope->end));
  Stmt* made = context.make(StmtKind::Block, source.loc);
  const JumpTarget target{made, source.label, takesPlainBreak, context.function.target};
  const Override innermost(context.function.target, &target);
  for (const syntax::Stmt* each : statements) appendStatement(context, *each, made->body);
  return made;
}

Stmt* checkIfChain(Context& context, std::span<const syntax::Branch> branches, const syntax::Stmt* otherwise);

Stmt* checkIfLet(Context& context, std::span<const syntax::Branch> branches, const syntax::Stmt* otherwise) {
  const syntax::Branch& branch = branches[0];
  const Deeper deeper(context.model(), branch.loc);
  Expr* optional = checkValue(context, *branch.condition);
  if (context.model().isCore(optional->type, "Conditional"))
    optional = makeCall(context, memberOf(context, optional, "get", optional->loc), {});
  if (context.optionalValue(optional->type) == nullptr)
    fail(optional->loc, "`if (let ...)` needs an `Optional`, not `{}`", spell(optional->type));
  Decl* held = context.model().synthesise(DeclKind::Local, "", context.function.decl, branch.loc, optional->type);
  Stmt* choice = context.make(StmtKind::If, branch.loc);
  {
    const Scope scope(context, branch.loc, endOf(*branch.body, context.locals.scope->end));
    Decl* bound = context.model().synthesise(DeclKind::Local, branch.binding, context.function.decl, branch.loc,
                                             optional->type->element());
    bound->isConst = true;
    addLocal(context, bound);
    Arm arm{.tests = {fieldOf(context, useLocal(context, held, branch.loc), "hasValue")},
            .body = {makeDeclaration(context, bound, fieldOf(context, useLocal(context, held, branch.loc), "value"))}};
    appendStatement(context, *branch.body, arm.body);
    choice->arms.push_back(std::move(arm));
  }
  if (branches.size() > 1 || otherwise != nullptr)
    choice->arms.push_back({.body = {checkIfChain(context, branches.subspan(1), otherwise)}});
  return context.make(StmtKind::Block, branch.loc, nullptr, {makeDeclaration(context, held, optional), choice});
}

Stmt* checkIfChain(Context& context, std::span<const syntax::Branch> branches, const syntax::Stmt* otherwise) {
  Stmt* chain = context.make(StmtKind::If, branches.empty() ? otherwise->loc : branches[0].loc);
  for (; !branches.empty() && branches[0].binding.empty(); branches = branches.subspan(1)) {
    Arm arm;
    context.model().attempt([&] { arm.tests = {checkCondition(context, *branches[0].condition)}; });
    // Within `if (T is IFoo)`, it is.
    const Expr* test = arm.tests.empty() ? nullptr : arm.tests[0];
    Decl* assumed = context.decl();
    if (test != nullptr && test->is(ExprKind::Constant) && test->term->is(TypeKind::Query) &&
        test->term->query == Query::Is) {
      assumed = context.model().synthesise(DeclKind::Assumption, "", context.decl(), test->loc);
      assumed->constraints.push_back({.subject = test->term->args[0], .bound = test->term->args[1]});
    }
    const Override assuming = context.enter(assumed);
    arm.body = checkScoped(context, *branches[0].body);
    chain->arms.push_back(std::move(arm));
  }
  if (!branches.empty()) {
    chain->arms.push_back({.body = {checkIfLet(context, branches, otherwise)}});
  } else if (otherwise != nullptr) {
    chain->arms.push_back({.body = checkScoped(context, *otherwise)});
  }
  return chain;
}

Stmt* checkLoop(Context& context, const syntax::LoopStmt& source) {
  const Scope scope(context, source.loc, endOf(*source.body, context.locals.scope->end));
  Stmts whole;
  if (source.init != nullptr) appendStatement(context, *source.init, whole);
  Stmt* made = whole.emplace_back(context.make(StmtKind::Loop, source.loc));
  made->testsAfter = source.testsAfter;
  for (const syntax::Attribute& each : source.attributes) {
    if (each.name == "ForceUnroll") made->unroll = ir::Unroll::Force;
    if (each.name == "unroll" && made->unroll == ir::Unroll::Auto) made->unroll = ir::Unroll::Prefer;
    if (each.name == "loop") made->unroll = ir::Unroll::Never;
    if (each.name != "MaxIters" && (each.name != "ForceUnroll" || each.arguments.empty())) continue;
    context.model().attempt([&] {
      if (each.arguments.size() != 1) fail(each.loc, "[{}] takes one number", each.name);
      made->maxIters =
          requireTerm(context, convert(context, checkValue(context, *each.arguments[0]), context.intType()));
    });
  }
  if (source.condition != nullptr)
    context.model().attempt([&] { made->expr = checkCondition(context, *source.condition); });
  if (source.step != nullptr) context.model().attempt([&] { made->step = checkValue(context, *source.step); });
  const JumpTarget target{made, source.label, true, context.function.target};
  const Override innermost(context.function.target, &target);
  made->body = checkScoped(context, *source.body);
  return context.make(StmtKind::Block, source.loc, nullptr, std::move(whole));
}

Stmt* checkRange(Context& context, const syntax::RangeStmt& source) {
  const Scope scope(context, source.loc, endOf(*source.body, context.locals.scope->end));
  Stmt* made = context.make(StmtKind::Range, source.loc);
  made->expr =
      constantOf(context, source.begin != nullptr ? checkConstant(context, *source.begin) : context.types().integer(0),
                 context.intType(), source.loc);
  made->step = constantOf(context, checkConstant(context, *source.end), context.intType(), source.loc);
  made->variable = context.model().synthesise(DeclKind::Local, source.counter->name, context.function.decl,
                                              source.counter->loc, context.intType());
  made->variable->isConst = true;
  addLocal(context, made->variable);
  made->body = checkScoped(context, *source.body);
  return made;
}

Stmt* checkSwitch(Context& context, const syntax::SwitchStmt& source) {
  Stmt* made = context.make(StmtKind::Switch, source.loc, checkValue(context, *source.selector));
  const Type type = made->expr->type;
  if (!context.isInteger(type) && !type->is(TypeKind::Enum) && !type->is(ir::kBool))
    fail(made->expr->loc, "a switch needs an integer or an enum, not `{}`", spell(type));
  const Scope scope(context, source.loc, context.locals.scope->end);
  const JumpTarget target{made, source.label, true, context.function.target};
  const Override innermost(context.function.target, &target);
  std::set<Type> seen;
  for (const syntax::Case& each : source.cases) {
    Arm arm{.isDefault = each.isDefault};
    if (each.isDefault && !seen.insert(nullptr).second)
      context.model().report({each.loc, "this switch has a `default` already"});
    for (const syntax::Expr* label : each.values) {
      context.model().attempt([&] {
        const Type term = requireTerm(context, convert(context, checkValue(context, *label), type));
        if (!seen.insert(term).second) fail(label->loc, "this switch has a case {} already", spell(term));
        arm.tests.push_back(constantOf(context, term, type, label->loc));
      });
    }
    for (const syntax::Stmt* inner : each.statements) appendStatement(context, *inner, arm.body);
    made->arms.push_back(std::move(arm));
  }
  return made;
}

/// The case of a capability that was asked for comes first, then any that names SPIR-V, and then the default.
Stmt* checkTargetSwitch(Context& context, const syntax::TargetSwitchStmt& source) {
  const auto caseWith = [&](const auto& fits) {
    return std::ranges::find_if(source.cases, [&](const syntax::Case& each) {
      return std::ranges::any_of(each.values, [&](const syntax::Expr* label) {
        const auto* name = label->as<syntax::NameExpr>();
        return name != nullptr && fits(name->name);
      });
    });
  };
  const std::vector<std::string>& asked = context.model().dialect().capabilities;
  auto chosen = caseWith([&](std::string_view name) { return std::ranges::count(asked, name) > 0; });
  if (chosen == source.cases.end()) chosen = caseWith(namesSpirv);
  if (chosen == source.cases.end()) chosen = std::ranges::find_if(source.cases, &syntax::Case::isDefault);
  if (chosen == source.cases.end())
    context.function.decl->unsupported =
        "the `__target_switch` here has no case for SPIR-V; add `case spirv:` or `default:`";
  return checkBlock(context, chosen != source.cases.end() ? chosen->statements : syntax::List<syntax::Stmt>(), source,
                    true);
}

/// The stage is not known until the entry points are, so this becomes a chain of tests.
Stmt* checkStageSwitch(Context& context, const syntax::TargetSwitchStmt& source) {
  Stmt* chain = context.make(StmtKind::If, source.loc);
  std::optional<Arm> otherwise;
  for (const syntax::Case& each : source.cases) {
    Arm arm{.body = {checkBlock(context, each.statements, source, true)}};
    ir::Stages stages = 0;
    for (const syntax::Expr* label : each.values) {
      const auto* name = label->as<syntax::NameExpr>();
      const std::optional<Stage> stage = ir::stageNamed(name != nullptr ? name->name : "");
      if (!stage) fail(label->loc, "a case of `__stage_switch` is one of {}", ir::namesOf(ir::kAllStages));
      stages |= ir::setOf(*stage);
    }
    if (each.isDefault) {
      otherwise = std::move(arm);
      continue;
    }
    Expr* set = constantOf(context, context.types().integer(stages), context.intType(), each.loc);
    arm.tests = {callLibrary(context, "__isInStages", {set}, each.loc)};
    chain->arms.push_back(std::move(arm));
  }
  if (otherwise) chain->arms.push_back(std::move(*otherwise));
  return chain;
}

Stmt* checkStatement(Context& context, const syntax::Stmt& source) {
  using Kind = syntax::StmtKind;
  const SourceLoc loc = source.loc;
  switch (source.kind) {
    case Kind::Block: return checkBlock(context, source.to<syntax::BlockStmt>().statements, source);
    case Kind::Expr: {
      Expr* expr = checkValue(context, *source.to<syntax::ExprStmt>().expr);
      if (expr->is(ExprKind::Braces)) fail(loc, "these braces make nothing");
      return context.make(StmtKind::Expr, loc, expr);
    }
    case Kind::If: {
      const auto& chain = source.to<syntax::IfStmt>();
      return checkIfChain(context, chain.branches, chain.otherwise);
    }
    case Kind::Loop: return checkLoop(context, source.to<syntax::LoopStmt>());
    case Kind::Range: return checkRange(context, source.to<syntax::RangeStmt>());
    case Kind::Switch: return checkSwitch(context, source.to<syntax::SwitchStmt>());
    case Kind::TargetSwitch: {
      const auto& choice = source.to<syntax::TargetSwitchStmt>();
      return choice.ofStage ? checkStageSwitch(context, choice) : checkTargetSwitch(context, choice);
    }
    case Kind::Break:
    case Kind::Continue: return breakOrContinue(context, source);
    case Kind::Return: {
      const syntax::Expr* result = source.to<syntax::ReturnStmt>().value;
      return makeReturn(context, result != nullptr ? checkValue(context, *result) : nullptr, loc);
    }
    case Kind::Defer: {
      const Override deferred(context.function, FunctionState{.decl = context.function.decl, .inDefer = true});
      return context.make(StmtKind::Defer, loc, nullptr, checkScoped(context, *source.to<syntax::DeferStmt>().body));
    }
    case Kind::Throw: return makeThrow(context, checkValue(context, *source.to<syntax::ThrowStmt>().value), loc);
    case Kind::Catch: return checkCatch(context, source.to<syntax::CatchStmt>());
    default: return context.make(StmtKind::Expr, loc, callLibrary(context, "__discard", {}, loc));
  }
}

}  // namespace

void appendStatement(Context& context, const syntax::Stmt& source, Stmts& into) {
  if (!context.decl()->isBuiltIn()) checkAttributes(context.model(), source);
  if (const auto* declared = source.as<syntax::DeclStmt>()) {
    for (const syntax::Decl* each : declared->decls)
      context.model().attempt([&] { declareLocal(context, *each, into); });
  } else {
    context.model().attempt([&] { into.push_back(checkStatement(context, source)); });
  }
}

Stmts checkScoped(Context& context, const syntax::Stmt& source) {
  const Scope scope(context, source.loc, endOf(source, context.locals.scope->end));
  Stmts statements;
  appendStatement(context, source, statements);
  return statements;
}

Stmt* makeDeclaration(Context& context, Decl* local, Expr* value) {
  Stmt* statement = context.make(StmtKind::Declare, local->loc, value);
  statement->variable = local;
  return statement;
}

}  // namespace ombre::sema
