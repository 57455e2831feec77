#include <algorithm>

#include "front/sema/checker.h"

namespace ombre::sema {
namespace {

/// How many scalars a number has, or nothing if that depends on a generic parameter.
std::optional<int64_t> componentsOf(Type type) {
  int64_t count = 1;
  for (const Type size : isShaped(type) ? TypeSpan(type->args).subspan(1) : TypeSpan()) {
    if (size->generic) return {};
    count *= size->integer();
  }
  return count;
}

/// Whether a cast can fill one shape from another, by spreading a scalar, dropping components or regrouping them.
bool reshapes(Type from, Type to) {
  if (!isShaped(from) || !componentsOf(from) || !componentsOf(to)) return true;
  if (!isShaped(to)) return true;
  if (from->kind != to->kind) return componentsOf(from) == componentsOf(to);
  return componentsOf(from) == 1 || std::equal(from->args.begin() + 1, from->args.end(), to->args.begin() + 1,
                                               [](Type a, Type b) { return a->integer() >= b->integer(); });
}

bool isGathered(const Expr* value, Type to) {
  return value->is(ExprKind::Construct) && value->type->is(TypeKind::Pack) && to->is(TypeKind::Pack) &&
         value->operands.size() == to->args.size();
}

}  // namespace

Cost Checker::costOf(Expr* value, Type to) {
  if (value->type == to || value->is(ExprKind::Asm)) return cost::kExact;
  if (value->is(ExprKind::Braces)) {
    try {
      coerce(value, to);
      return isNumeric(to) && !isShaped(to) ? cost::kUpcast : cost::kExact;
    } catch (const Refusal&) {
      return cost::kImpossible;
    }
  }
  if (isGathered(value, to)) {
    Cost total = cost::kExact;
    for (size_t i = 0; i < to->args.size(); ++i)
      total = std::min(total + costOf(value->operands[i], to->args[i]), cost::kImpossible);
    return total;
  }
  if (value->literal && value->type->is(ir::kI32) && to->is(TypeKind::Scalar) && ir::isInteger(to->scalar) &&
      valueOf(value->term, to->scalar).bits == value->term->bits &&
      (ir::isSigned(to->scalar) || value->term->integer() >= 0))
    return (ir::isSigned(to->scalar) ? cost::kLiteral : cost::kLiteralChangingSign) +
           (ir::bitWidth(to->scalar) == 32 ? 0 : 1);
  return conversionCost(value->type, to);
}

Expr* Checker::coerce(Expr* value, Type to) {
  to = reduce(to);
  const Type from = value->type;
  const SourceLoc loc = value->loc;
  if (from == to) return value;
  if (isUnsized(to) && !resourceOf(to->element()))
    fail(loc, "`{}` has no size, so it cannot take a value; give it one", spell(to));
  if (value->is(ExprKind::Braces)) return construct(sizedBy(to, value), value->operands, loc, Construction::Braces);
  if (value->is(ExprKind::Asm)) {
    value->type = to;
    return value;
  }
  if (isGathered(value, to)) {
    Exprs elements;
    for (Expr* each : value->operands) elements.push_back(coerce(each, to->args[elements.size()]));
    return gather(elements, loc);
  }
  if (conversionCost(from, to) >= cost::kImpossible) {
    refuseBindless(from, loc);
    if (isInterface(to)) fail(loc, "`{}` does not conform to `{}`", spell(from), spell(to));
    fail(loc, "this is `{}`, where `{}` is needed{}", spell(from), spell(to),
         builtInCast(value, to) != nullptr ? "; cast it if that is meant" : "");
  }

  if (isInterface(to)) return make(ExprKind::Recast, to, loc, {conforms(from, to) ? value : adaptLambda(value, to)});
  if (optionalValue(to) != nullptr) return toOptional(value, to);
  if (from->is(TypeKind::Null)) return make(ExprKind::Zero, to, loc);
  if (bufferContents(from) != nullptr) return coerce(dereference(value, loc), to);
  if (isUnsized(to)) return value;
  if (to->is(TypeKind::Struct) && conforms(from, to)) return upcast(value, to);
  if (!(isNumeric(from) && isNumeric(to)) && assumesConversion(from, to, true))
    return make(ExprKind::Recast, to, loc, {value});
  if (const auto constructor = convertingConstructor(from, to))
    return call({.loc = loc, .name = "__init", .candidates = {constructor->first}}, {value});
  return convert(value, to);
}

Expr* Checker::convert(Expr* value, Type to) {
  if (value->type == to) return value;
  if (value->type != scalarOf(to) && !isNumeric(value->type) && !isEnum(value->type) &&
      !value->type->is(TypeKind::Pointer))
    fail(value->loc, "this is `{}`, where `{}` is needed", spell(value->type), spell(to));
  return make(ExprKind::Convert, to, value->loc, {value});
}

Expr* Checker::toOptional(Expr* value, Type optional) {
  const SourceLoc loc = value->loc;
  Expr* none = make(ExprKind::Zero, optional, loc);
  if (value->type->is(TypeKind::None)) return none;
  const Type held = optional->element();
  if (model_.isCore(value->type, "Conditional") && value->type != held)
    return coerce(call(memberOf(value, "get", loc), {}), optional);
  if (optionalValue(value->type) == nullptr || optionalValue(held) != nullptr)
    return make(ExprKind::Construct, optional, loc,
                {coerce(value, held), constantOf(types_.integer(1), boolType(), loc)});
  return bindOnce(ExprKind::Let, value, [&](Expr* other) {
    return make(ExprKind::Conditional, optional, loc,
                {field(other, "hasValue"), toOptional(field(other, "value"), optional), none});
  });
}

Expr* Checker::builtInCast(Expr* value, Type to) {
  const Type from = value->type;
  const auto isNumber = [&](Type type) { return isNumeric(type) || isEnum(type); };
  const auto isAddress = [&](Type type) {
    return type->is(TypeKind::Pointer) || isInteger(type) ||
           (type->is(TypeKind::Vector) && componentsOf(type) == 2 && type->element()->is(ir::kU32));
  };
  const bool castsPointer =
      (from->is(TypeKind::Pointer) || to->is(TypeKind::Pointer)) && isAddress(from) && isAddress(to);
  if (castsPointer || from == scalarOf(to) || (isNumber(from) && isNumber(to) && reshapes(from, to)))
    return convert(value, to);
  return assumesConversion(from, to, false) ? make(ExprKind::Recast, to, value->loc, {value}) : nullptr;
}

Expr* Checker::constructNumber(Type type, const Exprs& arguments, SourceLoc loc, Construction how) {
  const bool isList = how == Construction::Braces;
  if (arguments.size() == 1) {
    if (Expr* cast = builtInCast(arguments[0], type)) return cast;
  }
  if (!isShaped(type)) return nullptr;
  Exprs parts;
  std::optional<int64_t> count = 0;
  for (Expr* each : arguments) {
    if (each->is(ExprKind::Braces) && type->is(TypeKind::Matrix))
      each = coerce(each, types_.make(TypeKind::Vector, {type->element(), type->args[2]}));
    if (each->is(ExprKind::Braces)) each = coerce(each, type->element());
    if (each->type->is(TypeKind::Expand) && isNumeric(each->type->element()) &&
        each->type->element() == type->element()) {
      count.reset();
      parts.push_back(each);
      continue;
    }
    if (each->type != type->element() && !isNumeric(each->type) && !isEnum(each->type)) return nullptr;
    parts.push_back(convert(each, types_.withScalar(each->type, type->element())));
    count = count && componentsOf(each->type) ? std::optional(*count + *componentsOf(each->type)) : std::nullopt;
  }
  const std::optional<int64_t> wanted = componentsOf(type);
  if (!count || !wanted || count == wanted || (isList && count < wanted))
    return make(ExprKind::Construct, type, loc, std::move(parts));
  if (Expr* declared = tryCall(constructorsOf(type, loc), arguments)) return declared;
  fail(loc, "`{}` has {} components, and these are {}", spell(type), *wanted, *count);
}

}  // namespace ombre::sema
