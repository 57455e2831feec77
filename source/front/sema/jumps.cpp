#include <algorithm>

#include "front/sema/checker.h"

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

}  // namespace

bool fallsThrough(const Stmts& statements) { return std::ranges::all_of(statements, canComplete); }

Stmt* Checker::breakOut(Stmt* target, SourceLoc loc) {
  Stmt* jump = make(StmtKind::Break, loc);
  jump->target = target;
  target->isBroken = true;
  return jump;
}

Stmt* Checker::breakOrContinue(const syntax::Stmt& source) {
  const auto* leaving = source.as<syntax::BreakStmt>();
  for (const JumpTarget* each = function_.target; each != nullptr; each = each->outer) {
    if (leaving != nullptr && (leaving->target.empty() ? each->takesPlainBreak : each->label == leaving->target))
      return breakOut(each->statement, source.loc);
    if (leaving == nullptr && each->statement->kind == StmtKind::Loop) {
      Stmt* jump = make(StmtKind::Continue, source.loc);
      jump->target = each->statement;
      jump->target->isContinued = true;
      return jump;
    }
  }
  if (leaving == nullptr) fail(source.loc, "`continue` belongs in a loop");
  if (leaving->target.empty()) fail(source.loc, "`break` belongs in a loop or a switch");
  fail(source.loc, "no statement around this one is labelled `{}`", leaving->target);
}

Stmt* Checker::returning(Expr* value, SourceLoc loc) {
  Decl* function = function_.decl;
  if (function_.inDefer) fail(loc, "deferred code cannot return");
  Decl* built = function->isConstructor() ? function->self : findLocal("__return_val");
  if (value == nullptr && built != nullptr && built->parent == function) value = useLocal(built, loc);
  Type& result = function->signature.result;
  if (result == nullptr) {
    if (value != nullptr && value->is(ExprKind::Braces))
      fail(loc, "braces do not say what type a lambda gives; name it");
    result = value != nullptr ? value->type : voidType();
  }
  if (value == nullptr && !result->is(ir::kVoid)) fail(loc, "`{}` must return a `{}`", function->name, spell(result));
  if (value != nullptr && result->is(ir::kVoid) && !value->type->is(ir::kVoid) && !value->is(ExprKind::Asm))
    fail(value->loc, "`{}` is `void`, so it returns no value", function->name);
  return make(StmtKind::Return, loc, value != nullptr ? coerce(value, result) : nullptr);
}

Stmt* Checker::throwing(Expr* error, SourceLoc loc) {
  const auto store = [&](Decl* variable) {
    return make(StmtKind::Expr, loc, assign(useLocal(variable, loc), error, loc));
  };
  for (const Handler* each = function_.handler; each != nullptr; each = each->outer) {
    if (each->variable == nullptr) return breakOut(each->block, loc);
    if (each->variable->type == error->type)
      return make(StmtKind::Block, loc, nullptr, {store(each->variable), breakOut(each->block, loc)});
  }
  const Decl* function = function_.decl;
  if (function == nullptr || function->error == nullptr || function_.inDefer)
    fail(loc, "nothing catches this `{}`; add a `catch`, or `throws` to the function", spell(error->type));
  Stmt* leave = make(StmtKind::Return, loc, make(ExprKind::Zero, function->signature.result, loc));
  return make(StmtKind::Block, loc, nullptr, {store(function->error), leave});
}

Stmt* Checker::catching(const syntax::CatchStmt& source) {
  Stmt* whole = make(StmtKind::Block, source.loc);
  Stmt* tried = make(StmtKind::Block, source.loc);
  Decl* variable = source.error != nullptr ? checkParameters({&source.error, 1}).at(0) : nullptr;
  if (variable != nullptr) {
    variable->parent = function_.decl;
    whole->body.push_back(declaration(variable, nullptr));
  }
  {
    const Handler handler{variable, tried, function_.handler};
    const Override innermost(function_.handler, &handler);
    tried->body = {make(StmtKind::Block, source.loc, nullptr, scoped(*source.body))};
    if (fallsThrough(tried->body)) tried->body.push_back(breakOut(whole, source.loc));
  }
  whole->body.push_back(tried);
  const Scope scope(*this, source.handler->loc, scope_->end);
  if (variable != nullptr) addLocal(variable);
  statement(*source.handler, whole->body);
  return whole;
}

}  // namespace ombre::sema
