#include "front/sema/expressions.h"

#include <functional>

#include "front/sema/assembly.h"
#include "front/sema/calls.h"
#include "front/sema/constants.h"
#include "front/sema/construction.h"
#include "front/sema/conversions.h"
#include "front/sema/lambdas.h"
#include "front/sema/locals.h"
#include "front/sema/names.h"
#include "front/sema/operators.h"
#include "front/sema/packs.h"
#include "front/sema/places.h"
#include "front/sema/types.h"

namespace ombre::sema {
namespace {

Expr* asValue(Context& context, const Meaning& meaning) {
  if (meaning.value != nullptr) return meaning.value;
  if (meaning.isFunction()) return functionValue(context, meaning);
  if (meaning.space != nullptr) fail(meaning.loc, "`{}` is a namespace, and a value is needed here", meaning.name);
  fail(meaning.loc, "`{}` is a type, and a value is needed here",
       meaning.type != nullptr ? spell(meaning.type) : std::string(meaning.name));
}

Meaning checkInvocation(Context& context, const syntax::CallExpr& source) {
  const auto* name = source.callee->as<syntax::NameExpr>();
  if (name != nullptr && name->name == "value_and_bwd_diff" && source.arguments.size() == 1 &&
      !context.model().userDeclares(name->name))
    return derivativeOf(context, meaningOf(context, *source.arguments[0]), Mode::BackwardWithValue, source.loc);
  const std::optional<Meaning> part = packQuery(context, source);
  return part ? *part : Meaning{.value = checkCall(context, source)};
}

Meaning checkCast(Context& context, const syntax::CastExpr& source) {
  const Meaning target = meaningOf(context, *source.type);
  // The parser cannot tell `(f)(a, b)` from a cast.
  const auto* several = target.type == nullptr ? source.operand->as<syntax::TupleExpr>() : nullptr;
  const Exprs operand = checkValues(context, several != nullptr ? several->elements : std::span(&source.operand, 1));
  if (target.type == nullptr) return {.value = makeCall(context, target, operand)};
  const bool isList = operand.size() == 1 && operand[0]->is(ExprKind::Braces);
  return {.value = isList ? coerce(context, operand[0], target.type)
                          : construct(context, target.type, operand, source.loc, Construction::Cast)};
}

Meaning checkBinaryOrConjunction(Context& context, const syntax::BinaryExpr& source) {
  std::array<Meaning, 2> sides;
  const bool leftIsSound = context.model().attempt([&] { sides[0] = meaningOf(context, *source.left); });
  if (source.op == syntax::Operator::BitAnd && sides[0].type != nullptr && !isInterface(sides[0].type)) {
    fail(source.loc, "`&` joins interfaces, and `{}` is not one; in place of a reference, pass it as `inout`",
         spell(sides[0].type));
  }
  sides[1] = meaningOf(context, *source.right);
  if (!leftIsSound) throw AlreadyReported();
  if (source.op != syntax::Operator::BitAnd || sides[0].value != nullptr)
    return {.value =
                applyBinary(context, source.op, asValue(context, sides[0]), asValue(context, sides[1]), source.loc)};

  Types interfaces;
  for (const Meaning& side : sides) {
    const Type each = asType(context, side);
    if (!isInterface(each)) fail(side.loc, "`&` joins interfaces, and `{}` is not one", spell(each));
    const TypeSpan parts = each->is(TypeKind::Conjunction) ? TypeSpan(each->args) : TypeSpan(&each, 1);
    interfaces.insert(interfaces.end(), parts.begin(), parts.end());
  }
  return {.type = context.types().make(TypeKind::Conjunction, std::move(interfaces))};
}

Meaning checkKeyword(Context& context, const syntax::KeywordExpr& source) {
  switch (source.keyword) {
    case syntax::Keyword::FwdDiff:
      return derivativeOf(context, meaningOf(context, *source.operand), Mode::Forward, source.loc);
    case syntax::Keyword::BwdDiff:
      return derivativeOf(context, meaningOf(context, *source.operand), Mode::Backward, source.loc);
    case syntax::Keyword::NoDiff: {
      Meaning operand = meaningOf(context, *source.operand);
      if (operand.value != nullptr && !operand.value->is(ExprKind::Braces))
        operand.value = context.make(ExprKind::NoDiff, operand.value->type, source.loc, {operand.value});
      return operand;
    }
    case syntax::Keyword::Each: return checkEach(context, source);
    case syntax::Keyword::Expand: return checkExpand(context, source);
    case syntax::Keyword::Try: {
      const Override trying(context.function.inTry, true);
      return meaningOf(context, *source.operand);
    }
    default: return {.value = checkMeasure(context, source)};
  }
}

Meaning checkTuple(Context& context, const syntax::TupleExpr& source) {
  std::vector<Meaning> parts;
  for (const syntax::Expr* each : source.elements) parts.push_back(meaningOf(context, *each));
  Types types;
  if (!parts.empty() && parts[0].value == nullptr) {
    for (const Meaning& each : parts) types.push_back(asType(context, each));
    return {.type = context.types().make(TypeKind::Tuple, {context.types().pack(types)})};
  }
  Exprs elements;
  for (const Meaning& each : parts) types.push_back(elements.emplace_back(asValue(context, each))->type);
  if (!context.decl()->module->hasTupleSyntax() && !elements.empty()) {
    Expr* last = elements[0];
    for (Expr* each : std::span(elements).subspan(1))
      last = applyBinary(context, syntax::Operator::Comma, last, each, source.loc);
    return {.value = last};
  }
  return {.value =
              context.make(ExprKind::Construct, context.types().make(TypeKind::Tuple, {context.types().pack(types)}),
                           source.loc, std::move(elements))};
}

Expr* checkConditional(Context& context, const syntax::ConditionalExpr& source) {
  const std::array sources{source.condition, source.whenTrue, source.whenFalse};
  Exprs operands = checkValues(context, sources);
  if (operands.size() != sources.size()) fail(source.loc, "`?:` cannot take a pack");
  const Type a = operands[1]->type;
  const Type b = operands[2]->type;
  Type result = context.join(a, b);
  if (a->is(TypeKind::Unknown) || b->is(TypeKind::Unknown)) result = a->is(TypeKind::Unknown) ? b : a;
  if (result == nullptr && (a->is(TypeKind::None) || b->is(TypeKind::None)))
    result = context.model().coreType("Optional", {a->is(TypeKind::None) ? b : a});
  const Type shape = operands[0]->type;
  if (result != nullptr && isShaped(shape)) result = context.types().withScalar(shape, scalarOf(result));
  if (result == nullptr || result->is(TypeKind::Unknown))
    fail(source.loc, "the two results, `{}` and `{}`, have no common type; cast one", spell(a), spell(b));
  operands = {coerce(context, operands[0], context.types().withScalar(shape, context.boolType())),
              coerce(context, operands[1], result), coerce(context, operands[2], result)};
  if (isShaped(shape)) return makeOperation(context, ir::Op::Select, result, source.loc, std::move(operands));
  return makeConditional(context, result, source.loc, std::move(operands));
}

Expr* checkTypeTest(Context& context, const syntax::TypeTestExpr& source) {
  const SourceLoc loc = source.loc;
  const Meaning operand = meaningOf(context, *source.operand);
  const Type wanted = checkType(context, *source.type);
  if (operand.value == nullptr && !source.converts)
    return constantOf(context, context.query(Query::Is, {asType(context, operand), wanted}), context.boolType(), loc);

  const auto holds = [&](Expr* value) {
    Expr* test = context.make(ExprKind::Holds, context.boolType(), loc, {value});
    test->term = wanted;
    return test;
  };
  if (!source.converts) return holds(operand.value);
  const Type optional = context.model().coreType("Optional", {wanted});
  return bindOnce(context, ExprKind::Let, asValue(context, operand), [&](Expr* value) {
    Expr* some = toOptional(context, context.make(ExprKind::Recast, wanted, loc, {value}), optional);
    return context.make(ExprKind::Conditional, optional, loc,
                        {holds(value), some, context.make(ExprKind::Zero, optional, loc)});
  });
}

}  // namespace

Expr* checkValue(Context& context, const syntax::Expr& source) { return asValue(context, meaningOf(context, source)); }

Exprs checkValues(Context& context, syntax::List<syntax::Expr> sources) {
  Exprs checked;
  checked.reserve(sources.size());
  bool sound = true;
  for (const syntax::Expr* source : sources) {
    sound &= context.model().attempt([&] {
      Expr* each = checkValue(context, *source);
      const bool spreads = each->is(ExprKind::Construct) && each->type->is(TypeKind::Pack);
      if (spreads) {
        checked.insert(checked.end(), each->operands.begin(), each->operands.end());
      } else {
        checked.push_back(each);
      }
    });
  }
  if (!sound) throw AlreadyReported();
  return checked;
}

Expr* checkCondition(Context& context, const syntax::Expr& source) {
  return coerce(context, checkValue(context, source), context.boolType());
}

Expr* bindOnce(Context& context, ExprKind how, Expr* value, Callback<Expr*(Expr*)> use) {
  if (value->is(ExprKind::Constant) || value->is(ExprKind::Braces) ||
      (how == ExprKind::Alias && value->is(ExprKind::Local)))
    return use(value);
  Decl* local = context.model().synthesise(DeclKind::Local, "",
                                           context.function.decl != nullptr ? context.function.decl : context.decl(),
                                           value->loc, value->type);
  local->isConst = how == ExprKind::Alias && !value->assignable;
  if (how == ExprKind::Alias) local->value = value;
  Expr* body = use(useLocal(context, local, value->loc));
  Expr* binding = context.make(how, body->type, body->loc, {value, body});
  binding->ref.decl = local;
  return binding;
}

Expr* makeConditional(Context& context, Type type, SourceLoc loc, Exprs operands) {
  Expr* choice = context.make(ExprKind::Conditional, type, loc, std::move(operands));
  if (context.model().dialect().shortCircuit || context.decl()->isBuiltIn() || type->is(ir::kVoid)) return choice;
  const std::function<Expr*(size_t)> evaluateFrom = [&](size_t i) {
    if (i == choice->operands.size()) return choice;
    return bindOnce(context, ExprKind::Let, choice->operands[i], [&](Expr* value) {
      choice->operands[i] = value;
      return evaluateFrom(i + 1);
    });
  };
  const bool isConstant = termOf(context, choice) != nullptr;
  return isConstant ? choice : evaluateFrom(0);
}

Meaning checkCompound(Context& context, const syntax::Expr& source) {
  using Kind = syntax::ExprKind;
  const SourceLoc loc = source.loc;
  switch (source.kind) {
    case Kind::Integer:
    case Kind::Float:
    case Kind::Bool: return {.value = checkLiteral(context, source)};
    case Kind::String: {
      Expr* text = context.make(ExprKind::String, context.types().make(TypeKind::String), loc);
      text->text = source.to<syntax::StringExpr>().value;
      return {.value = text};
    }
    case Kind::Null: return {.value = context.make(ExprKind::Zero, context.types().make(TypeKind::Null), loc)};
    case Kind::None: return {.value = context.make(ExprKind::Zero, context.types().make(TypeKind::None), loc)};
    case Kind::Call: return checkInvocation(context, source.to<syntax::CallExpr>());
    case Kind::Index: {
      const auto& indexed = source.to<syntax::IndexExpr>();
      const Meaning base = meaningOf(context, *indexed.base);
      if (base.value == nullptr) return {.type = arrayOf(context, asType(context, base), indexed)};
      return {.value = subscript(context, base.value, checkValues(context, indexed.indices), loc)};
    }
    case Kind::Unary: {
      const auto& operation = source.to<syntax::UnaryExpr>();
      return {.value = applyUnary(context, operation.op, checkValue(context, *operation.operand), loc)};
    }
    case Kind::Binary: return checkBinaryOrConjunction(context, source.to<syntax::BinaryExpr>());
    case Kind::Assign: return {.value = checkAssignment(context, source.to<syntax::AssignExpr>())};
    case Kind::Conditional: return {.value = checkConditional(context, source.to<syntax::ConditionalExpr>())};
    case Kind::Cast: return checkCast(context, source.to<syntax::CastExpr>());
    case Kind::TypeTest: return {.value = checkTypeTest(context, source.to<syntax::TypeTestExpr>())};
    case Kind::Keyword: return checkKeyword(context, source.to<syntax::KeywordExpr>());
    case Kind::Tuple: return checkTuple(context, source.to<syntax::TupleExpr>());
    case Kind::Braces:
      return {.value = context.make(ExprKind::Braces, context.types().make(TypeKind::Unknown), loc,
                                    checkValues(context, source.to<syntax::BracesExpr>().elements))};
    case Kind::Lambda: return {.value = checkLambda(context, source.to<syntax::LambdaExpr>())};
    case Kind::Asm: return {.value = checkAssembly(context, source.to<syntax::AsmExpr>())};
    case Kind::PointerType:
      return {.type = context.model().pointerTo(checkType(context, *source.to<syntax::PointerTypeExpr>().pointee))};
    case Kind::ModifiedType: {
      const auto& modified = source.to<syntax::ModifiedTypeExpr>();
      return {.type = inOrder(context, checkType(context, *modified.type), modified.modifiers, source.loc)};
    }
    case Kind::FunctionType: return {.type = functionType(context, source.to<syntax::FunctionTypeExpr>())};
    default: throw AlreadyReported();
  }
}

}  // namespace ombre::sema
