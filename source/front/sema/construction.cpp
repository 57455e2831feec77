#include "front/sema/construction.h"

#include <algorithm>

#include "base/limits.h"
#include "front/sema/calls.h"
#include "front/sema/conversions.h"
#include "front/sema/expressions.h"
#include "front/sema/overloads.h"
#include "front/sema/packs.h"
#include "front/sema/places.h"
#include "front/sema/types.h"

namespace ombre::sema {
namespace {

/// The elements of braces that are yet to be used.
using Cursor = std::span<Expr* const>;

bool hasInitialiser(const Decl* field) {
  return field->syntax != nullptr && field->syntax->to<syntax::VariableDecl>().value != nullptr;
}

/// A struct's base and then its fields, with bit fields in place of their words.
Decls declaredFields(const Decl& type) {
  Decls fields;
  if (!type.fields.empty() && type.fields[0]->name == kBaseField && type.first(kBaseField) == nullptr)
    fields.push_back(type.fields[0]);
  std::ranges::copy_if(type.members, std::back_inserter(fields),
                       [](const Decl* each) { return each->is(DeclKind::Field); });
  return fields;
}

bool isBitField(const Decl* field) { return field->bits.storage != nullptr; }

/// Those that the implicit constructor gives values to: it is as visible as it can be, and takes the fields that are
/// no less so, but no bit field.
Decls constructedFields(const Decl& type) {
  Decls fields = declaredFields(type);
  std::erase_if(fields, isBitField);
  Visibility visibility = type.visibility;
  for (const Decl* each : fields)
    if (!hasInitialiser(each)) visibility = std::min(visibility, each->visibility);
  std::erase_if(fields, [&](const Decl* each) { return each->visibility < visibility; });
  return fields;
}

bool takesArguments(const Decl* constructor) {
  return !constructor->syntax->to<syntax::FunctionDecl>().parameters.empty();
}

bool isLiteralZero(const Expr* expr) { return expr->literal && expr->term->bits == 0; }

/// Whether this is the `0` of `(S)0`.
bool meansEmptyBraces(Context& context, const Expr* operand) {
  const Module* module = context.decl()->module;
  return isLiteralZero(operand) && context.isInteger(operand->type) &&
         (module == nullptr || module->castsZeroToStructs());
}

/// Those that a list of values fills in order, when the implicit constructor does not fit it. One value fills a whole
/// word of bit fields.
Decls listedFields(const Decl& type) {
  return std::ranges::any_of(type.members, isBitField) ? type.fields : constructedFields(type);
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

Expr* readAggregate(Context& context, Type type, Cursor& cursor, SourceLoc loc);

Expr* readElement(Context& context, Type type, Cursor& cursor, SourceLoc loc) {
  const Deeper deeper(context.model(), loc);
  Expr* next = cursor.front();
  const bool isPlainStruct = type->is(TypeKind::Struct) && !type->decl->marked("__resource") &&
                             context.optionalValue(type) == nullptr &&
                             std::ranges::none_of(type->decl->named("__init"), takesArguments);
  const bool hasParts = isShaped(type) || type->is(TypeKind::Array) || type->is(TypeKind::Tuple) || isPlainStruct;
  const bool spreads = isShaped(type) && !isShaped(next->type);
  if (!hasParts || next->is(ExprKind::Braces) || (!spreads && costOf(context, next, type) < cost::kImpossible)) {
    cursor = cursor.subspan(1);
    const bool constructs =
        type->is(TypeKind::Struct) && !next->is(ExprKind::Braces) && costOf(context, next, type) >= cost::kImpossible;
    return constructs ? construct(context, type, {next}, next->loc, Construction::Braces) : coerce(context, next, type);
  }
  return readAggregate(context, type, cursor, loc);
}

Expr* assemble(Context& context, Type type, const std::map<Decl*, Expr*>& given, SourceLoc loc) {
  const Deeper deeper(context.model(), loc);
  const Decls fields = declaredFields(*context.model().define(type->decl));
  std::map<Type, Expr*> defaults;
  const auto valueOf = [&](Decl* each, Expr* self) {
    if (const auto found = given.find(each); found != given.end()) return found->second;
    const Type fieldType = context.typeOf({each, type->args});
    if (!hasInitialiser(each)) {
      Expr*& shared = defaults[fieldType];
      return shared != nullptr ? shared : shared = defaultValue(context, fieldType, loc);
    }
    Expr* initial = context.make(ExprKind::Initial, fieldType, loc, self != nullptr ? Exprs{self} : Exprs());
    initial->ref = {each, type->args};
    return initial;
  };
  const bool goesInOrder = std::ranges::any_of(fields, [&](Decl* each) {
    return each->bits.storage != nullptr || (!given.contains(each) && context.model().define(each)->usesThis);
  });
  Exprs parts;
  if (!goesInOrder) {
    for (Decl* each : fields) parts.push_back(valueOf(each, nullptr));
    return context.make(ExprKind::Construct, type, loc, std::move(parts));
  }
  return bindOnce(context, ExprKind::Let, context.make(ExprKind::Zero, type, loc), [&](Expr* self) {
    requireAssignable(self);
    Decls assigned = fields;
    std::erase_if(assigned, [&](Decl* each) { return given.contains(each->bits.storage); });
    for (Decl* each : type->decl->fields)
      if (given.contains(each) && std::ranges::count(fields, each) == 0) assigned.insert(assigned.begin(), each);
    for (Decl* each : assigned) {
      Expr* place = fieldOf(context, self, context.model().define(each), loc);
      parts.push_back(context.make(ExprKind::Assign, place->type, loc, {place, valueOf(each, self)}));
    }
    parts.push_back(self);
    return context.make(ExprKind::Sequence, type, loc, std::move(parts));
  });
}

Expr* readAggregate(Context& context, Type type, Cursor& cursor, SourceLoc loc) {
  if (type->is(TypeKind::Struct)) {
    std::map<Decl*, Expr*> given;
    for (Decl* each : listedFields(*context.model().define(type->decl)))
      if (!cursor.empty()) given[each] = readElement(context, context.typeOf({each, type->args}), cursor, loc);
    return assemble(context, type, given, loc);
  }
  Exprs parts;
  if (type->is(TypeKind::Tuple)) {
    if (!type->element()->is(TypeKind::Pack)) fail(loc, "`{}` is made from a pack", spell(type));
    for (const Type each : type->element()->args)
      parts.push_back(cursor.empty() ? defaultValue(context, each, loc) : readElement(context, each, cursor, loc));
    return context.make(ExprKind::Construct, type, loc, std::move(parts));
  }
  const Type size = type->args[1];
  const Type part = type->is(TypeKind::Matrix)
                        ? context.types().make(TypeKind::Vector, {type->element(), type->args[2]})
                        : type->element();
  while (!cursor.empty() && (size->generic || parts.size() < size->bits)) {
    const size_t before = cursor.size();
    const bool isPackOfParts = isPack(cursor[0]->type) && context.types().each(cursor[0]->type) == part;
    parts.push_back(isPackOfParts ? std::exchange(cursor, cursor.subspan(1))[0]
                                  : readElement(context, part, cursor, loc));
    if (cursor.size() == before) break;
  }
  // An array that is past the limit is refused when it is lowered.
  if (!size->generic && size->bits <= limits::kLocalElements && needsInitialising(context, part))
    parts.resize(size->bits, defaultValue(context, part, loc));
  return context.make(ExprKind::Construct, type, loc, std::move(parts));
}

Expr* readAll(Context& context, Type type, const Exprs& elements, SourceLoc loc) {
  Cursor cursor = elements;
  Expr* whole = readAggregate(context, type, cursor, loc);
  if (!cursor.empty()) fail(cursor[0]->loc, "`{}` has no room for this value", spell(type));
  return whole;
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

bool needsInitialising(Context& context, Type type) {
  if (type->is(TypeKind::Array)) return needsInitialising(context, type->element());
  if (isAbstract(type))
    return dynamicRoot(type) == nullptr && !isPack(type) && bestMatch(context, constructorsOf(context, type, {}), {});
  if (!type->is(TypeKind::Struct)) return false;
  const Deeper deeper(context.model(), type->decl->loc);
  const auto [known, isNew] = context.model().initialisedTypes.try_emplace(type, false);
  if (!isNew) return known->second;
  const Meaning constructors = constructorsOf(context, type, type->decl->loc);
  const auto needs = [&](Decl* each) {
    return hasInitialiser(each) || needsInitialising(context, context.typeOf({each, type->args}));
  };
  const bool isDefaulted = std::ranges::any_of(
      type->decl->bases, [&](Type each) { return context.model().isCore(each, "IDefaultInitializable"); });
  return known->second = isDefaulted || bestMatch(context, constructors, {}) ||
                         std::ranges::any_of(declaredFields(*context.model().define(type->decl)), needs);
}

Expr* defaultValue(Context& context, Type type, SourceLoc loc) {
  if (!needsInitialising(context, type)) return context.make(ExprKind::Zero, type, loc);
  if (type->is(TypeKind::Array))
    return context.make(ExprKind::Repeat, type, loc, {defaultValue(context, type->element(), loc)});
  const Meaning constructors = constructorsOf(context, type, loc);
  const std::optional<Match> found = bestMatch(context, constructors, {});
  if (found && found->ref.decl != context.function.decl) return applyMatch(context, *found, constructors);
  return isAbstract(type) ? context.make(ExprKind::Zero, type, loc) : assemble(context, type, {}, loc);
}

Type sizedBy(Context& context, Type declared, Expr* value) {
  if (!isUnsized(declared)) return declared;
  if (!value->is(ExprKind::Braces))
    return value->type->is(TypeKind::Array) && value->type->element() == declared->element() ? value->type : declared;
  Type element = declared->element();
  if (!value->operands.empty()) element = sizedBy(context, element, value->operand());
  const Exprs parts =
      readAll(context, context.types().rebuild(declared, {element, declared->args[1]}), value->operands, value->loc)
          ->operands;
  Type size = context.types().integer(std::ssize(parts));
  if (parts.size() == 1 && isPack(parts[0]->type))
    size = context.query(Query::CountOf,
                         {parts[0]->type->is(TypeKind::Expand) ? parts[0]->type->args[1] : parts[0]->type});
  return context.types().make(TypeKind::Array, {element, size});
}

}  // namespace ombre::sema
