#include "front/sema/aggregates.h"

#include <algorithm>

#include "base/limits.h"
#include "front/sema/calls.h"
#include "front/sema/construction.h"
#include "front/sema/conversions.h"
#include "front/sema/expressions.h"
#include "front/sema/overloads.h"
#include "front/sema/places.h"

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

/// Those that a list of values fills in order, when the implicit constructor does not fit it. One value fills a whole
/// word of bit fields.
Decls listedFields(const Decl& type) {
  return std::ranges::any_of(type.members, isBitField) ? type.fields : constructedFields(type);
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

}  // namespace

bool isBitField(const Decl* field) { return field->bits.storage != nullptr; }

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

Expr* readAll(Context& context, Type type, const Exprs& elements, SourceLoc loc) {
  Cursor cursor = elements;
  Expr* whole = readAggregate(context, type, cursor, loc);
  if (!cursor.empty()) fail(cursor[0]->loc, "`{}` has no room for this value", spell(type));
  return whole;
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
