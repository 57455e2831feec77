#include "front/sema/conversions.h"

#include <algorithm>
#include <bit>

#include "front/sema/aggregates.h"
#include "front/sema/calls.h"
#include "front/sema/constants.h"
#include "front/sema/construction.h"
#include "front/sema/expressions.h"
#include "front/sema/lambdas.h"
#include "front/sema/names.h"
#include "front/sema/packs.h"
#include "front/sema/places.h"
#include "front/sema/types.h"
#include "front/sema/unknown_names.h"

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

/// Of an integer literal that fits.
Cost literalCost(ir::TypeId from, ir::TypeId to) {
  const Cost unusual = ir::bitWidth(to) == 32 ? 0 : 1;
  if (ir::isSigned(from) == ir::isSigned(to)) return cost::kLiteral + unusual;
  return (ir::isSigned(to) ? cost::kLiteralToSigned : cost::kLiteralToUnsigned) + unusual;
}

bool isGathered(const Expr* value, Type to) {
  return value->is(ExprKind::Construct) && value->type->is(TypeKind::Pack) && to->is(TypeKind::Pack) &&
         value->operands.size() == to->args.size();
}

}  // namespace

Cost costOf(Context& context, Expr* value, Type to) {
  if (value->type == to || value->is(ExprKind::Asm)) return cost::kExact;
  if (value->is(ExprKind::Braces)) {
    try {
      coerce(context, value, to);
      return context.isNumeric(to) && !isShaped(to) ? cost::kUpcast : cost::kExact;
    } catch (const Refusal&) {
      return cost::kImpossible;
    }
  }
  if (isGathered(value, to)) {
    Cost total = cost::kExact;
    for (size_t i = 0; i < to->args.size(); ++i)
      total = std::min(total + costOf(context, value->operands[i], to->args[i]), cost::kImpossible);
    return total;
  }
  if (value->literal && to->is(TypeKind::Scalar) && ir::isInteger(to->scalar) && ir::isInteger(value->type->scalar)) {
    const uint64_t magnitude = value->term->integer() < 0 ? -value->term->bits : value->term->bits;
    if (std::bit_width(magnitude) <= ir::bitWidth(to->scalar)) return literalCost(value->type->scalar, to->scalar);
  }
  return context.conversionCost(value->type, to);
}

Expr* coerce(Context& context, Expr* value, Type to) {
  to = context.reduce(to);
  const Type from = value->type;
  const SourceLoc loc = value->loc;
  if (from == to) return value;
  if (isUnsized(to) && !resourceOf(context.model(), to->element()))
    fail(loc, "`{}` has no size, so it cannot take a value; give it one", spell(to));
  if (value->is(ExprKind::Braces))
    return construct(context, sizedBy(context, to, value), value->operands, loc, Construction::Braces);
  if (value->is(ExprKind::Asm)) {
    value->type = to;
    return value;
  }
  if (isGathered(value, to)) {
    Exprs elements;
    for (Expr* each : value->operands) elements.push_back(coerce(context, each, to->args[elements.size()]));
    return gather(context, elements, loc);
  }
  if (context.conversionCost(from, to) >= cost::kImpossible) {
    if (isInterface(to)) fail(loc, "`{}` does not conform to `{}`", spell(from), spell(to));
    fail(loc, "this is `{}`, where `{}` is needed{}", spell(from), spell(to),
         builtInCast(context, value, to) != nullptr ? "; cast it if that is meant" : "");
  }

  if (isInterface(to) && (context.bufferContents(from) == nullptr || context.conforms(from, to)))
    return context.make(ExprKind::Recast, to, loc,
                        {context.conforms(from, to) ? value : adaptLambda(context, value, to)});
  if (context.optionalValue(to) != nullptr) return toOptional(context, value, to);
  if (from->is(TypeKind::Null)) return context.make(ExprKind::Zero, to, loc);
  if (context.bufferContents(from) != nullptr) return coerce(context, dereference(context, value, loc), to);
  if (isUnsized(to)) return value;
  if (to->is(TypeKind::Struct) && context.conforms(from, to)) return upcast(context, value, to);
  if (!(context.isNumeric(from) && context.isNumeric(to)) && context.assumesConversion(from, to, true))
    return context.make(ExprKind::Recast, to, loc, {value});
  if (const auto constructor = context.convertingConstructor(from, to))
    return makeCall(context, {.loc = loc, .name = "__init", .candidates = {constructor->first}}, {value});
  return convert(context, value, to);
}

Expr* convert(Context& context, Expr* value, Type to) {
  if (value->type == to) return value;
  if (value->type != scalarOf(to) && !context.isNumeric(value->type) && !context.isEnum(value->type) &&
      !value->type->is(TypeKind::Pointer))
    fail(value->loc, "this is `{}`, where `{}` is needed", spell(value->type), spell(to));
  return context.make(ExprKind::Convert, to, value->loc, {value});
}

Expr* toOptional(Context& context, Expr* value, Type optional) {
  const SourceLoc loc = value->loc;
  Expr* none = context.make(ExprKind::Zero, optional, loc);
  if (value->type->is(TypeKind::None)) return none;
  const Type held = optional->element();
  if (context.model().isCore(value->type, "Conditional") && value->type != held)
    return coerce(context, makeCall(context, memberOf(context, value, "get", loc), {}), optional);
  if (context.optionalValue(value->type) == nullptr)
    return context.make(
        ExprKind::Construct, optional, loc,
        {coerce(context, value, held), constantOf(context, context.types().integer(1), context.boolType(), loc)});
  return bindOnce(context, ExprKind::Let, value, [&](Expr* other) {
    return context.make(
        ExprKind::Conditional, optional, loc,
        {fieldOf(context, other, "hasValue"), toOptional(context, fieldOf(context, other, "value"), optional), none});
  });
}

Expr* builtInCast(Context& context, Expr* value, Type to) {
  const Type from = value->type;
  const auto isNumber = [&](Type type) { return context.isNumeric(type) || context.isEnum(type); };
  const auto isAddress = [&](Type type) {
    return type->is(TypeKind::Pointer) || context.isInteger(type) ||
           (type->is(TypeKind::Vector) && componentsOf(type) == 2 && type->element()->is(ir::kU32));
  };
  const auto isSmallFloat = [&](Type type) {
    return scalarOf(type)->is(TypeKind::Struct) && scalarOf(type)->decl->isBuiltIn() &&
           context.conforms(scalarOf(type), "__ISmallFloat");
  };
  if (context.types().withScalar(from, scalarOf(to)) == to && isSmallFloat(from) != isSmallFloat(to)) {
    const bool widens = isSmallFloat(from);
    Meaning helper{.loc = value->loc, .name = widens ? "__widen" : "__narrow", .genericArguments = Types{scalarOf(to)}};
    for (Decl* each : context.model().core(helper.name)) helper.candidates.push_back({{each}});
    return tryCall(context, helper, {value});
  }
  const bool castsPointer =
      (from->is(TypeKind::Pointer) || to->is(TypeKind::Pointer)) && isAddress(from) && isAddress(to);
  if (castsPointer || from == scalarOf(to) || (isNumber(from) && isNumber(to) && reshapes(from, to)))
    return convert(context, value, to);
  return context.assumesConversion(from, to, false) ? context.make(ExprKind::Recast, to, value->loc, {value}) : nullptr;
}

Expr* constructNumber(Context& context, Type type, const Exprs& arguments, SourceLoc loc, Construction how) {
  const bool isList = how == Construction::Braces;
  if (arguments.size() == 1) {
    if (Expr* cast = builtInCast(context, arguments[0], type)) return cast;
  }
  if (!isShaped(type)) return nullptr;
  // As many scalars as a matrix has rows fill a row each.
  const bool fillsRows = type->is(TypeKind::Matrix) && type->args[1] == context.types().integer(std::ssize(arguments));
  Exprs parts;
  std::optional<int64_t> count = 0;
  for (Expr* each : arguments) {
    if ((each->is(ExprKind::Braces) && type->is(TypeKind::Matrix)) || (fillsRows && each->type->is(TypeKind::Scalar)))
      each = coerce(context, each, context.types().make(TypeKind::Vector, {type->element(), type->args[2]}));
    if (each->is(ExprKind::Braces)) each = coerce(context, each, type->element());
    if (each->type->is(TypeKind::Expand) && context.isNumeric(each->type->element()) &&
        each->type->element() == type->element()) {
      count.reset();
      parts.push_back(each);
      continue;
    }
    if (each->type != type->element() && !context.isNumeric(each->type) && !context.isEnum(each->type)) return nullptr;
    parts.push_back(convert(context, each, context.types().withScalar(each->type, type->element())));
    count = count && componentsOf(each->type) ? std::optional(*count + *componentsOf(each->type)) : std::nullopt;
  }
  const std::optional<int64_t> wanted = componentsOf(type);
  if (!count || !wanted || count == wanted || (isList && count < wanted))
    return context.make(ExprKind::Construct, type, loc, std::move(parts));
  if (Expr* declared = tryCall(context, constructorsOf(context, type, loc), arguments)) return declared;
  if (type->is(TypeKind::Vector) && wanted == 4 && count == 3 && parts.size() == 2) {
    context.model().report(
        {loc, fmt::format("as in slangc, the scalar fills two components of this `{}`; give all four", spell(type)),
         "repeated-component"});
    const Type pair = context.types().vector(type->element(), 2);
    for (Expr*& each : parts) each = convert(context, each, pair);
    return context.make(ExprKind::Construct, type, loc, std::move(parts));
  }
  fail(loc, "`{}` has {} components, and these are {}", spell(type), *wanted, *count);
}

}  // namespace ombre::sema
