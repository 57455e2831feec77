#include "front/sema/jumps.h"

#include <algorithm>

#include "front/sema/conversions.h"
#include "front/sema/headers.h"
#include "front/sema/locals.h"
#include "front/sema/places.h"
#include "front/sema/statements.h"

namespace ombre::sema {
namespace {

bool isAlwaysTrue(const Expr* condition) {
  if (condition != nullptr && condition->is(ExprKind::Convert)) condition = condition->operand();  // `while (1)`

  return condition == nullptr || (condition->is(ExprKind::Constant) && condition->term->bits != 0);
}

bool canComplete(const Stmt* statement) {
  const auto armCompletes = [](const Arm& arm) { return fallsThrough(arm.body); };
  const std::vector<Arm>& arms = statement->arms;
  if (statement->isBroken) return true;
  switch (statement->kind) {
    case StmtKind::Block: return fallsThrough(statement->body);
    case StmtKind::If: return !arms.back().tests.empty() || std::ranges::any_of(arms, armCompletes);
    case StmtKind::Loop:
      return !isAlwaysTrue(statement->expr) &&
             (!statement->testsAfter || statement->isContinued || fallsThrough(statement->body));
    case StmtKind::Switch: return std::ranges::none_of(arms, &Arm::isDefault) || armCompletes(arms.back());
    case StmtKind::Break:
    case StmtKind::Continue:
    case StmtKind::Return: return false;
    default: return true;
  }
}

Stmt* breakOut(Context& context, Stmt* target, SourceLoc loc) {
  Stmt* jump = context.make(StmtKind::Break, loc);
  jump->target = target;
  target->isBroken = true;
  return jump;
}

}  // namespace

bool fallsThrough(const Stmts& statements) { return std::ranges::all_of(statements, canComplete); }

Stmt* breakOrContinue(Context& context, const syntax::Stmt& source) {
  const auto* leaving = source.as<syntax::BreakStmt>();
  for (const JumpTarget* each = context.function.target; each != nullptr; each = each->outer) {
    if (leaving != nullptr && (leaving->target.empty() ? each->takesPlainBreak : each->label == leaving->target))
      return breakOut(context, each->statement, source.loc);
    if (leaving == nullptr && each->statement->kind == StmtKind::Loop) {
      Stmt* jump = context.make(StmtKind::Continue, source.loc);
      jump->target = each->statement;
      jump->target->isContinued = true;
      return jump;
    }
  }
  if (leaving == nullptr) fail(source.loc, "`continue` belongs in a loop");
  if (leaving->target.empty()) fail(source.loc, "`break` belongs in a loop or a switch");
  fail(source.loc, "no statement around this one is labelled `{}`", leaving->target);
}

Stmt* makeReturn(Context& context, Expr* value, SourceLoc loc) {
  Decl* function = context.function.decl;
  if (context.function.inDefer) fail(loc, "deferred code cannot return");
  Decl* built = function->isConstructor() ? function->self : findLocal(context, "__return_val");
  if (value == nullptr && built != nullptr && built->parent == function) value = useLocal(context, built, loc);
  Type& result = function->signature.result;
  if (result == nullptr) {
    if (value != nullptr && value->is(ExprKind::Braces))
      fail(loc, "braces do not say what type a lambda gives; name it");
    result = value != nullptr ? value->type : context.voidType();
  }
  if (value == nullptr && !result->is(ir::kVoid)) fail(loc, "`{}` must return a `{}`", function->name, spell(result));
  if (value != nullptr && result->is(ir::kVoid) && !value->type->is(ir::kVoid) && !value->is(ExprKind::Asm))
    fail(value->loc, "`{}` is `void`, so it returns no value", function->name);
  return context.make(StmtKind::Return, loc, value != nullptr ? coerce(context, value, result) : nullptr);
}

Stmt* makeThrow(Context& context, Expr* error, SourceLoc loc) {
  const auto store = [&](Decl* variable) {
    return context.make(StmtKind::Expr, loc, assign(context, useLocal(context, variable, loc), error, loc));
  };
  for (const Handler* each = context.function.handler; each != nullptr; each = each->outer) {
    if (each->variable == nullptr) return breakOut(context, each->block, loc);
    if (each->variable->type == error->type)
      return context.make(StmtKind::Block, loc, nullptr, {store(each->variable), breakOut(context, each->block, loc)});
  }
  const Decl* function = context.function.decl;
  if (function == nullptr || function->error == nullptr || context.function.inDefer)
    fail(loc, "nothing catches this `{}`; add a `catch`, or `throws` to the function", spell(error->type));
  Stmt* leave = context.make(StmtKind::Return, loc, context.make(ExprKind::Zero, function->signature.result, loc));
  return context.make(StmtKind::Block, loc, nullptr, {store(function->error), leave});
}

Stmt* checkCatch(Context& context, const syntax::CatchStmt& source) {
  Stmt* whole = context.make(StmtKind::Block, source.loc);
  Stmt* tried = context.make(StmtKind::Block, source.loc);
  Decl* variable = source.error != nullptr ? checkParameters(context, {&source.error, 1}).at(0) : nullptr;
  if (variable != nullptr) {
    variable->parent = context.function.decl;
    whole->body.push_back(makeDeclaration(context, variable, nullptr));
  }
  {
    const Handler handler{variable, tried, context.function.handler};
    const Override innermost(context.function.handler, &handler);
    tried->body = {context.make(StmtKind::Block, source.loc, nullptr, checkScoped(context, *source.body))};
    if (fallsThrough(tried->body)) tried->body.push_back(breakOut(context, whole, source.loc));
  }
  whole->body.push_back(tried);
  const Scope scope(context, source.handler->loc, context.locals.scope->end);
  if (variable != nullptr) addLocal(context, variable);
  appendStatement(context, *source.handler, whole->body);
  return whole;
}

}  // namespace ombre::sema
