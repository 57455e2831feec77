#include <algorithm>

#include "front/sema/checker.h"

namespace ombre::sema {

Expr* Checker::make(ExprKind kind, Type type, SourceLoc loc, Exprs operands) {
  return model_.add(Expr{kind, loc, reduce(type), std::move(operands)});
}

Expr* Checker::value(const syntax::Expr& source) { return asValue(meaning(source)); }

Expr* Checker::asValue(const Meaning& meaning) {
  if (meaning.value != nullptr) return meaning.value;
  if (meaning.isFunction()) return functionValue(meaning);
  if (meaning.space != nullptr) fail(meaning.loc, "`{}` is a namespace, and a value is needed here", meaning.name);
  fail(meaning.loc, "`{}` is a type, and a value is needed here",
       meaning.type != nullptr ? spell(meaning.type) : std::string(meaning.name));
}

Exprs Checker::values(syntax::List<syntax::Expr> sources) {
  Exprs checked;
  checked.reserve(sources.size());
  bool sound = true;
  for (const syntax::Expr* source : sources) {
    sound &= model_.attempt([&] {
      Expr* each = value(*source);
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

Expr* Checker::condition(const syntax::Expr& source) { return coerce(value(source), boolType()); }

Expr* Checker::bindOnce(ExprKind how, Expr* value, Callback<Expr*(Expr*)> use) {
  if (value->is(ExprKind::Constant) || value->is(ExprKind::Braces) ||
      (how == ExprKind::Alias && value->is(ExprKind::Local)))
    return use(value);
  Decl* local = model_.synthesise(DeclKind::Local, "", function_.decl != nullptr ? function_.decl : context_,
                                  value->loc, value->type);
  local->isConst = how == ExprKind::Alias && !value->assignable;
  if (how == ExprKind::Alias) local->value = value;
  Expr* body = use(useLocal(local, value->loc));
  Expr* binding = make(how, body->type, body->loc, {value, body});
  binding->ref.decl = local;
  return binding;
}

Meaning Checker::compound(const syntax::Expr& source) {
  using Kind = syntax::ExprKind;
  const SourceLoc loc = source.loc;
  switch (source.kind) {
    case Kind::Integer:
    case Kind::Float:
    case Kind::Bool: return {.value = literal(source)};
    case Kind::String: {
      Expr* text = make(ExprKind::String, types_.make(TypeKind::String), loc);
      text->text = source.to<syntax::StringExpr>().value;
      return {.value = text};
    }
    case Kind::Null: return {.value = make(ExprKind::Zero, types_.make(TypeKind::Null), loc)};
    case Kind::None: return {.value = make(ExprKind::Zero, types_.make(TypeKind::None), loc)};
    case Kind::Call: return invocation(source.to<syntax::CallExpr>());
    case Kind::Index: {
      const auto& indexed = source.to<syntax::IndexExpr>();
      const Meaning base = meaning(*indexed.base);
      if (base.value == nullptr) return {.type = arrayOf(asType(base), indexed)};
      return {.value = subscript(base.value, values(indexed.indices), loc)};
    }
    case Kind::Unary: {
      const auto& operation = source.to<syntax::UnaryExpr>();
      return {.value = unary(operation.op, value(*operation.operand), loc)};
    }
    case Kind::Binary: return binaryOrConjunction(source.to<syntax::BinaryExpr>());
    case Kind::Assign: return {.value = assignment(source.to<syntax::AssignExpr>())};
    case Kind::Conditional: return {.value = conditional(source.to<syntax::ConditionalExpr>())};
    case Kind::Cast: return cast(source.to<syntax::CastExpr>());
    case Kind::TypeTest: return {.value = typeTest(source.to<syntax::TypeTestExpr>())};
    case Kind::Keyword: return keyword(source.to<syntax::KeywordExpr>());
    case Kind::Tuple: return tuple(source.to<syntax::TupleExpr>());
    case Kind::Braces:
      return {.value = make(ExprKind::Braces, types_.make(TypeKind::Unknown), loc,
                            values(source.to<syntax::BracesExpr>().elements))};
    case Kind::Lambda: return {.value = lambda(source.to<syntax::LambdaExpr>())};
    case Kind::Asm: return {.value = assembly(source.to<syntax::AsmExpr>())};
    case Kind::PointerType: return {.type = types_.pointer(type(*source.to<syntax::PointerTypeExpr>().pointee))};
    case Kind::ModifiedType: return {.type = type(*source.to<syntax::ModifiedTypeExpr>().type)};
    case Kind::FunctionType: return {.type = functionType(source.to<syntax::FunctionTypeExpr>())};
    default: throw AlreadyReported();
  }
}

Meaning Checker::invocation(const syntax::CallExpr& source) {
  const auto* name = source.callee->as<syntax::NameExpr>();
  if (name != nullptr && name->name == "value_and_bwd_diff" && source.arguments.size() == 1 &&
      !model_.userDeclares(name->name))
    return derivative(meaning(*source.arguments[0]), Mode::BackwardWithValue, source.loc);
  const std::optional<Meaning> part = packQuery(source);
  return part ? *part : Meaning{.value = call(source)};
}

Meaning Checker::cast(const syntax::CastExpr& source) {
  const Meaning target = meaning(*source.type);
  // The parser cannot tell `(f)(a, b)` from a cast.
  const auto* several = target.type == nullptr ? source.operand->as<syntax::TupleExpr>() : nullptr;
  const Exprs operand = values(several != nullptr ? several->elements : std::span(&source.operand, 1));
  if (target.type == nullptr) return {.value = call(target, operand)};
  const bool isList = operand.size() == 1 && operand[0]->is(ExprKind::Braces);
  return {.value = isList ? coerce(operand[0], target.type)
                          : construct(target.type, operand, source.loc, Construction::Cast)};
}

Meaning Checker::binaryOrConjunction(const syntax::BinaryExpr& source) {
  std::array<Meaning, 2> sides;
  const bool leftIsSound = model_.attempt([&] { sides[0] = meaning(*source.left); });
  if (source.op == syntax::Operator::BitAnd && sides[0].type != nullptr && !isInterface(sides[0].type)) {
    fail(source.loc, "`&` joins interfaces, and `{}` is not one; in place of a reference, pass it as `inout`",
         spell(sides[0].type));
  }
  sides[1] = meaning(*source.right);
  if (!leftIsSound) throw AlreadyReported();
  if (source.op != syntax::Operator::BitAnd || sides[0].value != nullptr)
    return {.value = binary(source.op, asValue(sides[0]), asValue(sides[1]), source.loc)};

  Types interfaces;
  for (const Meaning& side : sides) {
    const Type each = asType(side);
    if (!isInterface(each)) fail(side.loc, "`&` joins interfaces, and `{}` is not one", spell(each));
    const TypeSpan parts = each->is(TypeKind::Conjunction) ? TypeSpan(each->args) : TypeSpan(&each, 1);
    interfaces.insert(interfaces.end(), parts.begin(), parts.end());
  }
  return {.type = types_.make(TypeKind::Conjunction, std::move(interfaces))};
}

Meaning Checker::keyword(const syntax::KeywordExpr& source) {
  switch (source.keyword) {
    case syntax::Keyword::FwdDiff: return derivative(meaning(*source.operand), Mode::Forward, source.loc);
    case syntax::Keyword::BwdDiff: return derivative(meaning(*source.operand), Mode::Backward, source.loc);
    case syntax::Keyword::NoDiff: {
      Meaning operand = meaning(*source.operand);
      if (operand.value != nullptr && !operand.value->is(ExprKind::Braces))
        operand.value = make(ExprKind::NoDiff, operand.value->type, source.loc, {operand.value});
      return operand;
    }
    case syntax::Keyword::Each: return each(source);
    case syntax::Keyword::Expand: return expand(source);
    case syntax::Keyword::Try: {
      const Override trying(function_.inTry, true);
      return meaning(*source.operand);
    }
    default: return {.value = measure(source)};
  }
}

Meaning Checker::tuple(const syntax::TupleExpr& source) {
  std::vector<Meaning> parts;
  for (const syntax::Expr* each : source.elements) parts.push_back(meaning(*each));
  Types types;
  if (!parts.empty() && parts[0].value == nullptr) {
    for (const Meaning& each : parts) types.push_back(asType(each));
    return {.type = types_.make(TypeKind::Tuple, {types_.pack(types)})};
  }
  Exprs elements;
  for (const Meaning& each : parts) types.push_back(elements.emplace_back(asValue(each))->type);
  if (!context_->module->hasTupleSyntax && !elements.empty())
    return {.value = make(ExprKind::Sequence, types.back(), source.loc, std::move(elements))};
  return {.value = make(ExprKind::Construct, types_.make(TypeKind::Tuple, {types_.pack(types)}), source.loc,
                        std::move(elements))};
}

Expr* Checker::conditional(const syntax::ConditionalExpr& source) {
  const std::array sources{source.condition, source.whenTrue, source.whenFalse};
  Exprs operands = values(sources);
  if (operands.size() != sources.size()) fail(source.loc, "`?:` cannot take a pack");
  const Type a = operands[1]->type;
  const Type b = operands[2]->type;
  Type result = join(a, b);
  if (a->is(TypeKind::Unknown) || b->is(TypeKind::Unknown)) result = a->is(TypeKind::Unknown) ? b : a;
  if (result == nullptr && (a->is(TypeKind::None) || b->is(TypeKind::None)))
    result = model_.coreType("Optional", {a->is(TypeKind::None) ? b : a});
  const Type shape = operands[0]->type;
  if (result != nullptr && isShaped(shape)) result = types_.withScalar(shape, scalarOf(result));
  if (result == nullptr || result->is(TypeKind::Unknown))
    fail(source.loc, "the two results, `{}` and `{}`, have no common type; cast one", spell(a), spell(b));
  operands = {coerce(operands[0], types_.withScalar(shape, boolType())), coerce(operands[1], result),
              coerce(operands[2], result)};
  if (isShaped(shape)) return operation(ir::Op::Select, result, source.loc, std::move(operands));
  return make(ExprKind::Conditional, result, source.loc, std::move(operands));
}

Expr* Checker::typeTest(const syntax::TypeTestExpr& source) {
  const SourceLoc loc = source.loc;
  const Meaning operand = meaning(*source.operand);
  const Type wanted = type(*source.type);
  if (operand.value == nullptr && !source.converts)
    return constantOf(query(Query::Is, {asType(operand), wanted}), boolType(), loc);

  const auto holds = [&](Expr* value) {
    Expr* test = make(ExprKind::Holds, boolType(), loc, {value});
    test->term = wanted;
    return test;
  };
  if (!source.converts) return holds(operand.value);
  const Type optional = model_.coreType("Optional", {wanted});
  return bindOnce(ExprKind::Let, asValue(operand), [&](Expr* value) {
    Expr* some = toOptional(make(ExprKind::Recast, wanted, loc, {value}), optional);
    return make(ExprKind::Conditional, optional, loc, {holds(value), some, make(ExprKind::Zero, optional, loc)});
  });
}

}  // namespace ombre::sema
