#include "front/sema/definitions.h"

#include <algorithm>

#include "front/sema/aggregates.h"
#include "front/sema/constants.h"
#include "front/sema/conversions.h"
#include "front/sema/expressions.h"
#include "front/sema/foreign_bodies.h"
#include "front/sema/jumps.h"
#include "front/sema/locals.h"
#include "front/sema/places.h"
#include "front/sema/rules.h"
#include "front/sema/statements.h"
#include "front/sema/types.h"

namespace ombre::sema {
namespace {

/// The struct that a field of this type holds whole, or null.
Decl* embeddedStruct(Type type) {
  while (type->is(TypeKind::Array)) type = type->element();
  return type->is(TypeKind::Struct) ? type->decl : nullptr;
}

ir::TypeId unsignedOfWidth(uint32_t width) {
  for (const ir::Kind kind : {ir::Kind::U8, ir::Kind::U16, ir::Kind::U32})
    if (width <= ir::bitWidth(ir::scalarType(kind))) return ir::scalarType(kind);
  return ir::kU64;
}

void checkFields(Context& context) {
  Decl* type = context.decl();
  Decls fields;
  const auto store = [&](Decl* field) {
    Decl* held = embeddedStruct(field->type);
    if (held != nullptr && held->definition == Progress::Begun && (!field->type->generic || field->type->decl == type))
      fail(field->loc, "`{}` would contain itself; use a pointer", nameOf(*type));
    if (held != nullptr && !held->isBuiltIn()) context.model().define(held);
    field->index = static_cast<uint32_t>(fields.size());
    return fields.emplace_back(field);
  };
  if (!type->bases.empty() && type->bases[0]->is(TypeKind::Struct))
    store(context.model().synthesise(DeclKind::Field, kBaseField, type, type->loc, type->bases[0]));

  // Neighbouring bit fields share a word, which is as wide as the widest of their types.
  Decl* word = nullptr;
  uint32_t used = 0;
  for (Decl* field : Decls(type->members)) {
    if (!field->is(DeclKind::Field)) continue;
    const Type declared = context.typeOf({field, context.model().ownArguments(type)});
    const syntax::Expr* bits = field->syntax->to<syntax::VariableDecl>().bitWidth;
    if (bits == nullptr) {
      store(field);
      word = nullptr;
      continue;
    }
    if (!declared->is(TypeKind::Scalar) || !context.isInteger(declared))
      fail(field->loc, "a bit field must be an integer");
    const int64_t width = checkInteger(context, *bits);
    uint32_t room = ir::bitWidth(declared->scalar);
    if (width < 0 || width > room) fail(bits->loc, "a bit field of `{}` has at most {} bits", spell(declared), room);
    if (word != nullptr) room = std::max(room, ir::bitWidth(word->type->scalar));
    if (width == 0) {
      word = nullptr;
      field->bits.storage = field;
      continue;
    }
    if (word == nullptr || used + width > room) {
      room = ir::bitWidth(declared->scalar);
      word = store(context.model().synthesise(
          DeclKind::Field, context.model().keep(fmt::format("$bits_{}", field->name)), type, field->loc, declared));
      used = 0;
    }
    word->type = context.types().scalar(unsignedOfWidth(room));
    field->bits = {word, used, static_cast<uint32_t>(width)};
    used += field->bits.width;
  }
  type->fields = std::move(fields);
}

void checkEnumerator(Context& context) {
  // Each counts on from the one before, so those are settled first, and without a chain of calls.
  Decl* type = context.decl()->parent;
  while (type->index < type->members.size() && type->members[type->index] != context.decl()) {
    Decl* earlier = type->members[type->index];
    if (earlier->definition == Progress::Begun) break;
    if (earlier->definition == Progress::NotBegun) context.model().attempt([&] { context.model().define(earlier); });
    if (type->index < type->members.size() && type->members[type->index] == earlier) ++type->index;
  }
  const size_t position =
      std::find(type->members.begin() + type->index, type->members.end(), context.decl()) - type->members.begin();
  const Decl* previous = position > 0 && position < type->members.size() ? type->members[position - 1] : nullptr;
  const ir::TypeId tag = type->type->scalar;
  const bool isFlags = type->marked("Flags");
  Type number = context.types().integer(isFlags ? 1 : 0);
  if (const syntax::Expr* given = context.decl()->syntax->to<syntax::VariableDecl>().value) {
    number = requireTerm(context, convert(context, checkValue(context, *given), type->type));
  } else if (previous != nullptr && previous->constant != nullptr) {
    const bool doubles = isFlags && previous->constant != context.types().integer(0);
    number = context.types().operation(doubles ? ir::Op::Shl : ir::Op::Add, tag == ir::kBool ? ir::kI32 : tag,
                                       {previous->constant, context.types().integer(1)});
  }
  context.decl()->constant = number;
}

Stmts initialiseFields(Context& context, Decl* constructor) {
  const SourceLoc loc = constructor->loc;
  const Type type = constructor->self->type;
  Stmts statements{makeDeclaration(context, constructor->self, nullptr)};
  if (!type->is(TypeKind::Struct)) return statements;
  Decls fields = context.model().define(type->decl)->fields;
  std::ranges::copy_if(type->decl->members, std::back_inserter(fields),
                       [](const Decl* each) { return each->bits.width > 0; });
  for (Decl* each : fields) {
    Expr* self = useLocal(context, constructor->self, loc);
    Expr* place = fieldOf(context, self, each, loc);
    Expr* initial = nullptr;
    if (each->syntax != nullptr && each->syntax->to<syntax::VariableDecl>().value != nullptr) {
      initial = context.make(ExprKind::Initial, place->type, loc, {self});
      initial->ref = {context.model().define(each), type->args};
    } else if (each->syntax == nullptr || needsInitialising(context, place->type)) {
      initial = defaultValue(context, place->type, loc);
    }
    if (initial != nullptr)
      statements.push_back(
          context.make(StmtKind::Expr, loc, context.make(ExprKind::Assign, place->type, loc, {place, initial})));
  }
  return statements;
}

/// The same, but a body that needs what is not supported is refused only if it is used.
void checkBodyIfSupported(Context& context) {
  try {
    checkBody(context);
  } catch (const Unsupported& what) {
    context.decl()->unsupported = context.model().keep(what.message.text);
    context.decl()->body = context.make(StmtKind::Block, what.message.loc);
  }
}

}  // namespace

void checkDefinition(Context& context) {
  Decl* decl = context.decl();
  switch (decl->kind) {
    case DeclKind::Struct: return checkFields(context);
    case DeclKind::Enumerator: return checkEnumerator(context);
    case DeclKind::TypeParameter:
    case DeclKind::ValueParameter:
      if (const syntax::Expr* fallback = decl->syntax->to<syntax::GenericParameterDecl>().defaultValue)
        decl->constant = genericArgument(context, *fallback);
      return;
    case DeclKind::Field:
    case DeclKind::Global:
    case DeclKind::Local:
      if (decl->value == nullptr) checkInitialiser(context);
      return;
    case DeclKind::Function:
      checkRules(context);
      for (Decl* each : decl->parameters) context.model().attempt([&] { context.model().define(each); });
      if (decl->syntax->to<syntax::FunctionDecl>().body == nullptr) return supplyForeignBody(context);
      return checkBodyIfSupported(context);
    default: return;
  }
}

void checkInitialiser(Context& context) {
  Decl* decl = context.decl();
  const Scope scope(context, decl->loc, decl->loc);
  if (decl->is(DeclKind::Field)) {
    Decl* type = decl->parent;
    if (type->self == nullptr)
      type->self = context.model().synthesise(DeclKind::Local, "this", type, type->loc, context.model().selfType(type));
    addLocal(context, type->self);
  }
  checkVariable(context, decl, decl->syntax->to<syntax::VariableDecl>());
}

void checkVariable(Context& context, Decl* variable, const syntax::VariableDecl& source) {
  Type declared = variable->type;
  if (declared == nullptr && source.type != nullptr) declared = checkType(context, *source.type);
  if (declared != nullptr && declared->is(ir::kVoid)) fail(source.loc, "a variable cannot be `void`");
  if (declared != nullptr && !isUnsized(declared)) variable->type = declared;
  if (source.value == nullptr) {
    if (declared == nullptr) fail(source.loc, "`{}` needs a type or a value", source.name);
    if (variable->is(DeclKind::Local) && isUnsized(declared))
      fail(source.loc, "the array `{}` needs a size", source.name);
    variable->type = declared;
    const bool isOwnStorage = variable->is(DeclKind::Local) || (variable->has(Modifier::Static) && !variable->isConst);
    const bool isZeroed =
        context.model().dialect().zeroInitialise && !variable->isBuiltIn() && dynamicRoot(declared) == nullptr;
    if (isOwnStorage && !variable->has(Modifier::GroupShared) &&
        (isZeroed || (!declared->is(TypeKind::Array) && needsInitialising(context, declared))))
      variable->value = defaultValue(context, declared, source.loc);
    return;
  }

  if (variable->has(Modifier::GroupShared))
    fail(source.loc, "a `groupshared` variable cannot have an initialiser; let one thread assign it, before a barrier");
  Expr* initial = checkValue(context, *source.value);
  variable->type = declared != nullptr ? sizedBy(context, declared, initial) : initial->type;
  if (variable->type->is(TypeKind::Unknown) || variable->type->is(TypeKind::None) ||
      variable->type->is(TypeKind::Null) || (variable->type->is(ir::kVoid) && !variable->is(DeclKind::Local))) {
    variable->type = nullptr;
    fail(source.loc, "this value does not say what type `{}` has; write the type", source.name);
  }
  variable->value = coerce(context, initial, variable->type);
  const bool isDefault =
      variable->is(DeclKind::Field) || std::ranges::count(variable->parent->parameters, variable) > 0;
  if (variable->isConst && !isDefault) variable->constant = termOf(context, variable->value);
}

void checkBody(Context& context) {
  Decl* function = context.decl();
  const syntax::BlockStmt& source = *function->syntax->to<syntax::FunctionDecl>().body;
  const Override state(context.function, FunctionState{function});
  const Scope scope(context, function->loc, source.end);
  const size_t failures = context.model().failures;
  if (function->self != nullptr && !function->parent->isLambda) addLocal(context, function->self);
  for (Decl* each : function->parameters) addLocal(context, each);

  Stmts body = function->isConstructor() ? initialiseFields(context, function) : Stmts();
  if (function->error != nullptr) {
    Expr* error = useLocal(context, function->error, function->loc);
    body.push_back(
        context.make(StmtKind::Expr, function->loc,
                     assign(context, error, context.make(ExprKind::Zero, error->type, error->loc), error->loc)));
  }
  // What cannot be copied is built where the caller wants it.
  const Type result = function->signature.result;
  const bool buildsInPlace = result != nullptr && result->decl != nullptr &&
                             result->decl->marked("__NonCopyableType") && !function->isConstructor();
  if (buildsInPlace) {
    addLocal(context, context.model().synthesise(DeclKind::Local, "__return_val", function, function->loc, result));
    body.push_back(makeDeclaration(context, context.locals.all.back(), nullptr));
  }
  appendStatement(context, source, body);
  if (function->signature.result == nullptr) function->signature.result = context.voidType();
  if (function->isConstructor() || buildsInPlace) body.push_back(makeReturn(context, nullptr, source.end));
  function->body = context.make(StmtKind::Block, source.loc, nullptr, std::move(body));

  if (context.model().failures != failures || function->isBuiltIn()) return;
  if (!function->signature.result->is(ir::kVoid) && fallsThrough({function->body})) {
    context.model().report({source.end, fmt::format("`{}` may reach its end without returning a value", function->name),
                            "missing-return"});
  }
}

}  // namespace ombre::sema
