#include "front/sema/construction.h"

#include <algorithm>

#include "front/sema/aggregates.h"
#include "front/sema/calls.h"
#include "front/sema/conversions.h"
#include "front/sema/overloads.h"
#include "front/sema/packs.h"
#include "front/sema/types.h"

namespace ombre::sema {
namespace {

bool isLiteralZero(const Expr* expr) { return expr->literal && expr->term->bits == 0; }

/// Whether this is the `0` of `(S)0`.
bool meansEmptyBraces(Context& context, const Expr* operand) {
  const Module* module = context.decl()->module;
  return isLiteralZero(operand) && context.isInteger(operand->type) &&
         (module == nullptr || module->castsZeroToStructs());
}

void warnOfBitFields(Context& context, Type type, const Exprs& arguments, SourceLoc loc) {
  if (std::ranges::none_of(context.model().define(type->decl)->members, isBitField) ||
      std::ranges::all_of(arguments, isLiteralZero))
    return;
  context.model().report({loc,
                          fmt::format("as in slangc, these values skip the bit fields of `{}` or fill whole words of "
                                      "them; assign each bit field by name",
                                      spell(type)),
                          "bit-field-initialiser"});
}

/// A constructor that the user's extension of a number or an enum declares for exactly these arguments.
Expr* tryOwnConstructor(Context& context, Type type, const Exprs& arguments, SourceLoc loc) {
  if (std::ranges::all_of(context.model().extensionsWith("__init"), &Decl::isBuiltIn)) return nullptr;
  Meaning own = constructorsOf(context, type, loc);
  std::erase_if(own.candidates, [&](const Candidate& each) {
    return each.ref.decl->isBuiltIn() || each.ref.decl == context.function.decl;
  });
  const std::optional<Match> found = bestMatch(context, own, arguments);
  return found && found->cost == cost::kExact ? applyMatch(context, *found, own) : nullptr;
}

/// A base stands among the implicit constructor's parameters for those of its own.
bool isSpreadBase(const Decl& field) { return field.name == kBaseField && field.type->decl->named("__init").empty(); }

void addParameterTypes(Context& context, Type type, Types& parameters) {
  for (Decl* each : constructedFields(*context.model().define(type->decl))) {
    const Type fieldType = context.typeOf({each, type->args});
    isSpreadBase(*each) ? addParameterTypes(context, fieldType, parameters) : parameters.push_back(fieldType);
  }
}

bool fitsImplicitConstructor(Context& context, Type type, const Exprs& arguments) {
  Types parameters;
  addParameterTypes(context, type, parameters);
  // Braces that are meant for a whole base must not be taken for its first field.
  const bool hasBase = !type->decl->bases.empty() && type->decl->bases[0]->is(TypeKind::Struct);
  const auto fits = [&](Expr* argument, Type parameter) {
    return (argument->is(ExprKind::Braces) && !hasBase) || costOf(context, argument, parameter) < cost::kImpossible;
  };
  return arguments.size() <= parameters.size() &&
         std::equal(arguments.begin(), arguments.end(), parameters.begin(), fits);
}

/// One value for each field, as far as they go.
Expr* constructImplicitly(Context& context, Type type, Cursor& cursor, SourceLoc loc) {
  std::map<Decl*, Expr*> given;
  for (Decl* each : constructedFields(*type->decl)) {
    if (cursor.empty()) break;
    const Type fieldType = context.typeOf({each, type->args});
    given[each] = isSpreadBase(*each) ? constructImplicitly(context, fieldType, cursor, loc)
                                      : coerce(context, std::exchange(cursor, cursor.subspan(1))[0], fieldType);
  }
  return assemble(context, type, given, loc);
}

Expr* constructStruct(Context& context, Type type, const Exprs& arguments, SourceLoc loc, Construction how) {
  Expr* only = arguments.size() == 1 ? arguments[0] : nullptr;
  if (arguments.empty() && how == Construction::Braces) return defaultValue(context, type, loc);
  const Meaning constructors = constructorsOf(context, type, loc);
  if (Expr* made = tryCall(context, constructors, arguments)) return made;
  if (arguments.empty()) return defaultValue(context, type, loc);
  if (only != nullptr && how == Construction::Cast && meansEmptyBraces(context, only))
    return defaultValue(context, type, loc);
  if (only != nullptr && !only->is(ExprKind::Braces)) {
    if (how != Construction::Braces && costOf(context, only, type) < cost::kImpossible)
      return coerce(context, only, type);
    if (isInterface(only->type) && how == Construction::Cast) return context.make(ExprKind::Recast, type, loc, {only});
  }
  if (std::ranges::any_of(type->decl->named("__init"), takesArguments)) {
    if (constructors.candidates.empty()) fail(loc, "no constructor of `{}` is visible from here", spell(type));
    failToMatch(context, constructors, arguments);
  }

  warnOfBitFields(context, type, arguments, loc);
  // The implicit constructor comes first. What does not fit it is read as C would read it.
  if (!fitsImplicitConstructor(context, type, arguments)) return readAll(context, type, arguments, loc);
  Cursor cursor = arguments;
  return constructImplicitly(context, type, cursor, loc);
}

}  // namespace

Meaning constructorsOf(Context& context, Type type, SourceLoc loc) {
  Meaning constructors{.loc = loc,
                       .name = type->decl != nullptr ? type->decl->name : "__init",
                       .candidates = context.members(type, "__init")};
  std::erase_if(constructors.candidates, [&](const Candidate& each) {
    return !context.canSee(*each.ref.decl) || (each.ref.decl->isRequirement() && !isAbstract(type));
  });
  return constructors;
}

Expr* construct(Context& context, Type type, const Exprs& arguments, SourceLoc loc, Construction how) {
  type = context.reduce(type);
  Expr* only = arguments.size() == 1 ? arguments[0] : nullptr;
  if (type->is(ir::kVoid)) {
    Exprs effects = arguments;
    return effects.empty() ? context.make(ExprKind::Zero, type, loc)
                           : context.make(ExprKind::Sequence, type, loc, std::move(effects));
  }
  if (only != nullptr && only->type == type)
    return only->assignable ? context.make(ExprKind::Sequence, type, loc, {only}) : only;
  if (isUnsized(type) && !arguments.empty())
    type =
        sizedBy(context, type, context.make(ExprKind::Braces, context.types().make(TypeKind::Unknown), loc, arguments));
  if (!arguments.empty() && (context.isNumeric(type) || context.isEnum(type))) {
    if (Expr* made =
            context.model().userDeclares("__init") ? tryOwnConstructor(context, type, arguments, loc) : nullptr)
      return made;
    if (Expr* number = constructNumber(context, type, arguments, loc, how)) return number;
  }
  if (type->is(TypeKind::Struct) && context.optionalValue(type) == nullptr)
    return constructStruct(context, type, arguments, loc, how);

  const Meaning constructors = constructorsOf(context, type, loc);
  const bool isZero =
      arguments.empty() || (how == Construction::Cast && isLiteralZero(only != nullptr ? only : arguments[0]));
  if (!context.isNumeric(type) || !arguments.empty()) {
    if (Expr* made = isInterface(type) ? nullptr : tryCall(context, constructors, arguments)) return made;
  }
  if (isZero) return defaultValue(context, type, loc);
  if (only != nullptr && !only->is(ExprKind::Braces)) {
    if (Expr* cast = builtInCast(context, only, type)) return cast;
    if (costOf(context, only, type) < cost::kImpossible) return coerce(context, only, type);
    if (isInterface(only->type) && context.conforms(type, only->type))
      return context.make(ExprKind::Recast, type, loc, {only});
  }
  if (type->is(TypeKind::Tuple) && std::ranges::any_of(arguments, isPack, &Expr::type))
    return context.make(ExprKind::Construct, type, loc,
                        {coerce(context, gather(context, arguments, loc), type->element())});
  if (type->is(TypeKind::Array) || type->is(TypeKind::Tuple) || (isShaped(type) && !context.isNumeric(type)))
    return readAll(context, type, arguments, loc);
  if (only != nullptr && only->is(ExprKind::Braces))
    return coerce(context, only, context.optionalValue(type) != nullptr ? context.optionalValue(type) : type);
  if (!constructors.candidates.empty() && !context.isNumeric(type)) failToMatch(context, constructors, arguments);
  Types types;
  for (const Expr* each : arguments) types.push_back(each->type);
  fail(loc, "`{}` cannot be made from ({})", spell(type), spell(types));
}

Expr* constructGeneric(Context& context, const Meaning& generic, const Exprs& arguments) {
  const Candidate& named = generic.candidates[0];
  Decl* decl = context.model().resolve(named.ref.decl);
  for (const Decl* scope = context.decl(); scope != nullptr; scope = scope->parent)
    if (scope == decl) return construct(context, asType(context, generic), arguments, generic.loc, Construction::Call);
  Meaning constructors{.loc = generic.loc, .name = generic.name};
  for (Decl* each : decl->named("__init")) constructors.candidates.push_back({{each, named.ref.args}});
  if (Expr* made = tryCall(context, constructors, arguments)) return made;

  Bindings bindings(named.ref.args, decl->arity());
  const Decls fields = decl->is(DeclKind::Struct) ? constructedFields(*context.model().define(decl)) : Decls();
  for (size_t i = 0; i < std::min(fields.size(), arguments.size()); ++i)
    inferFromArgument(context, fields[i]->type, arguments[i], bindings);
  if (fields.empty() || !context.complete(decl, bindings))
    return construct(context, asType(context, generic), arguments, generic.loc, Construction::Call);
  requireConstraints(context, {decl, bindings.args}, generic.loc);
  return construct(context, context.types().nominal(decl, bindings.args), arguments, generic.loc, Construction::Call);
}

}  // namespace ombre::sema
