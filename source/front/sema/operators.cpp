#include "front/sema/operators.h"

#include <algorithm>

#include "front/sema/calls.h"
#include "front/sema/constants.h"
#include "front/sema/conversions.h"
#include "front/sema/expressions.h"
#include "front/sema/names.h"
#include "front/sema/overloads.h"
#include "front/sema/places.h"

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

Expr* overloadedOperator(Context& context, std::string_view name, const Exprs& operands, SourceLoc loc,
                         bool postfix = false) {
  // The language's own operators yield only to a declaration for exactly these types.
  const bool isBuiltIn = std::ranges::all_of(operands, [&](const Expr* each) {
    return context.isNumeric(each->type) || each->type->is(TypeKind::Enum) || each->type->is(TypeKind::Pointer);
  });
  if (isBuiltIn &&
      (!context.model().userDeclares(name) || context.decl()->module == nullptr || context.decl()->isBuiltIn()))
    return nullptr;
  Meaning callee{.loc = loc, .name = name, .candidates = findOutward(context, name, context.decl(), operands)};
  for (const Expr* operand : operands) {
    for (Candidate& each : context.members(operand->type, name))
      if (std::ranges::count(callee.candidates, each.ref, &Candidate::ref) == 0)
        callee.candidates.push_back(std::move(each));
  }
  std::erase_if(callee.candidates, [&](const Candidate& each) {
    const Decl& decl = *each.ref.decl;
    return (isBuiltIn && decl.isBuiltIn() && decl.module->isLikeCore()) ||
           decl.has(postfix ? Modifier::Prefix : Modifier::Postfix);
  });
  const std::optional<Match> found = bestMatch(context, callee, operands);
  if (!found) return nullptr;
  const bool isExact =
      found->cost == cost::kExact && !found->ref.decl->signature.parameters[0].type->is(TypeKind::Parameter);
  const bool areNumbers =
      std::ranges::all_of(operands, [&](const Expr* each) { return context.isNumeric(each->type); });
  return isExact || !areNumbers ? applyMatch(context, *found, callee) : nullptr;
}

Expr* increment(Context& context, Operator op, Expr* place, SourceLoc loc) {
  if (!context.isNumeric(place->type) && !place->type->is(TypeKind::Pointer)) failToOperate(op, {place}, loc);
  const bool adds = op == Operator::PreIncrement || op == Operator::PostIncrement;
  Expr* one = constantOf(context, context.types().integer(1), context.intType(), loc);
  if (context.isNumeric(place->type)) one = convert(context, one, place->type);
  return bindOnce(context, ExprKind::Alias, place, [&](Expr* target) {
    const auto step = [&](Expr* from) {
      return assign(context, target, applyBinary(context, adds ? Operator::Add : Operator::Sub, from, one, loc), loc);
    };
    if (op == Operator::PreIncrement || op == Operator::PreDecrement) return step(target);
    return bindOnce(context, ExprKind::Let, target, [&](Expr* old) {
      return context.make(ExprKind::Sequence, old->type, loc, {step(old), old});
    });
  });
}

Expr* numericBinary(Context& context, Operator op, Expr* left, Expr* right, SourceLoc loc) {
  const Type joined = context.join(left->type, right->type);
  if (joined == nullptr) failToOperate(op, {left, right}, loc);
  const auto promoted = [&](Type scalar) { return scalar->is(ir::kBool) ? context.intType() : scalar; };
  Type scalar = isShift(op) ? scalarOf(left->type) : scalarOf(joined);
  if (isLogical(op)) {
    scalar = context.boolType();
  } else if (!isBitwise(op) && !isEquality(op)) {
    scalar = promoted(scalar);
  }
  if ((isBitwise(op) || isShift(op)) && (context.isFloat(scalar) || context.isFloat(scalarOf(right->type))))
    failToOperate(op, {left, right}, loc);

  const Type type = context.types().withScalar(joined, scalar);
  left = convert(context, left, type);
  right =
      convert(context, right, isShift(op) ? context.types().withScalar(joined, promoted(scalarOf(right->type))) : type);
  if (isLogical(op) && !isShaped(type)) {
    Expr* settled = constantOf(context, context.types().integer(op == Operator::Or ? 1 : 0), type, loc);
    return makeConditional(context, type, loc,
                           op == Operator::Or ? Exprs{left, settled, right} : Exprs{left, right, settled});
  }
  Expr* result =
      makeOperation(context, kBinaryOps[static_cast<size_t>(op)],
                    isComparison(op) ? context.types().withScalar(type, context.boolType()) : type, loc, {left, right});
  result->swapped = op == Operator::Gt || op == Operator::Ge;
  return result;
}

Expr* otherBinary(Context& context, Operator op, Expr* left, Expr* right, SourceLoc loc) {
  const Type a = left->type;
  const Type b = right->type;
  if (isLogical(op) && costOf(context, left, context.boolType()) < cost::kImpossible &&
      costOf(context, right, context.boolType()) < cost::kImpossible)
    return numericBinary(context, op, coerce(context, left, context.boolType()),
                         coerce(context, right, context.boolType()), loc);
  if (a->is(TypeKind::Enum) || b->is(TypeKind::Enum)) {
    const auto number = [&](Expr* each) {
      return each->type->is(TypeKind::Enum) ? convert(context, each, context.model().resolve(each->type->decl)->type)
                                            : each;
    };
    if ((a != b && a->kind == b->kind) || !context.isNumeric(number(left)->type) ||
        !context.isNumeric(number(right)->type))
      return nullptr;
    Expr* result = numericBinary(context, op, number(left), number(right), loc);
    return isBitwise(op) && a == b ? convert(context, result, a) : result;
  }
  if (isEquality(op) && (a->is(TypeKind::None) || b->is(TypeKind::None))) {
    Expr* optional = a->is(TypeKind::None) ? right : left;
    if (context.optionalValue(optional->type) == nullptr) return nullptr;
    return op == Operator::Ne ? fieldOf(context, optional, "hasValue")
                              : applyUnary(context, Operator::Not, fieldOf(context, optional, "hasValue"), loc);
  }
  if (!a->is(TypeKind::Pointer) && !b->is(TypeKind::Pointer)) return nullptr;
  if (isComparison(op)) {
    const Type pointer = context.join(a, b);
    if (pointer == nullptr || !pointer->is(TypeKind::Pointer)) return nullptr;
    const Type address = context.types().scalar(ir::kU64);
    return numericBinary(context, op, convert(context, coerce(context, left, pointer), address),
                         convert(context, coerce(context, right, pointer), address), loc);
  }
  if (op == Operator::Add && context.isInteger(a)) return context.make(ExprKind::Offset, b, loc, {right, left});
  if (!context.isInteger(b) || (op != Operator::Add && op != Operator::Sub)) return nullptr;
  if (op == Operator::Sub)
    right = applyUnary(context, Operator::Neg,
                       convert(context, right, context.types().scalar(b->is(ir::kI32) ? ir::kI32 : ir::kI64)), loc);
  return context.make(ExprKind::Offset, a, loc, {left, right});
}

/// Unlike in C, `target op= operand` works in the target's type: `i *= 1.5` multiplies by 1.
Expr* asOperandOf(Context& context, Operator op, Type target, Expr* operand) {
  const Type type = operand->type;
  if (isShift(op) || !context.isNumeric(target) || !context.isNumeric(type)) return operand;
  if (isBitwise(op) && context.isFloat(scalarOf(type))) return operand;
  if (context.isFloat(scalarOf(type)) && context.isInteger(scalarOf(target))) {
    context.model().report({operand->loc,
                            fmt::format("this is cut to `{}` before `{}=` is applied; cast it, or write `a = a {} b`",
                                        spell(scalarOf(target)), spelling(op), spelling(op)),
                            "truncated-operand"});
  }
  return convert(context, operand, context.types().withScalar(type, scalarOf(target)));
}

}  // namespace

Expr* makeOperation(Context& context, ir::Op op, Type type, SourceLoc loc, Exprs operands) {
  Expr* expr = context.make(ExprKind::Operation, type, loc, std::move(operands));
  expr->op = op;
  return expr;
}

Expr* applyUnary(Context& context, Operator op, Expr* operand, SourceLoc loc) {
  if (op == Operator::Deref &&
      (operand->type->is(TypeKind::Pointer) || context.bufferContents(operand->type) != nullptr ||
       context.model().isCore(operand->type, "DescriptorHandle")))
    return dereference(context, operand, loc);
  const bool postfix = op == Operator::PostIncrement || op == Operator::PostDecrement;
  if (Expr* overloaded = overloadedOperator(context, functionName(op), {operand}, loc, postfix)) return overloaded;
  if (op == Operator::AddressOf) return addressOf(context, operand, loc);
  if (op >= Operator::PreIncrement) return increment(context, op, operand, loc);

  const Type type = operand->type;
  if (op == Operator::Not &&
      costOf(context, operand, context.types().withScalar(type, context.boolType())) < cost::kImpossible) {
    operand = coerce(context, operand, context.types().withScalar(type, context.boolType()));
    Expr* opposite = makeOperation(context, ir::Op::Not, operand->type, loc, {operand});
    return context.isInteger(scalarOf(type)) ? convert(context, opposite, type) : opposite;
  }
  if (op == Operator::BitNot && (type->is(TypeKind::Enum) || scalarOf(type)->is(ir::kBool)))
    return makeOperation(context, ir::Op::Not, type, loc, {operand});
  if (type->is(TypeKind::Enum)) operand = convert(context, operand, type->decl->type);
  if (!context.isNumeric(operand->type) || op == Operator::Deref ||
      (op == Operator::BitNot && context.isFloat(scalarOf(type))))
    failToOperate(op, {operand}, loc);
  if (scalarOf(type)->is(ir::kBool))
    operand = convert(context, operand, context.types().withScalar(type, context.intType()));
  if (op == Operator::Plus) return operand;
  Expr* result = makeOperation(context, op == Operator::Neg ? ir::Op::Neg : ir::Op::Not, operand->type, loc, {operand});
  if (!operand->literal) return result;
  result = constantOf(context, termOf(context, result), result->type, loc);
  result->literal = true;
  return result;
}

Expr* applyBinary(Context& context, Operator op, Expr* left, Expr* right, SourceLoc loc) {
  if (op == Operator::Comma) {
    Expr* overloaded = context.model().userDeclares(functionName(op))
                           ? overloadedOperator(context, functionName(op), {left, right}, loc)
                           : nullptr;
    return overloaded != nullptr ? overloaded : context.make(ExprKind::Sequence, right->type, loc, {left, right});
  }
  for (Expr** each : {&left, &right})
    if (context.bufferContents((*each)->type) != nullptr) *each = dereference(context, *each, loc);
  if (Expr* overloaded = overloadedOperator(context, functionName(op), {left, right}, loc)) return overloaded;
  const bool spreads = (isShaped(left->type) || isShaped(right->type)) &&
                       scalarOf(left->type) == scalarOf(right->type) && !scalarOf(left->type)->is(TypeKind::Struct);
  if (spreads || (context.isNumeric(left->type) && context.isNumeric(right->type)))
    return numericBinary(context, op, left, right, loc);
  Expr* result = otherBinary(context, op, left, right, loc);
  if (result == nullptr) failToOperate(op, {left, right}, loc);
  return result;
}

Expr* checkAssignment(Context& context, const syntax::AssignExpr& source) {
  const std::array sources{source.target, source.value};
  const Exprs sides = checkValues(context, sources);
  const SourceLoc loc = source.loc;
  if (sides.size() != sources.size()) fail(loc, "a pack cannot be assigned; use `expand`");
  if (source.op == Operator::None) return assign(context, sides[0], sides[1], loc);
  if (Expr* overloaded = overloadedOperator(context, functionName(source.op, true), sides, loc)) return overloaded;

  // The target is found once. A variable is read after the operand is evaluated, and a property before.
  Expr* operand = asOperandOf(context, source.op, sides[0]->type, sides[1]);
  return bindOnce(context, ExprKind::Alias, sides[0], [&](Expr* target) {
    const auto update = [&](Expr* value) {
      return assign(context, target, applyBinary(context, source.op, target, value, loc), loc);
    };
    return isCopiedIn(sides[0]) ? update(operand) : bindOnce(context, ExprKind::Let, operand, update);
  });
}

}  // namespace ombre::sema
