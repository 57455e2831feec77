#include <algorithm>

#include "base/limits.h"
#include "front/sema/checker.h"

namespace ombre::sema {
namespace {

ir::Passing passingOf(const Decl& parameter) {
  if (parameter.has(Modifier::InOut)) return ir::Passing::InOut;
  if (parameter.has(Modifier::Out)) return ir::Passing::Out;
  if (parameter.has(Modifier::Ref)) return ir::Passing::Ref;
  return parameter.has(Modifier::ConstRef) ? ir::Passing::ConstRef : ir::Passing::In;
}

bool isMarked(const Decl& function, std::string_view attribute) {
  return function.marked(attribute) || (function.isAccessor() && function.parent->marked(attribute));
}

/// `this` is a parameter whose modifiers are spelt as attributes of the function.
syntax::Modifiers thisModifiers(const Decl& function) {
  syntax::Modifiers modifiers;
  const bool isAccessor = function.isAccessor();
  if (function.marked("__ref") || (isAccessor && function.name == "ref" && function.intrinsic.empty())) {
    modifiers.add(Modifier::Ref);
  } else if (function.marked("mutating") || (isAccessor && function.name == "set" && !function.marked("nonmutating"))) {
    modifiers.add(Modifier::InOut);
  } else if (function.marked("constref")) {
    modifiers.add(Modifier::ConstRef);
  }
  if (isMarked(function, "NoDiffThis")) modifiers.add(Modifier::NoDiff);
  return modifiers;
}

bool saysNoDiff(const syntax::Expr* type) {
  const auto* modified = type != nullptr ? type->as<syntax::ModifiedTypeExpr>() : nullptr;
  return modified != nullptr && modified->modifiers.has(Modifier::NoDiff);
}

bool mentions(Type type, Type part) {
  return type == part ||
         (type->generic && std::ranges::any_of(type->args, [&](Type each) { return mentions(each, part); }));
}

}  // namespace

void Checker::checkHeader() {
  Decl* decl = context_;
  const syntax::Decl& source = *decl->syntax;
  checkBounds();
  // An interface's `where` may name what it inherits, and the bases of anything else may rely on its `where`.
  if (decl->is(DeclKind::Interface)) checkBases(source.to<syntax::InterfaceDecl>().bases);
  checkWhere();
  switch (decl->kind) {
    case DeclKind::Using: {
      const Meaning target = meaning(*source.to<syntax::UsingDecl>().target);
      decl->link = target.space;
      if (decl->link == nullptr) fail(target.loc, "`using` needs the name of a namespace");
      return;
    }
    case DeclKind::Extension: decl->type = type(*source.to<syntax::ExtensionDecl>().target); [[fallthrough]];
    case DeclKind::Struct: return checkBases(source.to<syntax::ContainerDecl>().bases);
    case DeclKind::Enum: return checkEnumHeader();
    case DeclKind::Alias: {
      const auto* alias = source.as<syntax::AliasDecl>();
      decl->type = type(alias != nullptr ? *alias->type : *source.to<syntax::StructDecl>().alias);
      return;
    }

    case DeclKind::ValueParameter: {
      const syntax::Expr* declared = source.to<syntax::GenericParameterDecl>().type;
      decl->type = declared != nullptr ? type(*declared) : intType();
      if (isFloat(decl->type)) fail(decl->loc, "a generic value must be an integer, a bool or an enum");
      return;
    }
    case DeclKind::Enumerator: decl->type = model_.selfType(decl->parent); return;
    case DeclKind::Field:
    case DeclKind::Global: return checkVariableHeader();
    case DeclKind::Property: {
      const auto& property = source.to<syntax::PropertyDecl>();
      if (!decl->parent->isContainer()) fail(decl->loc, "a property or subscript belongs in a type");
      decl->parameters = checkParameters(property.parameters);
      decl->type = type(*property.type);
      if (saysNoDiff(property.type)) decl->modifiers.add(Modifier::NoDiff);
      return makeSignature(decl->type);
    }
    case DeclKind::Function: return checkFunctionHeader();
    default: return;
  }
}

void Checker::addConstraint(Constraint constraint, SourceLoc loc) {
  const Type bound = constraint.bound;
  if (constraint.kind == Constraint::Kind::Conforms && !isInterface(bound) && !bound->is(TypeKind::Struct) &&
      !isAbstract(bound))
    fail(loc, "`{}` is not an interface, so nothing conforms to it; use `==` to ask for that very type", spell(bound));
  if (constraint.kind == Constraint::Kind::Equals) {
    // The subject is what gets replaced, so it must be the less definite.
    const auto vagueness = [](Type type) {
      return isAbstract(type) && !type->is(TypeKind::Constant) ? type->depth + 1 : 0;
    };
    if (vagueness(bound) > vagueness(constraint.subject)) std::swap(constraint.subject, constraint.bound);
    if (constraint.subject == constraint.bound) return;
  }
  const bool isAboutThis = context_->is(DeclKind::Interface) && mentions(constraint.subject, model_.selfType(context_));
  (isAboutThis ? context_->self : context_)->constraints.push_back(constraint);
}

void Checker::checkBounds() {
  const syntax::Decl& source = *context_->syntax;
  for (Decl* parameter : context_->generics) {
    const syntax::Expr* bound = parameter->syntax->to<syntax::GenericParameterDecl>().type;
    if (parameter->is(DeclKind::TypeParameter) && bound != nullptr)
      addConstraint({.subject = types_.parameter(parameter), .bound = type(*bound)}, bound->loc);
  }
  if (const auto* associated = source.as<syntax::AssociatedTypeDecl>()) {
    const Type subject = types_.make({TypeKind::Member, model_.ownArguments(context_), context_});
    for (const syntax::Expr* bound : associated->bases)
      addConstraint({.subject = subject, .bound = type(*bound)}, bound->loc);
  }
}

void Checker::checkWhere() {
  for (const syntax::Constraint& each : context_->syntax->constraints) {
    const Type subject = genericArgument(*each.subject);
    const Type bound = each.bound != nullptr ? genericArgument(*each.bound) : nullptr;
    addConstraint({each.kind, subject, bound, each.optional, each.implicit}, each.loc);
  }
}

void Checker::checkBases(syntax::List<syntax::Expr> bases) {
  bool sound = true;
  for (const syntax::Expr* source : bases) {
    sound &= model_.attempt([&] {
      const Type base = type(*source);
      const bool inherits = base->is(TypeKind::Struct) && context_->is(DeclKind::Struct) && context_->bases.empty();
      if (!isInterface(base) && !inherits) fail(source->loc, "`{}` is not an interface", spell(base));
      const Types above = lineage(base);
      if (std::ranges::count(above, context_, &TypeNode::decl) > 0)
        fail(source->loc, "`{}` inherits from itself", context_->name);
      for (const Type each : above)
        context_->inheritanceDepth = std::max(context_->inheritanceDepth, each->decl->inheritanceDepth + 1);
      if (context_->inheritanceDepth > limits::kInheritanceDepth)
        fail(source->loc, "this passes the limit of {} levels of inheritance; merge some", limits::kInheritanceDepth);
      context_->bases.push_back(base);
    });
  }
  // Otherwise each use of what it should have inherited would be an error too.
  if (!sound) throw AlreadyReported();
}

void Checker::checkEnumHeader() {
  context_->type = intType();
  for (const syntax::Expr* source : context_->syntax->to<syntax::EnumDecl>().bases) {
    const Type base = type(*source);
    if (isInterface(base)) {
      context_->bases.push_back(base);
    } else if (isInteger(base) || base->is(ir::kBool)) {
      context_->type = base;
    } else {
      fail(source->loc, "an enum's values must be integers, not `{}`", spell(base));
    }
  }
  context_->bases.push_back(model_.coreType("__EnumType"));
  model_.addMember(context_, model_.synthesise(DeclKind::Alias, "__Tag", context_, context_->loc, context_->type));
}

void Checker::checkVariableHeader() {
  Decl* decl = context_;
  const auto& source = decl->syntax->to<syntax::VariableDecl>();
  // An extension may name a field again, as `extern`, to give it attributes.
  if (decl->is(DeclKind::Field) && !decl->parent->is(DeclKind::Struct) && !decl->has(Modifier::Extern))
    fail(decl->loc, "only a struct can have fields; make `{}` a property or `static const`", decl->name);
  if (saysNoDiff(source.type)) decl->modifiers.add(Modifier::NoDiff);
  const Type declared = source.type != nullptr ? type(*source.type) : nullptr;
  if (declared != nullptr && declared->is(ir::kVoid)) fail(decl->loc, "a variable cannot be `void`");
  if (declared != nullptr && (!isUnsized(declared) || source.value == nullptr)) {
    decl->type = declared;
  } else {
    checkInitialiser();
  }
  if (decl->is(DeclKind::Global) && decl->isRequirement()) {
    Decl* getter = model_.synthesise(DeclKind::Function, "get", decl, decl->loc);
    getter->signature.result = decl->type;
    model_.addMember(decl, getter);
  }
}

Decls Checker::checkParameters(syntax::List<syntax::VariableDecl> parameters) {
  Decls checked;
  bool sound = true;
  for (const syntax::VariableDecl* source : parameters) {
    Decl* parameter = model_.synthesise(DeclKind::Local, source->name, context_, source->loc);
    parameter->syntax = source;
    parameter->modifiers = source->modifiers;
    if (saysNoDiff(source->type)) parameter->modifiers.add(Modifier::NoDiff);
    parameter->isConst = source->isLet || parameter->has(Modifier::Const) || parameter->has(Modifier::ConstRef);
    if (source->value != nullptr) parameter->definition = Progress::NotBegun;
    sound &= model_.attempt([&] {
      if (source->type == nullptr) fail(source->loc, "the parameter `{}` needs a type", source->name);
      parameter->type = type(*source->type);
    });
    if (parameter->type == nullptr || !parameter->type->is(ir::kVoid)) checked.push_back(parameter);
  }
  if (!sound) throw AlreadyReported();
  return checked;
}

void Checker::checkFunctionHeader() {
  Decl* decl = context_;
  const auto& source = decl->syntax->to<syntax::FunctionDecl>();
  // In `set(value)`, what looks like a type is the parameter's name.
  const bool namesValue = decl->isAccessor() && source.parameters.size() == 1 && source.parameters[0]->name.empty() &&
                          source.parameters[0]->type->kind == syntax::ExprKind::Name;
  if (!namesValue) decl->parameters = checkParameters(source.parameters);
  Type result = source.result != nullptr ? type(*source.result) : voidType();
  if (saysNoDiff(source.result)) decl->modifiers.add(Modifier::NoDiff);

  if (decl->isConstructor()) {
    if (!decl->parent->isContainer()) fail(decl->loc, "a constructor belongs in a type");
    result = model_.selfType(decl->parent);
  } else if (decl->isAccessor()) {
    const Decl* property = decl->parent;
    const bool sets = decl->name == "set";
    if (sets && decl->parameters.empty()) {
      const std::string_view name = namesValue ? source.parameters[0]->type->to<syntax::NameExpr>().name : "newValue";
      decl->parameters.push_back(model_.synthesise(DeclKind::Local, name, decl, decl->loc, property->type));
    }
    if (decl->parameters.size() != (sets ? 1 : 0))
      fail(decl->loc, "`{}` takes {}", decl->name, sets ? "one value" : "no parameters");
    if (sets && decl->parameters[0]->type != property->type)
      fail(decl->loc, "`set` takes a `{}`", spell(property->type));
    if (property->has(Modifier::NoDiff)) (sets ? decl->parameters.back() : decl)->modifiers.add(Modifier::NoDiff);
    decl->parameters.insert(decl->parameters.begin(), property->parameters.begin(), property->parameters.end());
    if (!sets) result = property->type;
    decl->returnsPlace = decl->name == "ref";
  }
  if (model_.isCore(result, "Ref")) {
    result = result->element();
    decl->returnsPlace = true;
  }
  if (source.throws != nullptr) {
    decl->error = model_.synthesise(DeclKind::Local, "$error", decl, decl->loc,
                                    model_.coreType("Optional", {type(*source.throws)}));
    decl->error->modifiers.add(Modifier::Out);
    decl->parameters.push_back(decl->error);
  }
  if (source.body != nullptr && !decl->isAccessor() && !decl->isRequirement()) inferArraySizes();
  makeSignature(result);
}

void Checker::inferArraySizes() {
  // A parameter `T a[]` takes an array of any size: the function is generic in it.
  for (Decl* parameter : context_->parameters) {
    if (!isUnsized(parameter->type) || resourceOf(parameter->type->element())) continue;
    Decl* size = model_.synthesise(DeclKind::ValueParameter, "$size", context_, parameter->loc, intType());
    size->index = context_->arity();
    context_->generics.push_back(size);
    parameter->type = types_.make(TypeKind::Array, {parameter->type->element(), types_.parameter(size)});
  }
}

void Checker::makeSignature(Type result) {
  Decl* decl = context_;
  Signature signature{.result = result, .noDiffResult = decl->has(Modifier::NoDiff)};
  const auto add = [&](Decl* each) {
    signature.parameters.push_back({each->type, passingOf(*each), each->has(Modifier::NoDiff), each});
  };
  const bool isStatic = decl->has(Modifier::Static) || (decl->isAccessor() && decl->parent->has(Modifier::Static));
  if (decl->owner()->isContainer() && !isStatic) {
    decl->self = model_.synthesise(DeclKind::Local, "this", decl, decl->loc, model_.selfType(decl->owner()));
    signature.hasThis = !decl->isConstructor();
    if (signature.hasThis) {
      decl->self->modifiers = thisModifiers(*decl);
      decl->self->isConst = !decl->self->has(Modifier::InOut) && !decl->self->has(Modifier::Ref);
      add(decl->self);
    }
  }
  for (Decl* each : decl->parameters) add(each);
  decl->signature = std::move(signature);
}

}  // namespace ombre::sema
