#include <algorithm>

#include "base/limits.h"
#include "front/sema/checker.h"

namespace ombre::sema {
namespace {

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

/// Those that braces and the implicit constructor give values to: it is as visible as it can be, and takes the
/// fields that are no less so.
Decls constructedFields(const Decl& type) {
  Decls fields = declaredFields(type);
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

}  // namespace

Meaning Checker::constructorsOf(Type type, SourceLoc loc) {
  Meaning constructors{
      .loc = loc, .name = type->decl != nullptr ? type->decl->name : "__init", .candidates = members(type, "__init")};
  std::erase_if(constructors.candidates, [&](const Candidate& each) {
    return !canSee(*each.ref.decl) || (each.ref.decl->isRequirement() && !isAbstract(type));
  });
  return constructors;
}

Expr* Checker::construct(Type type, const Exprs& arguments, SourceLoc loc, Construction how) {
  type = reduce(type);
  Expr* only = arguments.size() == 1 ? arguments[0] : nullptr;
  if (type->is(ir::kVoid)) {
    Exprs effects = arguments;
    return effects.empty() ? make(ExprKind::Zero, type, loc) : make(ExprKind::Sequence, type, loc, std::move(effects));
  }
  if (only != nullptr && only->type == type)
    return only->assignable ? make(ExprKind::Sequence, type, loc, {only}) : only;
  if (!arguments.empty() && (isNumeric(type) || isEnum(type))) {
    if (Expr* number = constructNumber(type, arguments, loc, how)) return number;
  }
  if (type->is(TypeKind::Struct) && optionalValue(type) == nullptr) return constructStruct(type, arguments, loc, how);

  const Meaning constructors = constructorsOf(type, loc);
  const bool isZero =
      arguments.empty() || (how == Construction::Cast && isLiteralZero(only != nullptr ? only : arguments[0]));
  if (!isNumeric(type) || !arguments.empty()) {
    if (Expr* made = isInterface(type) ? nullptr : tryCall(constructors, arguments)) return made;
  }
  if (isZero) return defaultValue(type, loc);
  if (only != nullptr && !only->is(ExprKind::Braces)) {
    if (Expr* cast = builtInCast(only, type)) return cast;
    if (costOf(only, type) < cost::kImpossible) return coerce(only, type);
    if (isInterface(only->type) && conforms(type, only->type)) return make(ExprKind::Recast, type, loc, {only});
  }
  if (type->is(TypeKind::Tuple) && std::ranges::any_of(arguments, isPack, &Expr::type))
    return make(ExprKind::Construct, type, loc, {coerce(gather(arguments, loc), type->element())});
  if (type->is(TypeKind::Array) || type->is(TypeKind::Tuple)) return readAll(type, arguments, loc);
  if (only != nullptr && only->is(ExprKind::Braces))
    return coerce(only, optionalValue(type) != nullptr ? optionalValue(type) : type);
  if (!constructors.candidates.empty() && !isNumeric(type)) failToMatch(constructors, arguments);
  Types types;
  for (const Expr* each : arguments) types.push_back(each->type);
  fail(loc, "`{}` cannot be made from ({})", spell(type), spell(types));
}

Expr* Checker::constructStruct(Type type, const Exprs& arguments, SourceLoc loc, Construction how) {
  Expr* only = arguments.size() == 1 ? arguments[0] : nullptr;
  if (arguments.empty() && how == Construction::Braces) return defaultValue(type, loc);
  const Meaning constructors = constructorsOf(type, loc);
  if (Expr* made = tryCall(constructors, arguments)) return made;
  if (arguments.empty()) return defaultValue(type, loc);
  if (only != nullptr && how == Construction::Cast && isLiteralZero(only)) return make(ExprKind::Zero, type, loc);
  if (only != nullptr && !only->is(ExprKind::Braces)) {
    if (how != Construction::Braces && costOf(only, type) < cost::kImpossible) return coerce(only, type);
    if (isInterface(only->type) && how == Construction::Cast) return make(ExprKind::Recast, type, loc, {only});
  }
  if (std::ranges::any_of(type->decl->named("__init"), takesArguments)) {
    if (constructors.candidates.empty()) fail(loc, "no constructor of `{}` is visible from here", spell(type));
    failToMatch(constructors, arguments);
  }

  // One value for each field is the implicit constructor. Anything else is read as C would.
  const Decls fields = constructedFields(*model_.define(type->decl));
  bool fits = arguments.size() <= fields.size();
  for (size_t i = 0; fits && i < fields.size(); ++i) {
    const Type wanted = typeOf({fields[i], type->args});
    fits = i < arguments.size() ? arguments[i]->is(ExprKind::Braces) || costOf(arguments[i], wanted) < cost::kImpossible
                                : hasInitialiser(fields[i]);
  }
  if (!fits) return readAll(type, arguments, loc);
  std::map<Decl*, Expr*> given;
  for (size_t i = 0; i < arguments.size(); ++i)
    given[fields[i]] = coerce(arguments[i], typeOf({fields[i], type->args}));
  return assemble(type, given, loc);
}

Expr* Checker::constructGeneric(const Meaning& generic, const Exprs& arguments) {
  const Candidate& named = generic.candidates[0];
  Decl* decl = model_.resolve(named.ref.decl);
  for (const Decl* scope = context_; scope != nullptr; scope = scope->parent)
    if (scope == decl) return construct(asType(generic), arguments, generic.loc, Construction::Call);
  Meaning constructors{.loc = generic.loc, .name = generic.name};
  for (Decl* each : decl->named("__init")) constructors.candidates.push_back({{each, named.ref.args}});
  if (Expr* made = tryCall(constructors, arguments)) return made;

  Bindings bindings(named.ref.args, decl->arity());
  const Decls fields = decl->is(DeclKind::Struct) ? constructedFields(*model_.define(decl)) : Decls();
  for (size_t i = 0; i < std::min(fields.size(), arguments.size()); ++i)
    inferFromArgument(fields[i]->type, arguments[i], bindings);
  if (fields.empty() || !complete(decl, bindings))
    return construct(asType(generic), arguments, generic.loc, Construction::Call);
  requireConstraints({decl, bindings.args}, generic.loc);
  return construct(types_.nominal(decl, bindings.args), arguments, generic.loc, Construction::Call);
}

Expr* Checker::readElement(Type type, Cursor& cursor, SourceLoc loc) {
  const Deeper deeper(model_, loc);
  Expr* next = cursor.front();
  const bool isPlainStruct = type->is(TypeKind::Struct) && !type->decl->marked("__resource") &&
                             optionalValue(type) == nullptr &&
                             std::ranges::none_of(type->decl->named("__init"), takesArguments);
  const bool hasParts = isShaped(type) || type->is(TypeKind::Array) || type->is(TypeKind::Tuple) || isPlainStruct;
  const bool spreads = isShaped(type) && !isShaped(next->type);
  if (!hasParts || next->is(ExprKind::Braces) || (!spreads && costOf(next, type) < cost::kImpossible)) {
    cursor = cursor.subspan(1);
    const bool constructs =
        type->is(TypeKind::Struct) && !next->is(ExprKind::Braces) && costOf(next, type) >= cost::kImpossible;
    return constructs ? construct(type, {next}, next->loc, Construction::Braces) : coerce(next, type);
  }
  return readAggregate(type, cursor, loc);
}

Expr* Checker::readAggregate(Type type, Cursor& cursor, SourceLoc loc) {
  if (type->is(TypeKind::Struct)) {
    std::map<Decl*, Expr*> given;
    for (Decl* each : constructedFields(*model_.define(type->decl)))
      if (!cursor.empty()) given[each] = readElement(typeOf({each, type->args}), cursor, loc);
    return assemble(type, given, loc);
  }
  Exprs parts;
  if (type->is(TypeKind::Tuple)) {
    if (!type->element()->is(TypeKind::Pack)) fail(loc, "`{}` is made from a pack", spell(type));
    for (const Type each : type->element()->args)
      parts.push_back(cursor.empty() ? defaultValue(each, loc) : readElement(each, cursor, loc));
    return make(ExprKind::Construct, type, loc, std::move(parts));
  }
  const Type size = type->args[1];
  const Type part =
      type->is(TypeKind::Matrix) ? types_.make(TypeKind::Vector, {type->element(), type->args[2]}) : type->element();
  while (!cursor.empty() && (size->generic || parts.size() < size->bits)) {
    const size_t before = cursor.size();
    const bool isPackOfParts = isPack(cursor[0]->type) && types_.each(cursor[0]->type) == part;
    parts.push_back(isPackOfParts ? std::exchange(cursor, cursor.subspan(1))[0] : readElement(part, cursor, loc));
    if (cursor.size() == before) break;
  }
  // An array that is past the limit is refused when it is lowered.
  if (!size->generic && size->bits <= limits::kLocalElements && needsInitialising(part))
    parts.resize(size->bits, defaultValue(part, loc));
  return make(ExprKind::Construct, type, loc, std::move(parts));
}

Expr* Checker::readAll(Type type, const Exprs& elements, SourceLoc loc) {
  Cursor cursor = elements;
  Expr* whole = readAggregate(type, cursor, loc);
  if (!cursor.empty()) fail(cursor[0]->loc, "`{}` has no room for this value", spell(type));
  return whole;
}

Expr* Checker::assemble(Type type, const std::map<Decl*, Expr*>& given, SourceLoc loc) {
  const Deeper deeper(model_, loc);
  const Decls fields = declaredFields(*model_.define(type->decl));
  std::map<Type, Expr*> defaults;
  const auto valueOf = [&](Decl* each, Expr* self) {
    if (const auto found = given.find(each); found != given.end()) return found->second;
    const Type fieldType = typeOf({each, type->args});
    if (!hasInitialiser(each)) {
      Expr*& shared = defaults[fieldType];
      return shared != nullptr ? shared : shared = defaultValue(fieldType, loc);
    }
    Expr* initial = make(ExprKind::Initial, fieldType, loc, self != nullptr ? Exprs{self} : Exprs());
    initial->ref = {each, type->args};
    return initial;
  };
  const bool goesInOrder = std::ranges::any_of(fields, [&](Decl* each) {
    return each->bits.storage != nullptr || (!given.contains(each) && model_.define(each)->usesThis);
  });
  Exprs parts;
  if (!goesInOrder) {
    for (Decl* each : fields) parts.push_back(valueOf(each, nullptr));
    return make(ExprKind::Construct, type, loc, std::move(parts));
  }
  return bindOnce(ExprKind::Let, make(ExprKind::Zero, type, loc), [&](Expr* self) {
    requireAssignable(self);
    for (Decl* each : fields) {
      Expr* place = field(self, model_.define(each), loc);
      parts.push_back(make(ExprKind::Assign, place->type, loc, {place, valueOf(each, self)}));
    }
    parts.push_back(self);
    return make(ExprKind::Sequence, type, loc, std::move(parts));
  });
}

bool Checker::needsInitialising(Type type) {
  if (type->is(TypeKind::Array)) return needsInitialising(type->element());
  if (isAbstract(type)) return dynamicRoot(type) == nullptr && !isPack(type) && bestMatch(constructorsOf(type, {}), {});
  if (!type->is(TypeKind::Struct)) return false;
  const Deeper deeper(model_, type->decl->loc);
  const auto [known, isNew] = model_.initialisedTypes.try_emplace(type, false);
  if (!isNew) return known->second;
  const Meaning constructors = constructorsOf(type, type->decl->loc);
  const auto needs = [&](Decl* each) { return hasInitialiser(each) || needsInitialising(typeOf({each, type->args})); };
  const bool isDefaulted =
      std::ranges::any_of(type->decl->bases, [&](Type each) { return model_.isCore(each, "IDefaultInitializable"); });
  return known->second = isDefaulted || bestMatch(constructors, {}) ||
                         std::ranges::any_of(declaredFields(*model_.define(type->decl)), needs);
}

Expr* Checker::defaultValue(Type type, SourceLoc loc) {
  if (!needsInitialising(type)) return make(ExprKind::Zero, type, loc);
  if (type->is(TypeKind::Array)) return make(ExprKind::Repeat, type, loc, {defaultValue(type->element(), loc)});
  const Meaning constructors = constructorsOf(type, loc);
  const std::optional<Match> found = bestMatch(constructors, {});
  if (found && found->ref.decl != function_.decl) return apply(*found, constructors);
  return isAbstract(type) ? make(ExprKind::Zero, type, loc) : assemble(type, {}, loc);
}

Type Checker::sizedBy(Type declared, Expr* value) {
  if (!isUnsized(declared)) return declared;
  if (!value->is(ExprKind::Braces))
    return value->type->is(TypeKind::Array) && value->type->element() == declared->element() ? value->type : declared;
  Type element = declared->element();
  if (!value->operands.empty()) element = sizedBy(element, value->operand());
  const Exprs parts =
      readAll(types_.rebuild(declared, {element, declared->args[1]}), value->operands, value->loc)->operands;
  Type size = types_.integer(std::ssize(parts));
  if (parts.size() == 1 && isPack(parts[0]->type))
    size = query(Query::CountOf, {parts[0]->type->is(TypeKind::Expand) ? parts[0]->type->args[1] : parts[0]->type});
  return types_.make(TypeKind::Array, {element, size});
}

}  // namespace ombre::sema
