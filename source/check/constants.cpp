#include <algorithm>

#include "check/checker.h"

namespace ombre::check {
namespace {

constexpr ir::TypeId kLiteralTypes[] = {ir::kI32, ir::kU32, ir::kI64, ir::kU64, ir::kF16, ir::kF32, ir::kF64};

ir::TypeId typeOfLiteral(syntax::LiteralType type) { return kLiteralTypes[static_cast<size_t>(type)]; }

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

Type Checker::termOf(const Expr* expr) {
  const auto scalarUnder = [&](Type type) {
    if (type->is(TypeKind::Enum)) type = program_.resolve(type->decl)->type;
    return type->is(TypeKind::Scalar) ? type->scalar : ir::TypeId();
  };
  const auto operate = [&](ir::Op op, ir::TypeId scalar) -> Type {
    Types operands;
    for (const Expr* each : expr->operands)
      if (operands.emplace_back(termOf(each)) == nullptr) return nullptr;
    if (expr->swapped) std::swap(operands[0], operands[1]);
    return scalar ? types_.operation(op, scalar, std::move(operands)) : nullptr;
  };
  switch (expr->kind) {
    case ExprKind::Constant: return expr->term;
    case ExprKind::Zero: return scalarUnder(expr->type) ? types_.constant({scalarUnder(expr->type), 0}) : nullptr;
    case ExprKind::Local: return expr->ref.decl->constant;
    case ExprKind::Operation:
      return operate(expr->op,
                     scalarUnder(expr->operands.back()->type) ? scalarUnder(expr->operand()->type) : ir::TypeId());
    case ExprKind::Conditional: return operate(ir::Op::Select, scalarUnder(expr->type));
    case ExprKind::Convert: {
      const ir::TypeId from = scalarUnder(expr->operand()->type);
      const ir::TypeId to = scalarUnder(expr->type);
      const Type term = from && to ? termOf(expr->operand()) : nullptr;
      if (term == nullptr) return nullptr;
      // So that `N` is one type argument, whichever integer it is passed as.
      const bool keepsValue = !ir::isFloat(from) && ir::isInteger(to) && ir::bitWidth(to) >= 32;
      return term->generic && keepsValue ? term : types_.operation(ir::Op::Convert, to, {term});
    }
    case ExprKind::Each: {
      const Type pack = termOf(expr->operand());
      return pack != nullptr ? types_.each(pack) : nullptr;
    }
    case ExprKind::Expand: {
      const Type pattern = termOf(expr->operand());
      return pattern != nullptr ? types_.expand(pattern, TypeSpan(expr->term->args).subspan(1)) : nullptr;
    }
    case ExprKind::Call: {
      Decl* function = expr->ref.decl;
      if (function->parent->is(DeclKind::Global))
        return scalarUnder(expr->type) ? member({function->parent, expr->ref.args}) : nullptr;
      if (function->intrinsic == "count") return expr->ref.args[1];
      const std::optional<ir::Op> op = ir::opNamed(function->intrinsic);
      if (op == ir::Op::Bitcast && scalarUnder(expr->type)) {
        const Type term = termOf(expr->operand());
        if (term == nullptr || !term->is(TypeKind::Constant)) return nullptr;
        return types_.constant(
            ir::Scalar::decode(expr->type->scalar, valueOf(term, scalarUnder(expr->operand()->type)).encode()));
      }
      return op && ir::isArithmetic(*op) && expr->modes.empty() && expr->operands.back()->type == expr->type
                 ? operate(*op, scalarUnder(expr->type))
                 : nullptr;
    }
    case ExprKind::Field:
    case ExprKind::Index: {
      const Expr* whole = expr->operand();
      const Type position = expr->is(ExprKind::Index) ? termOf(expr->operands[1]) : types_.integer(expr->index);
      const TypeSpan args = whole->is(ExprKind::Initial) ? whole->ref.args : TypeSpan();
      if (whole->is(ExprKind::Initial) ||
          (whole->is(ExprKind::Local) && whole->ref.decl->isConst && whole->ref.decl->syntax != nullptr &&
           std::ranges::count(whole->ref.decl->parent->parameters, whole->ref.decl) == 0))
        whole = whole->ref.decl->value;
      if (whole == nullptr || !whole->is(ExprKind::Construct) || position == nullptr ||
          !position->is(TypeKind::Constant))
        return nullptr;
      const bool isPlain = !isShaped(whole->type) || std::ranges::none_of(whole->operands, isShaped, &Expr::type);
      const Type term =
          isPlain && position->bits < whole->operands.size() ? termOf(whole->operands[position->bits]) : nullptr;
      return term != nullptr && scalarUnder(expr->type) ? substitute(term, args) : nullptr;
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
    if (!program_.isCore(packing, "ScalarDataLayout") && !program_.isCore(packing, "DefaultDataLayout"))
      fail(source.layout->loc, "sizes in `{}` are not supported", spell(packing));
  }
  if (which != Query::CountOf && !type->generic) layout(type, source.loc);
  return constantOf(query(which, {type}), intType(), source.loc);
}

}  // namespace ombre::check
