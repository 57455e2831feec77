#include <algorithm>

#include "front/sema/checker.h"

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

}  // namespace

Expr* Checker::constantOf(Type term, Type type, SourceLoc loc) {
  Expr* expr = make(ExprKind::Constant, type, loc);
  expr->term = term;
  return expr;
}

Expr* Checker::literal(const syntax::Expr& source) {
  ir::Scalar number;
  if (const auto* whole = source.as<syntax::IntegerExpr>()) {
    number = ir::Scalar::ofInteger(typeOfLiteral(whole->type), whole->value);
  } else if (const auto* real = source.as<syntax::FloatExpr>()) {
    number = ir::Scalar::ofFloat(typeOfLiteral(real->type), real->value);
  } else {
    number = {ir::kBool, source.to<syntax::BoolExpr>().value ? 1U : 0U};
  }
  Expr* expr = constantOf(types_.constant(number), types_.scalar(number.type), source.loc);
  expr->literal = true;
  return expr;
}

ir::TypeId Checker::scalarUnder(Type type) {
  if (type->is(TypeKind::Enum)) type = model_.resolve(type->decl)->type;
  return type->is(TypeKind::Scalar) ? type->scalar : ir::TypeId();
}

Type Checker::termOfConversion(Type term, ir::TypeId from, ir::TypeId to) {
  // A term holds any integer as signed, so the largest would become negative floats.
  if (from == ir::kU64 && ir::isFloat(to) && (term->generic || term->integer() < 0)) return nullptr;
  if (term->generic && from && ir::isInteger(from)) {
    // So that `N` is one type argument, whichever integer it is passed as.
    if (ir::isInteger(to) && ir::bitWidth(to) >= 32 && ir::bitWidth(to) <= std::max(ir::bitWidth(from), 32U))
      return term;
    // The term may itself have come that way, so the conversion that it skipped is done first.
    term = types_.operation(ir::Op::Convert, from, {term});
  }
  return types_.operation(ir::Op::Convert, to, {term});
}

Type Checker::termOfOperation(const Expr* expr, ir::Op op, ir::TypeId scalar) {
  if (!scalar || !scalarUnder(expr->type)) return nullptr;
  Types operands;
  for (const Expr* each : expr->operands)
    if (operands.emplace_back(termOf(each)) == nullptr) return nullptr;
  if (expr->swapped) std::swap(operands[0], operands[1]);
  if (op == ir::Op::Convert) return termOfConversion(operands[0], scalarUnder(expr->operand()->type), scalar);
  return types_.operation(op, scalar, std::move(operands));
}

Type Checker::termOfCall(const Expr* call) {
  Decl* function = call->ref.decl;
  const ir::TypeId scalar = scalarUnder(call->type);
  if (!scalar || !call->modes.empty()) return nullptr;
  if (function->parent->is(DeclKind::Global)) return member({function->parent, call->ref.args});
  if (function->intrinsic == "count") return isUnsized(call->operand()->type) ? nullptr : call->ref.args[1];
  const std::optional<ir::Op> op = ir::opNamed(function->intrinsic);
  if (!op || !ir::isArithmetic(*op)) return nullptr;
  if (op != ir::Op::Bitcast)
    return call->operands.back()->type == call->type ? termOfOperation(call, *op, scalar) : nullptr;
  const Type term = termOf(call->operand());
  if (term == nullptr || !term->is(TypeKind::Constant)) return nullptr;
  return types_.constant(ir::Scalar::decode(scalar, valueOf(term, scalarUnder(call->operand()->type)).encode()));
}

Type Checker::termOfPart(const Expr* part) {
  const Expr* whole = part->operand();
  const TypeSpan args = whole->is(ExprKind::Initial) ? whole->ref.args : TypeSpan();
  if (whole->is(ExprKind::Initial) || isConstantLocal(*whole)) whole = whole->ref.decl->value;
  if (whole == nullptr || !whole->is(ExprKind::Construct) || !scalarUnder(part->type)) return nullptr;
  if (isShaped(whole->type) && std::ranges::any_of(whole->operands, isShaped, &Expr::type)) return nullptr;
  const Type position = part->is(ExprKind::Index) ? termOf(part->operands[1]) : types_.integer(part->index);
  if (position == nullptr || !position->is(TypeKind::Constant) || position->bits >= whole->operands.size())
    return nullptr;
  const Type term = termOf(whole->operands[position->bits]);
  return term != nullptr ? substitute(term, args) : nullptr;
}

Type Checker::termOf(const Expr* expr) {
  switch (expr->kind) {
    case ExprKind::Constant: return expr->term;
    case ExprKind::Zero: return scalarUnder(expr->type) ? types_.constant({scalarUnder(expr->type), 0}) : nullptr;
    case ExprKind::Local: return expr->ref.decl->constant;
    case ExprKind::Operation: return termOfOperation(expr, expr->op, scalarUnder(expr->operand()->type));
    case ExprKind::Conditional: return termOfOperation(expr, ir::Op::Select, scalarUnder(expr->type));
    case ExprKind::Convert: return termOfOperation(expr, ir::Op::Convert, scalarUnder(expr->type));
    case ExprKind::Call: return termOfCall(expr);
    case ExprKind::Field:
    case ExprKind::Index: return termOfPart(expr);
    case ExprKind::Each:
    case ExprKind::Expand: {
      const Type inner = termOf(expr->operand());
      if (inner == nullptr) return nullptr;
      return expr->is(ExprKind::Each) ? types_.each(inner)
                                      : types_.expand(inner, TypeSpan(expr->term->args).subspan(1));
    }
    default: return nullptr;
  }
}

Type Checker::requireTerm(const Expr* expr) {
  const Type term = termOf(expr);
  if (expr->is(ExprKind::Global) && expr->ref.decl->isSpecializationConstant())
    fail(expr->loc, "a specialisation constant is not supported as a size or generic argument; use `static const`");
  if (term == nullptr && expr->is(ExprKind::Initial)) requireValue(*expr->ref.decl, expr->loc);
  if (term == nullptr)
    fail(expr->loc, "this must be known at compile time; use literals, `static const` and generic values");
  if (term->is(TypeKind::Operation) && !term->generic)
    fail(expr->loc, "this constant has no value, as when it divides by zero");
  return term;
}

Type Checker::constant(const syntax::Expr& source) { return requireTerm(value(source)); }

int64_t Checker::integer(const syntax::Expr& source, TypeSpan args) {
  const Type term = substitute(constant(source), args);
  if (!term->is(TypeKind::Constant) || term->scalar != ir::kI64) fail(source.loc, "a constant integer is needed here");
  return term->integer();
}

Expr* Checker::measure(const syntax::KeywordExpr& source) {
  const Meaning operand = meaning(*source.operand);
  Type type = operand.value != nullptr ? operand.value->type : asType(operand);
  Query which = source.keyword == syntax::Keyword::SizeOf ? Query::SizeOf : Query::AlignOf;
  if (source.keyword == syntax::Keyword::CountOf) {
    which = Query::CountOf;
    if (type->is(TypeKind::Array) || type->is(TypeKind::Vector))
      return constantOf(type->args[1], intType(), source.loc);
    if (type->is(TypeKind::Tuple)) type = type->element();
    if (type->is(TypeKind::Expand)) type = type->args[1];
    if (!isPack(type)) fail(source.loc, "`countof` needs a pack, a tuple or an array, not `{}`", spell(type));
  } else if (source.layout != nullptr) {
    const Type packing = this->type(*source.layout);
    if (!model_.isCore(packing, "ScalarDataLayout") && !model_.isCore(packing, "DefaultDataLayout"))
      fail(source.layout->loc, "sizes in `{}` are not supported", spell(packing));
  }
  if (which != Query::CountOf && !type->generic) layout(type, source.loc);
  return constantOf(query(which, {type}), intType(), source.loc);
}

}  // namespace ombre::sema
