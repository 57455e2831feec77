#include <algorithm>

#include "front/sema/checker.h"

namespace ombre::sema {
namespace {

using syntax::Operator;

/// The operation of each binary operator, in their order. The last two take their operands swapped.
constexpr ir::Op kBinaryOps[] = {ir::Op::Add, ir::Op::Sub, ir::Op::Mul, ir::Op::Div, ir::Op::Rem, ir::Op::Shl,
                                 ir::Op::Shr, ir::Op::And, ir::Op::Or,  ir::Op::Xor, ir::Op::And, ir::Op::Or,
                                 ir::Op::Eq,  ir::Op::Ne,  ir::Op::Lt,  ir::Op::Le,  ir::Op::Lt,  ir::Op::Le};

bool isComparison(Operator op) { return op >= Operator::Eq && op <= Operator::Ge; }
bool isEquality(Operator op) { return op == Operator::Eq || op == Operator::Ne; }
bool isBitwise(Operator op) { return op >= Operator::BitAnd && op <= Operator::BitXor; }
bool isShift(Operator op) { return op == Operator::Shl || op == Operator::Shr; }
bool isLogical(Operator op) { return op == Operator::And || op == Operator::Or; }

[[noreturn]] void failToOperate(Operator op, const Exprs& operands, SourceLoc loc) {
  if (operands.size() == 1) fail(loc, "`{}` does not apply to `{}`", spelling(op), spell(operands[0]->type));
  fail(loc, "`{}` does not apply to `{}` and `{}`; convert one, or declare `{}` for them", spelling(op),
       spell(operands[0]->type), spell(operands[1]->type), functionName(op));
}

}  // namespace

Expr* Checker::operation(ir::Op op, Type type, SourceLoc loc, Exprs operands) {
  Expr* expr = make(ExprKind::Operation, type, loc, std::move(operands));
  expr->op = op;
  return expr;
}

Expr* Checker::overloadedOperator(std::string_view name, const Exprs& operands, SourceLoc loc, bool postfix) {
  // The language's own operators yield only to a declaration for exactly these types.
  const bool isBuiltIn = std::ranges::all_of(operands, [&](const Expr* each) {
    return isNumeric(each->type) || each->type->is(TypeKind::Enum) || each->type->is(TypeKind::Pointer);
  });
  if (isBuiltIn && (!model_.userDeclares(name) || context_->module == nullptr || context_->isBuiltIn())) return nullptr;
  Meaning callee{.loc = loc, .name = name, .candidates = findOutward(name, context_, operands)};
  for (const Expr* operand : operands) {
    for (Candidate& each : members(operand->type, name))
      if (std::ranges::count(callee.candidates, each.ref, &Candidate::ref) == 0)
        callee.candidates.push_back(std::move(each));
  }
  std::erase_if(callee.candidates, [&](const Candidate& each) {
    const Decl& decl = *each.ref.decl;
    return (isBuiltIn && decl.isBuiltIn()) || decl.has(postfix ? Modifier::Prefix : Modifier::Postfix);
  });
  const std::optional<Match> found = bestMatch(callee, operands);
  if (!found) return nullptr;
  const bool isExact =
      found->cost == cost::kExact && !found->ref.decl->signature.parameters[0].type->is(TypeKind::Parameter);
  const bool areNumbers = std::ranges::all_of(operands, [&](const Expr* each) { return isNumeric(each->type); });
  return isExact || !areNumbers ? apply(*found, callee) : nullptr;
}

Expr* Checker::unary(Operator op, Expr* operand, SourceLoc loc) {
  if (op == Operator::AddressOf) return addressOf(operand, loc);
  if (op == Operator::Deref && (operand->type->is(TypeKind::Pointer) || bufferContents(operand->type) != nullptr))
    return dereference(operand, loc);
  const bool postfix = op == Operator::PostIncrement || op == Operator::PostDecrement;
  if (Expr* overloaded = overloadedOperator(functionName(op), {operand}, loc, postfix)) return overloaded;
  if (op >= Operator::PreIncrement) return increment(op, operand, loc);

  const Type type = operand->type;
  if (op == Operator::Not && costOf(operand, types_.withScalar(type, boolType())) < cost::kImpossible) {
    operand = coerce(operand, types_.withScalar(type, boolType()));
    return operation(ir::Op::Not, operand->type, loc, {operand});
  }
  if (op == Operator::BitNot && type->is(TypeKind::Enum)) return operation(ir::Op::Not, type, loc, {operand});
  if (type->is(TypeKind::Enum)) operand = convert(operand, type->decl->type);
  if (!isNumeric(operand->type) || op == Operator::Deref || (op == Operator::BitNot && isFloat(scalarOf(type))))
    failToOperate(op, {operand}, loc);
  if (scalarOf(type)->is(ir::kBool)) operand = convert(operand, types_.withScalar(type, intType()));
  if (op == Operator::Plus) return operand;
  Expr* result = operation(op == Operator::Neg ? ir::Op::Neg : ir::Op::Not, operand->type, loc, {operand});
  if (!operand->literal) return result;
  result = constantOf(termOf(result), result->type, loc);
  result->literal = true;
  return result;
}

Expr* Checker::increment(Operator op, Expr* place, SourceLoc loc) {
  if (!isNumeric(place->type) && !place->type->is(TypeKind::Pointer)) failToOperate(op, {place}, loc);
  const bool adds = op == Operator::PreIncrement || op == Operator::PostIncrement;
  Expr* one = constantOf(types_.integer(1), intType(), loc);
  if (isNumeric(place->type)) one = convert(one, place->type);
  return bindOnce(ExprKind::Alias, place, [&](Expr* target) {
    const auto step = [&](Expr* from) {
      return assign(target, binary(adds ? Operator::Add : Operator::Sub, from, one, loc), loc);
    };
    if (op == Operator::PreIncrement || op == Operator::PreDecrement) return step(target);
    return bindOnce(ExprKind::Let, target, [&](Expr* old) {
      return make(ExprKind::Sequence, old->type, loc, {step(old), old});
    });
  });
}

Expr* Checker::numericBinary(Operator op, Expr* left, Expr* right, SourceLoc loc) {
  const Type joined = join(left->type, right->type);
  if (joined == nullptr) failToOperate(op, {left, right}, loc);
  const auto promoted = [&](Type scalar) { return scalar->is(ir::kBool) ? intType() : scalar; };
  Type scalar = isShift(op) ? scalarOf(left->type) : scalarOf(joined);
  if (isLogical(op)) {
    scalar = boolType();
  } else if (!isBitwise(op) && !isEquality(op)) {
    scalar = promoted(scalar);
  }
  if ((isBitwise(op) || isShift(op)) && (isFloat(scalar) || isFloat(scalarOf(right->type))))
    failToOperate(op, {left, right}, loc);

  const Type type = types_.withScalar(joined, scalar);
  left = convert(left, type);
  right = convert(right, isShift(op) ? types_.withScalar(joined, promoted(scalarOf(right->type))) : type);
  if (isLogical(op) && !isShaped(type)) {
    Expr* settled = constantOf(types_.integer(op == Operator::Or ? 1 : 0), type, loc);
    return make(ExprKind::Conditional, type, loc,
                op == Operator::Or ? Exprs{left, settled, right} : Exprs{left, right, settled});
  }
  Expr* result = operation(kBinaryOps[static_cast<size_t>(op)],
                           isComparison(op) ? types_.withScalar(type, boolType()) : type, loc, {left, right});
  result->swapped = op == Operator::Gt || op == Operator::Ge;
  return result;
}

Expr* Checker::otherBinary(Operator op, Expr* left, Expr* right, SourceLoc loc) {
  const Type a = left->type;
  const Type b = right->type;
  if (isLogical(op) && costOf(left, boolType()) < cost::kImpossible && costOf(right, boolType()) < cost::kImpossible)
    return numericBinary(op, coerce(left, boolType()), coerce(right, boolType()), loc);
  if (a->is(TypeKind::Enum) || b->is(TypeKind::Enum)) {
    const auto number = [&](Expr* each) {
      return each->type->is(TypeKind::Enum) ? convert(each, model_.resolve(each->type->decl)->type) : each;
    };
    if ((a != b && a->kind == b->kind) || !isNumeric(number(left)->type) || !isNumeric(number(right)->type))
      return nullptr;
    Expr* result = numericBinary(op, number(left), number(right), loc);
    return isBitwise(op) && a == b ? convert(result, a) : result;
  }
  if (isEquality(op) && (a->is(TypeKind::None) || b->is(TypeKind::None))) {
    Expr* optional = a->is(TypeKind::None) ? right : left;
    if (optionalValue(optional->type) == nullptr) return nullptr;
    return op == Operator::Ne ? field(optional, "hasValue") : unary(Operator::Not, field(optional, "hasValue"), loc);
  }
  if (!a->is(TypeKind::Pointer) && !b->is(TypeKind::Pointer)) return nullptr;
  if (isComparison(op)) {
    const Type pointer = join(a, b);
    if (pointer == nullptr || !pointer->is(TypeKind::Pointer)) return nullptr;
    const Type address = types_.scalar(ir::kU64);
    return numericBinary(op, convert(coerce(left, pointer), address), convert(coerce(right, pointer), address), loc);
  }
  if (op == Operator::Add && isInteger(a)) return make(ExprKind::Offset, b, loc, {right, left});
  if (!isInteger(b) || (op != Operator::Add && op != Operator::Sub)) return nullptr;
  if (op == Operator::Sub)
    right = unary(Operator::Neg, convert(right, types_.scalar(b->is(ir::kI32) ? ir::kI32 : ir::kI64)), loc);
  return make(ExprKind::Offset, a, loc, {left, right});
}

Expr* Checker::binary(Operator op, Expr* left, Expr* right, SourceLoc loc) {
  if (op == Operator::Comma) return make(ExprKind::Sequence, right->type, loc, {left, right});
  for (Expr** each : {&left, &right})
    if (bufferContents((*each)->type) != nullptr) *each = dereference(*each, loc);
  if (Expr* overloaded = overloadedOperator(functionName(op), {left, right}, loc)) return overloaded;
  const bool spreads = (isShaped(left->type) || isShaped(right->type)) && scalarOf(left->type) == scalarOf(right->type);
  if (spreads || (isNumeric(left->type) && isNumeric(right->type))) return numericBinary(op, left, right, loc);
  Expr* result = otherBinary(op, left, right, loc);
  if (result == nullptr) failToOperate(op, {left, right}, loc);
  return result;
}

Expr* Checker::assignment(const syntax::AssignExpr& source) {
  const std::array sources{source.target, source.value};
  const Exprs sides = values(sources);
  const SourceLoc loc = source.loc;
  if (sides.size() != sources.size()) fail(loc, "a pack cannot be assigned; use `expand`");
  if (source.op == Operator::None) return assign(sides[0], sides[1], loc);
  if (Expr* overloaded = overloadedOperator(functionName(source.op, true), sides, loc)) return overloaded;

  // The target is found once, and read only after the value is known.
  return bindOnce(ExprKind::Alias, sides[0], [&](Expr* target) {
    return bindOnce(ExprKind::Let, sides[1],
                    [&](Expr* value) { return assign(target, binary(source.op, target, value, loc), loc); });
  });
}

}  // namespace ombre::sema
