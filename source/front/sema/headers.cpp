#include "front/sema/headers.h"

#include <algorithm>

#include "base/limits.h"
#include "front/sema/definitions.h"
#include "front/sema/names.h"
#include "front/sema/types.h"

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
    modifiers.add(function.marked("nonmutating") ? Modifier::ConstRef : Modifier::Ref);
  } else if (function.marked("mutating") || (isAccessor && function.name == "set" && !function.marked("nonmutating"))) {
    modifiers.add(Modifier::InOut);
  } else if (function.marked("constref")) {
    modifiers.add(Modifier::ConstRef);
  }
  if (isMarked(function, "NoDiffThis")) modifiers.add(Modifier::NoDiff);
  return modifiers;
}

bool mentions(Type type, Type part) {
  return type == part ||
         (type->generic && std::ranges::any_of(type->args, [&](Type each) { return mentions(each, part); }));
}

void addConstraint(Context& context, Constraint constraint, SourceLoc loc) {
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
  const bool isAboutThis =
      context.decl()->is(DeclKind::Interface) && mentions(constraint.subject, context.model().selfType(context.decl()));
  (isAboutThis ? context.decl()->self : context.decl())->constraints.push_back(constraint);
}

void checkBounds(Context& context) {
  const syntax::Decl& source = *context.decl()->syntax;
  for (Decl* parameter : context.decl()->generics) {
    const syntax::Expr* bound = parameter->syntax->to<syntax::GenericParameterDecl>().type;
    if (parameter->is(DeclKind::TypeParameter) && bound != nullptr)
      addConstraint(context, {.subject = context.types().parameter(parameter), .bound = checkType(context, *bound)},
                    bound->loc);
  }
  if (const auto* associated = source.as<syntax::AssociatedTypeDecl>()) {
    const Type subject =
        context.types().make({TypeKind::Member, context.model().ownArguments(context.decl()), context.decl()});
    for (const syntax::Expr* bound : associated->bases)
      addConstraint(context, {.subject = subject, .bound = checkType(context, *bound)}, bound->loc);
  }
}

void checkWhere(Context& context) {
  for (const syntax::Constraint& each : context.decl()->syntax->constraints) {
    const Type subject = genericArgument(context, *each.subject);
    const Type bound = each.bound != nullptr ? genericArgument(context, *each.bound) : nullptr;
    addConstraint(context, {each.kind, subject, bound, each.optional, each.implicit}, each.loc);
  }
}

void checkBases(Context& context, syntax::List<syntax::Expr> bases) {
  bool sound = true;
  for (const syntax::Expr* source : bases) {
    sound &= context.model().attempt([&] {
      const Type base = checkType(context, *source);
      const bool inherits =
          base->is(TypeKind::Struct) && context.decl()->is(DeclKind::Struct) && context.decl()->bases.empty();
      if (!isInterface(base) && !inherits) fail(source->loc, "`{}` is not an interface", spell(base));
      const Types above = context.lineage(base);
      if (std::ranges::count(above, context.decl(), &TypeNode::decl) > 0)
        fail(source->loc, "`{}` inherits from itself", context.decl()->name);
      for (const Type each : above)
        context.decl()->inheritanceDepth = std::max(context.decl()->inheritanceDepth, each->decl->inheritanceDepth + 1);
      if (context.decl()->inheritanceDepth > limits::kInheritanceDepth)
        fail(source->loc, "this passes the limit of {} levels of inheritance; merge some", limits::kInheritanceDepth);
      context.decl()->bases.push_back(base);
    });
  }
  // Otherwise each use of what it should have inherited would be an error too.
  if (!sound) throw AlreadyReported();
}

void checkEnumHeader(Context& context) {
  context.decl()->type = context.intType();
  for (const syntax::Expr* source : context.decl()->syntax->to<syntax::EnumDecl>().bases) {
    const Type base = checkType(context, *source);
    if (isInterface(base)) {
      context.decl()->bases.push_back(base);
    } else if (context.isInteger(base) || base->is(ir::kBool)) {
      context.decl()->type = base;
    } else {
      fail(source->loc, "an enum's values must be integers, not `{}`", spell(base));
    }
  }
  context.decl()->bases.push_back(context.model().coreType("__EnumType"));
  context.model().addMember(context.decl(), context.model().synthesise(DeclKind::Alias, "__Tag", context.decl(),
                                                                       context.decl()->loc, context.decl()->type));
}

void checkVariableHeader(Context& context) {
  Decl* decl = context.decl();
  const auto& source = decl->syntax->to<syntax::VariableDecl>();
  // An extension may name a field again, as `extern`, to give it attributes.
  if (decl->is(DeclKind::Field) && !decl->parent->is(DeclKind::Struct) && !decl->has(Modifier::Extern))
    fail(decl->loc, "only a struct can have fields; make `{}` a property or `static const`", decl->name);
  if (saysNoDiff(source.type)) decl->modifiers.add(Modifier::NoDiff);
  const Type declared = source.type != nullptr ? checkType(context, *source.type) : nullptr;
  if (declared != nullptr && declared->is(ir::kVoid)) fail(decl->loc, "a variable cannot be `void`");
  if (declared != nullptr && (!isUnsized(declared) || source.value == nullptr)) {
    decl->type = declared;
  } else {
    checkInitialiser(context);
  }
  if (decl->is(DeclKind::Global) && decl->isRequirement()) {
    Decl* getter = context.model().synthesise(DeclKind::Function, "get", decl, decl->loc);
    getter->signature.result = decl->type;
    context.model().addMember(decl, getter);
  }
}

void inferArraySizes(Context& context) {
  // A parameter `T a[]` takes an array of any size: the function is generic in it.
  for (Decl* parameter : context.decl()->parameters) {
    if (!isUnsized(parameter->type) || resourceOf(context.model(), parameter->type->element())) continue;
    Decl* size = context.model().synthesise(DeclKind::ValueParameter, "$size", context.decl(), parameter->loc,
                                            context.intType());
    size->index = context.decl()->arity();
    context.decl()->generics.push_back(size);
    parameter->type =
        context.types().make(TypeKind::Array, {parameter->type->element(), context.types().parameter(size)});
  }
}

void checkFunctionHeader(Context& context) {
  Decl* decl = context.decl();
  const auto& source = decl->syntax->to<syntax::FunctionDecl>();
  // In `set(value)`, what looks like a type is the parameter's name.
  const bool namesValue = decl->isAccessor() && source.parameters.size() == 1 && source.parameters[0]->name.empty() &&
                          source.parameters[0]->type->kind == syntax::ExprKind::Name;
  if (!namesValue) decl->parameters = checkParameters(context, source.parameters);
  for (Decl* parameter : decl->parameters) {
    if (!context.model().isCore(parameter->type, "Ref")) continue;
    parameter->type = parameter->type->element();
    parameter->modifiers.add(Modifier::Ref);
  }
  Type result = source.result != nullptr ? checkType(context, *source.result) : context.voidType();
  if (saysNoDiff(source.result)) decl->modifiers.add(Modifier::NoDiff);

  if (decl->isConstructor()) {
    if (!decl->parent->isContainer()) fail(decl->loc, "a constructor belongs in a type");
    result = context.model().selfType(decl->parent);
  } else if (decl->isAccessor()) {
    const Decl* property = decl->parent;
    const bool sets = decl->name == "set";
    if (sets && decl->parameters.empty()) {
      const std::string_view name = namesValue ? source.parameters[0]->type->to<syntax::NameExpr>().name : "newValue";
      decl->parameters.push_back(context.model().synthesise(DeclKind::Local, name, decl, decl->loc, property->type));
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
  if (context.model().isCore(result, "Ref")) {
    result = result->element();
    decl->returnsPlace = true;
  }
  if (source.throws != nullptr) {
    decl->error =
        context.model().synthesise(DeclKind::Local, "$error", decl, decl->loc,
                                   context.model().coreType("Optional", {checkType(context, *source.throws)}));
    decl->error->modifiers.add(Modifier::Out);
    decl->parameters.push_back(decl->error);
  }
  if (source.body != nullptr && !decl->isAccessor() && !decl->isRequirement()) inferArraySizes(context);
  makeSignature(context, result);
}

}  // namespace

void checkHeader(Context& context) {
  Decl* decl = context.decl();
  const syntax::Decl& source = *decl->syntax;
  checkBounds(context);
  // An interface's `where` may name what it inherits, and the bases of anything else may rely on its `where`.
  if (decl->is(DeclKind::Interface)) checkBases(context, source.to<syntax::InterfaceDecl>().bases);
  checkWhere(context);
  switch (decl->kind) {
    case DeclKind::Using: {
      const Meaning target = meaningOf(context, *source.to<syntax::UsingDecl>().target);
      decl->usedSpace = target.space;
      if (decl->usedSpace == nullptr) fail(target.loc, "`using` needs the name of a namespace");
      return;
    }
    case DeclKind::Extension:
      decl->type = checkType(context, *source.to<syntax::ExtensionDecl>().target);
      [[fallthrough]];
    case DeclKind::Struct: return checkBases(context, source.to<syntax::ContainerDecl>().bases);
    case DeclKind::Enum: return checkEnumHeader(context);
    case DeclKind::Alias: {
      const auto* alias = source.as<syntax::AliasDecl>();
      decl->type =
          checkAliased(context, *decl, alias != nullptr ? *alias->type : *source.to<syntax::StructDecl>().alias);
      return;
    }

    case DeclKind::ValueParameter: {
      const syntax::Expr* declared = source.to<syntax::GenericParameterDecl>().type;
      decl->type = declared != nullptr ? checkType(context, *declared) : context.intType();
      if (context.isFloat(decl->type)) fail(decl->loc, "a generic value must be an integer, a bool or an enum");
      return;
    }
    case DeclKind::Enumerator: decl->type = context.model().selfType(decl->parent); return;
    case DeclKind::Field:
    case DeclKind::Global: return checkVariableHeader(context);
    case DeclKind::Property: {
      const auto& property = source.to<syntax::PropertyDecl>();
      if (!decl->parent->isContainer()) fail(decl->loc, "a property or subscript belongs in a type");
      decl->parameters = checkParameters(context, property.parameters);
      decl->type = checkType(context, *property.type);
      if (saysNoDiff(property.type)) decl->modifiers.add(Modifier::NoDiff);
      return makeSignature(context, decl->type);
    }
    case DeclKind::Function: return checkFunctionHeader(context);
    default: return;
  }
}

Decls checkParameters(Context& context, syntax::List<syntax::VariableDecl> parameters) {
  Decls checked;
  bool sound = true;
  for (const syntax::VariableDecl* source : parameters) {
    Decl* parameter = context.model().synthesise(DeclKind::Local, source->name, context.decl(), source->loc);
    parameter->syntax = source;
    parameter->modifiers = source->modifiers;
    if (saysNoDiff(source->type)) parameter->modifiers.add(Modifier::NoDiff);
    parameter->isConst = source->isLet || parameter->has(Modifier::Const) || parameter->has(Modifier::ConstRef);
    if (source->value != nullptr) parameter->definition = Progress::NotBegun;
    sound &= context.model().attempt([&] {
      if (source->type == nullptr) fail(source->loc, "the parameter `{}` needs a type", source->name);
      parameter->type = checkType(context, *source->type);
    });
    if (parameter->type == nullptr || !parameter->type->is(ir::kVoid)) checked.push_back(parameter);
  }
  if (!sound) throw AlreadyReported();
  return checked;
}

void makeSignature(Context& context, Type result) {
  Decl* decl = context.decl();
  Signature signature{.result = result, .noDiffResult = decl->has(Modifier::NoDiff)};
  const auto add = [&](Decl* each) {
    signature.parameters.push_back({each->type, passingOf(*each), each->has(Modifier::NoDiff), each});
  };
  const bool isStatic = decl->has(Modifier::Static) || (decl->isAccessor() && decl->parent->has(Modifier::Static));
  if (decl->owner()->isContainer() && !isStatic) {
    decl->self =
        context.model().synthesise(DeclKind::Local, "this", decl, decl->loc, context.model().selfType(decl->owner()));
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
