#include <algorithm>

#include "front/sema/checker.h"

namespace ombre::sema {
namespace {

/// Not a Refusal, so that it passes each attempt on the way out of a function's body.
struct Unsupported {
  SourceLoc loc;
  std::string text;
};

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

}  // namespace

void Checker::checkDefinition() {
  Decl* decl = context_;
  switch (decl->kind) {
    case DeclKind::Struct: return checkFields();
    case DeclKind::Enumerator: return checkEnumerator();
    case DeclKind::TypeParameter:
    case DeclKind::ValueParameter:
      if (const syntax::Expr* fallback = decl->syntax->to<syntax::GenericParameterDecl>().defaultValue)
        decl->constant = genericArgument(*fallback);
      return;
    case DeclKind::Field:
    case DeclKind::Global:
    case DeclKind::Local:
      if (decl->value == nullptr) checkInitialiser();
      return;
    case DeclKind::Function:
      checkRules();
      for (Decl* each : decl->parameters) model_.attempt([&] { model_.define(each); });
      if (decl->syntax->to<syntax::FunctionDecl>().body == nullptr) return;
      return checkBodyIfSupported();
    default: return;
  }
}

void Checker::checkFields() {
  Decl* type = context_;
  Decls fields;
  const auto store = [&](Decl* field) {
    Decl* held = embeddedStruct(field->type);
    if (held != nullptr && held->definition == Progress::Begun && (!field->type->generic || field->type->decl == type))
      fail(field->loc, "`{}` would contain itself; use a pointer", nameOf(*type));
    if (held != nullptr && !held->isBuiltIn()) model_.define(held);
    field->index = static_cast<uint32_t>(fields.size());
    return fields.emplace_back(field);
  };
  if (!type->bases.empty() && type->bases[0]->is(TypeKind::Struct))
    store(model_.synthesise(DeclKind::Field, kBaseField, type, type->loc, type->bases[0]));

  // Neighbouring bit fields share a word, which is as wide as the widest of their types.
  Decl* word = nullptr;
  uint32_t used = 0;
  for (Decl* field : Decls(type->members)) {
    if (!field->is(DeclKind::Field)) continue;
    const Type declared = typeOf({field, model_.ownArguments(type)});
    const syntax::Expr* bits = field->syntax->to<syntax::VariableDecl>().bitWidth;
    if (bits == nullptr) {
      store(field);
      word = nullptr;
      continue;
    }
    if (!declared->is(TypeKind::Scalar) || !isInteger(declared)) fail(field->loc, "a bit field must be an integer");
    const int64_t width = integer(*bits);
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
      word = store(model_.synthesise(DeclKind::Field, model_.keep(fmt::format("$bits_{}", field->name)), type,
                                     field->loc, declared));
      used = 0;
    }
    word->type = types_.scalar(unsignedOfWidth(room));
    field->bits = {word, used, static_cast<uint32_t>(width)};
    used += field->bits.width;
  }
  type->fields = std::move(fields);
}

void Checker::checkEnumerator() {
  // Each counts on from the one before, so those are settled first, and without a chain of calls.
  Decl* type = context_->parent;
  while (type->index < type->members.size() && type->members[type->index] != context_) {
    Decl* earlier = type->members[type->index];
    if (earlier->definition == Progress::Begun) break;
    if (earlier->definition == Progress::NotBegun) model_.attempt([&] { model_.define(earlier); });
    if (type->index < type->members.size() && type->members[type->index] == earlier) ++type->index;
  }
  const size_t position =
      std::find(type->members.begin() + type->index, type->members.end(), context_) - type->members.begin();
  const Decl* previous = position > 0 && position < type->members.size() ? type->members[position - 1] : nullptr;
  const ir::TypeId tag = type->type->scalar;
  const bool isFlags = type->marked("Flags");
  Type number = types_.integer(isFlags ? 1 : 0);
  if (const syntax::Expr* given = context_->syntax->to<syntax::VariableDecl>().value) {
    number = requireTerm(convert(value(*given), type->type));
  } else if (previous != nullptr && previous->constant != nullptr) {
    const bool doubles = isFlags && previous->constant != types_.integer(0);
    number = types_.operation(doubles ? ir::Op::Shl : ir::Op::Add, tag == ir::kBool ? ir::kI32 : tag,
                              {previous->constant, types_.integer(1)});
  }
  context_->constant = number;
}

void Checker::checkInitialiser() {
  Decl* decl = context_;
  const Scope scope(*this, decl->loc, decl->loc);
  if (decl->is(DeclKind::Field)) {
    Decl* type = decl->parent;
    if (type->self == nullptr)
      type->self = model_.synthesise(DeclKind::Local, "this", type, type->loc, model_.selfType(type));
    addLocal(type->self);
  }
  checkVariable(decl, decl->syntax->to<syntax::VariableDecl>());
}

void Checker::checkVariable(Decl* variable, const syntax::VariableDecl& source) {
  Type declared = variable->type;
  if (declared == nullptr && source.type != nullptr) declared = type(*source.type);
  if (declared != nullptr && declared->is(ir::kVoid)) fail(source.loc, "a variable cannot be `void`");
  if (declared != nullptr && !isUnsized(declared)) variable->type = declared;
  if (source.value == nullptr) {
    if (declared == nullptr) fail(source.loc, "`{}` needs a type or a value", source.name);
    if (variable->is(DeclKind::Local) && isUnsized(declared))
      fail(source.loc, "the array `{}` needs a size", source.name);
    variable->type = declared;
    const bool isOwnStorage = variable->is(DeclKind::Local) || (variable->has(Modifier::Static) && !variable->isConst);
    if (isOwnStorage && !declared->is(TypeKind::Array) && needsInitialising(declared))
      variable->value = defaultValue(declared, source.loc);
    return;
  }

  Expr* initial = value(*source.value);
  variable->type = declared != nullptr ? sizedBy(declared, initial) : initial->type;
  if (variable->type->is(TypeKind::Unknown) || variable->type->is(TypeKind::None) ||
      variable->type->is(TypeKind::Null) || (variable->type->is(ir::kVoid) && !variable->is(DeclKind::Local))) {
    variable->type = nullptr;
    fail(source.loc, "this value does not say what type `{}` has; write the type", source.name);
  }
  variable->value = coerce(initial, variable->type);
  const bool isDefault =
      variable->is(DeclKind::Field) || std::ranges::count(variable->parent->parameters, variable) > 0;
  if (variable->isConst && !isDefault) variable->constant = termOf(variable->value);
}

Stmts Checker::initialiseFields(Decl* constructor) {
  const SourceLoc loc = constructor->loc;
  const Type type = constructor->self->type;
  Stmts statements{declaration(constructor->self, nullptr)};
  if (!type->is(TypeKind::Struct)) return statements;
  Decls fields = model_.define(type->decl)->fields;
  std::ranges::copy_if(type->decl->members, std::back_inserter(fields),
                       [](const Decl* each) { return each->bits.width > 0; });
  for (Decl* each : fields) {
    Expr* self = useLocal(constructor->self, loc);
    Expr* place = field(self, each, loc);
    Expr* initial = nullptr;
    if (each->syntax != nullptr && each->syntax->to<syntax::VariableDecl>().value != nullptr) {
      initial = make(ExprKind::Initial, place->type, loc, {self});
      initial->ref = {model_.define(each), type->args};
    } else if (each->syntax == nullptr || needsInitialising(place->type)) {
      initial = defaultValue(place->type, loc);
    }
    if (initial != nullptr)
      statements.push_back(make(StmtKind::Expr, loc, make(ExprKind::Assign, place->type, loc, {place, initial})));
  }
  return statements;
}

void Checker::failAsUnsupported(SourceLoc loc, std::string text) const {
  if (defersUnsupported_) throw Unsupported{loc, std::move(text)};
  throw Refusal(loc, std::move(text));
}

void Checker::checkBodyIfSupported() {
  const Override deferring(defersUnsupported_, true);
  try {
    checkBody();
  } catch (const Unsupported& what) {
    context_->unsupported = model_.keep(what.text);
    context_->body = make(StmtKind::Block, what.loc);
  }
}

void Checker::checkBody() {
  Decl* function = context_;
  const syntax::BlockStmt& source = *function->syntax->to<syntax::FunctionDecl>().body;
  const Override state(function_, FunctionState{function});
  const Scope scope(*this, function->loc, source.end);
  const size_t failures = model_.failures;
  if (function->self != nullptr && !function->parent->isLambda) addLocal(function->self);
  for (Decl* each : function->parameters) addLocal(each);

  Stmts body = function->isConstructor() ? initialiseFields(function) : Stmts();
  if (function->error != nullptr) {
    Expr* error = useLocal(function->error, function->loc);
    body.push_back(
        make(StmtKind::Expr, function->loc, assign(error, make(ExprKind::Zero, error->type, error->loc), error->loc)));
  }
  // What cannot be copied is built where the caller wants it.
  const Type result = function->signature.result;
  const bool buildsInPlace = result != nullptr && result->decl != nullptr &&
                             result->decl->marked("__NonCopyableType") && !function->isConstructor();
  if (buildsInPlace) {
    addLocal(model_.synthesise(DeclKind::Local, "__return_val", function, function->loc, result));
    body.push_back(declaration(locals_.back(), nullptr));
  }
  statement(source, body);
  if (function->signature.result == nullptr) function->signature.result = voidType();
  if (function->isConstructor() || buildsInPlace) body.push_back(returning(nullptr, source.end));
  function->body = make(StmtKind::Block, source.loc, nullptr, std::move(body));

  if (model_.failures != failures || function->isBuiltIn()) return;
  if (!function->signature.result->is(ir::kVoid) && fallsThrough({function->body})) {
    model_.report({source.end, fmt::format("`{}` may reach its end without returning a value", function->name),
                   "missing-return"});
  }
  model_.soundFunctions.push_back(function);
}

}  // namespace ombre::sema
