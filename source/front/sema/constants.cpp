#include "front/sema/constants.h"

#include <algorithm>

#include "front/sema/expressions.h"
#include "front/sema/names.h"
#include "front/sema/types.h"

namespace ombre::sema {
namespace {

constexpr ir::TypeId kLiteralTypes[] = {ir::kI32, ir::kU32, ir::kI64, ir::kU64, ir::kF16, ir::kF32, ir::kF64};

ir::TypeId typeOfLiteral(syntax::LiteralType type) { return kLiteralTypes[static_cast<size_t>(type)]; }

/// A `const` parameter is not one: its value is only its default.
bool isConstantLocal(const Expr& expr) {
  const Decl* local = expr.ref.decl;
  return expr.is(ExprKind::Local) && local->isConst && local->syntax != nullptr &&
         std::ranges::count(local->parent->parameters, local) == 0;
}

/// The IR's type of a scalar or an enum; none for any other.
ir::TypeId scalarUnder(Context& context, Type type) {
  if (type->is(TypeKind::Enum)) type = context.model().resolve(type->decl)->type;
  return type->is(TypeKind::Scalar) ? type->scalar : ir::TypeId();
}

Type termOfConversion(Context& context, Type term, ir::TypeId from, ir::TypeId to) {
  // A term holds any integer as signed, so the largest would become negative floats.
  if (from == ir::kU64 && ir::isFloat(to) && (term->generic || term->integer() < 0)) return nullptr;
  if (term->generic && from && ir::isInteger(from)) {
    // So that `N` is one type argument, whichever integer it is passed as.
    if (ir::isInteger(to) && ir::bitWidth(to) >= 32 && ir::bitWidth(to) <= std::max(ir::bitWidth(from), 32U))
      return term;
    // The term may itself have come that way, so the conversion that it skipped is done first.
    term = context.types().operation(ir::Op::Convert, from, {term});
  }
  return context.types().operation(ir::Op::Convert, to, {term});
}

Type termOfOperation(Context& context, const Expr* expr, ir::Op op, ir::TypeId scalar) {
  if (!scalar || !scalarUnder(context, expr->type)) return nullptr;
  Types operands;
  for (const Expr* each : expr->operands)
    if (operands.emplace_back(termOf(context, each)) == nullptr) return nullptr;
  if (expr->swapped) std::swap(operands[0], operands[1]);
  if (op == ir::Op::Convert)
    return termOfConversion(context, operands[0], scalarUnder(context, expr->operand()->type), scalar);
  return context.types().operation(op, scalar, std::move(operands));
}

Type termOfCall(Context& context, const Expr* call) {
  Decl* function = call->ref.decl;
  const ir::TypeId scalar = scalarUnder(context, call->type);
  if (!scalar || !call->modes.empty()) return nullptr;
  if (function->parent->is(DeclKind::Global)) return context.member({function->parent, call->ref.args});
  if (function->intrinsic == "count") return isUnsized(call->operand()->type) ? nullptr : call->ref.args[1];
  const std::optional<ir::Op> op = ir::opNamed(function->intrinsic);
  if (!op || !ir::isArithmetic(*op)) return nullptr;
  if (op != ir::Op::Bitcast)
    return call->operands.back()->type == call->type ? termOfOperation(context, call, *op, scalar) : nullptr;
  const Type term = termOf(context, call->operand());
  if (term == nullptr || !term->is(TypeKind::Constant)) return nullptr;
  return context.types().constant(
      ir::Scalar::decode(scalar, valueOf(term, scalarUnder(context, call->operand()->type)).encode()));
}

Type termOfPart(Context& context, const Expr* part) {
  const Expr* whole = part->operand();
  const TypeSpan args = whole->is(ExprKind::Initial) ? whole->ref.args : TypeSpan();
  if (whole->is(ExprKind::Initial) || isConstantLocal(*whole)) whole = whole->ref.decl->value;
  if (whole == nullptr || !whole->is(ExprKind::Construct) || !scalarUnder(context, part->type)) return nullptr;
  if (isShaped(whole->type) && std::ranges::any_of(whole->operands, isShaped, &Expr::type)) return nullptr;
  const Type position =
      part->is(ExprKind::Index) ? termOf(context, part->operands[1]) : context.types().integer(part->index);
  if (position == nullptr || !position->is(TypeKind::Constant) || position->bits >= whole->operands.size())
    return nullptr;
  const Type term = termOf(context, whole->operands[position->bits]);
  return term != nullptr ? context.substitute(term, args) : nullptr;
}

Type termOfVariable(Context& context, const Expr* use) {
  Decl* variable = use->ref.decl;
  if (use->is(ExprKind::Local) && variable->constant != nullptr) return variable->constant;
  if (!context.admitsSpecialisation || !use->type->is(TypeKind::Scalar) || !context.isInteger(use->type))
    return nullptr;
  if (variable->isSpecializationConstant()) return unknownConstant(context, variable);
  const bool isFixed = isConstantLocal(*use) || (use->is(ExprKind::Initial) && variable->is(DeclKind::Global));
  const Type term = isFixed && variable->value != nullptr ? termOf(context, variable->value) : nullptr;
  return term != nullptr ? context.substitute(term, use->ref.args) : nullptr;
}

}  // namespace

Type unknownConstant(Context& context, Decl* global) {
  global->index = UINT32_MAX;
  return context.types().parameter(global);
}

Expr* constantOf(Context& context, Type term, Type type, SourceLoc loc) {
  Expr* expr = context.make(ExprKind::Constant, type, loc);
  expr->term = term;
  return expr;
}

Expr* checkLiteral(Context& context, const syntax::Expr& source) {
  ir::Scalar number;
  if (const auto* whole = source.as<syntax::IntegerExpr>()) {
    number = ir::Scalar::ofInteger(typeOfLiteral(whole->type), whole->value);
  } else if (const auto* real = source.as<syntax::FloatExpr>()) {
    number = ir::Scalar::ofFloat(typeOfLiteral(real->type), real->value);
  } else {
    number = {ir::kBool, source.to<syntax::BoolExpr>().value ? 1U : 0U};
  }
  Expr* expr = constantOf(context, context.types().constant(number), context.types().scalar(number.type), source.loc);
  expr->literal = true;
  return expr;
}

Type termOf(Context& context, const Expr* expr) {
  switch (expr->kind) {
    case ExprKind::Constant: return expr->term;
    case ExprKind::Zero:
      return scalarUnder(context, expr->type) ? context.types().constant({scalarUnder(context, expr->type), 0})
                                              : nullptr;
    case ExprKind::Local:
    case ExprKind::Initial:
    case ExprKind::Global: return termOfVariable(context, expr);
    case ExprKind::Operation:
      return termOfOperation(context, expr, expr->op, scalarUnder(context, expr->operand()->type));
    case ExprKind::Conditional: return termOfOperation(context, expr, ir::Op::Select, scalarUnder(context, expr->type));
    case ExprKind::Convert: return termOfOperation(context, expr, ir::Op::Convert, scalarUnder(context, expr->type));
    case ExprKind::Call: return termOfCall(context, expr);
    case ExprKind::Field:
    case ExprKind::Index: return termOfPart(context, expr);
    case ExprKind::Each:
    case ExprKind::Expand: {
      const Type inner = termOf(context, expr->operand());
      if (inner == nullptr) return nullptr;
      return expr->is(ExprKind::Each) ? context.types().each(inner)
                                      : context.types().expand(inner, TypeSpan(expr->term->args).subspan(1));
    }
    default: return nullptr;
  }
}

Type requireTerm(Context& context, const Expr* expr) {
  const Type term = termOf(context, expr);
  if (term == nullptr && expr->is(ExprKind::Global) && expr->ref.decl->isSpecializationConstant())
    fail(expr->loc, "this must be known before a specialisation constant is; use `static const`");
  if (term == nullptr && expr->is(ExprKind::Initial)) requireValue(*expr->ref.decl, expr->loc);
  if (term == nullptr)
    fail(expr->loc, "this must be known at compile time; use literals, `static const` and generic values");
  if (term->is(TypeKind::Operation) && !term->generic)
    fail(expr->loc, "this constant has no value, as when it divides by zero");
  return term;
}

Type checkConstant(Context& context, const syntax::Expr& source) {
  return requireTerm(context, checkValue(context, source));
}

int64_t checkInteger(Context& context, const syntax::Expr& source, TypeSpan args) {
  const Type term = context.substitute(checkConstant(context, source), args);
  requireLinked(term, source.loc);
  if (!term->is(TypeKind::Constant) || term->scalar != ir::kI64) fail(source.loc, "a constant integer is needed here");
  return term->integer();
}

int64_t integerWithin(SemanticModel& model, Decl* decl, const syntax::Expr& source, TypeSpan args) {
  Context context(model, decl);
  return checkInteger(context, source, args);
}

Expr* checkMeasure(Context& context, const syntax::KeywordExpr& source) {
  const Meaning operand = meaningOf(context, *source.operand);
  Type type = operand.value != nullptr ? operand.value->type : asType(context, operand);
  Query which = source.keyword == syntax::Keyword::SizeOf ? Query::SizeOf : Query::AlignOf;
  if (source.keyword == syntax::Keyword::CountOf) {
    which = Query::CountOf;
    if (type->is(TypeKind::Array) || type->is(TypeKind::Vector))
      return constantOf(context, type->args[1], context.intType(), source.loc);
    if (type->is(TypeKind::Tuple)) type = type->element();
    if (type->is(TypeKind::Expand)) type = type->args[1];
    if (!isPack(type)) fail(source.loc, "`countof` needs a pack, a tuple or an array, not `{}`", spell(type));
  }
  Types arguments{type};
  if (source.layout != nullptr) arguments.push_back(checkType(context, *source.layout));
  if (which != Query::CountOf && std::ranges::none_of(arguments, &TypeNode::generic))
    context.footprint(arguments, source.loc);
  return constantOf(context, context.query(which, arguments), context.intType(), source.loc);
}

}  // namespace ombre::sema
