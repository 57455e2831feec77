#include <algorithm>

#include "front/sema/model.h"

namespace ombre::sema {
namespace {

/// The library's structs that the compiler knows as kinds of type.
constexpr std::pair<std::string_view, TypeKind> kBuiltInTypes[] = {
    {"vector", TypeKind::Vector}, {"matrix", TypeKind::Matrix}, {"Array", TypeKind::Array},
    {"Ptr", TypeKind::Pointer},   {"Tuple", TypeKind::Tuple},   {"String", TypeKind::String},
};

uint32_t innerArity(const Decl& decl) { return decl.arity() + (decl.is(DeclKind::Interface) ? 1 : 0); }

Visibility visibilityOf(const Decl& decl) {
  if (decl.has(Modifier::Public)) return Visibility::Public;
  if (decl.has(Modifier::Private)) return Visibility::Private;
  if (decl.has(Modifier::Internal)) return Visibility::Internal;
  const Decl& parent = *decl.parent;
  const bool inherits = parent.is(DeclKind::Interface) || parent.is(DeclKind::Enum) || parent.is(DeclKind::Property) ||
                        (parent.isContainer() && decl.module->membersInheritVisibility());
  if (inherits) return parent.visibility;
  return decl.module->publicByDefault || decl.isBuiltIn() ? Visibility::Public : Visibility::Internal;
}

DeclKind variableKind(const syntax::Decl& source, const Decl& parent) {
  if (parent.is(DeclKind::Enum) && source.to<syntax::VariableDecl>().type == nullptr) return DeclKind::Enumerator;
  const bool isStatic = source.modifiers.has(Modifier::Static) || source.modifiers.has(Modifier::GroupShared);
  if (isStatic || parent.is(DeclKind::Namespace)) return DeclKind::Global;
  return parent.isContainer() ? DeclKind::Field : DeclKind::Local;
}

bool isConstant(const Decl& variable, const syntax::VariableDecl& source) {
  const bool isConst = source.isLet || variable.has(Modifier::Const) ||
                       (variable.has(Modifier::Constexpr) && !variable.is(DeclKind::Field));
  if (!variable.is(DeclKind::Global)) return isConst;
  const bool setByHost = variable.has(Modifier::Uniform) || variable.isSpecializationConstant();
  return isConst && !setByHost && (variable.has(Modifier::Static) || source.value != nullptr);
}

bool isForwardDeclaration(const syntax::StructDecl& source) {
  return !source.hasBody && source.alias == nullptr && !source.modifiers.has(Modifier::Extern);
}

bool isUnscoped(const Decl& enumeration, const syntax::Dialect& dialect) {
  return enumeration.marked("UnscopedEnum") ||
         (dialect.unscopedEnums && !enumeration.isBuiltIn() && !enumeration.syntax->to<syntax::EnumDecl>().isClass);
}

/// The library's layout that `layout(std430)` and its like name.
std::string_view layoutNamedBy(const syntax::Decl& buffer) {
  if (buffer.attribute("layout::std140") != nullptr) return "Std140DataLayout";
  if (buffer.attribute("layout::std430") != nullptr) return "Std430DataLayout";
  return buffer.attribute("layout::scalar") != nullptr ? "ScalarDataLayout" : "DefaultDataLayout";
}

void readFunctionAttributes(Decl& function, const syntax::Decl& source) {
  for (const syntax::Attribute& each : source.attributes) {
    const std::string_view name = each.name;
    if (name == "Differentiable" || name == "ForwardDifferentiable" || name == "BackwardDifferentiable") {
      function.differentiable = function.differentiatesBody = true;
    } else if (name == "TreatAsDifferentiable" || name == "ForwardDerivative" || name == "BackwardDerivative" ||
               name == "PrimalSubstitute" || name == "MaybeDifferentiable") {
      function.differentiable = true;
    } else if (name == "__intrinsic_op" && each.arguments.size() == 1 && function.isBuiltIn()) {
      function.intrinsic = each.arguments[0]->to<syntax::NameExpr>().name;
    }
  }
  if (source.attribute("TreatAsDifferentiable") != nullptr) function.differentiatesBody = false;
}

bool isInlinedEarly(const Decl& function, const syntax::FunctionDecl& source) {
  return function.marked("ForceInline") || function.marked("__unsafeForceInlineEarly") ||
         function.marked("__intrinsic_op") || (function.isAccessor() && function.name == "set") ||
         std::ranges::any_of(source.parameters,
                             [](const auto* each) { return each->modifiers.has(Modifier::Constexpr); });
}

}  // namespace

Decl* SemanticModel::synthesise(DeclKind kind, std::string_view name, Decl* parent, SourceLoc loc, Type type) {
  Decl& decl = decls_.emplace_back();
  decl.kind = kind;
  decl.name = name;
  decl.loc = loc;
  decl.serial = static_cast<uint32_t>(decls_.size());
  decl.parent = parent;
  decl.module = parent->module;
  decl.header = decl.definition = Progress::Done;
  decl.firstGeneric = innerArity(*parent);
  decl.type = type;
  return &decl;
}

Decl* SemanticModel::create(DeclKind kind, const syntax::Decl& source, Decl* parent, Module* module) {
  Decl* decl = synthesise(kind, source.name, parent, source.loc);
  decl->module = module;
  decl->syntax = &source;
  decl->modifiers = source.modifiers;
  decl->visibility = visibilityOf(*decl);
  decl->header = decl->definition = Progress::NotBegun;
  for (const syntax::GenericParameterDecl* each : source.generics) {
    Decl* parameter = create(each->isValue ? DeclKind::ValueParameter : DeclKind::TypeParameter, *each, decl, module);
    parameter->index = decl->arity();
    parameter->isPack = each->isPack;
    decl->generics.push_back(parameter);
  }
  if (!module->isLikeCore()) ++userNames_[decl->name];
  return decl;
}

void SemanticModel::addMember(Decl* parent, Decl* member) {
  Decls& namesakes = parent->names[member->name];
  for (const Decl* other : member->isCallable() || member->name.empty() ? Decls() : namesakes) {
    const bool links = other->has(Modifier::Extern) || member->has(Modifier::Extern);
    if (other->module != member->module || other->is(DeclKind::Namespace) || parent->is(DeclKind::Function) || links)
      continue;
    Message message{member->loc, fmt::format("`{}` is declared twice; rename one", member->name)};
    report(std::move(message.note(other->loc, "the other is here")));
  }
  // A member that the compiler makes up comes after its extension was indexed.
  if (parent->is(DeclKind::Extension) && member->syntax == nullptr && namesakes.empty() && !parent->isBuiltIn()) {
    extensionsWith(member->name);
    extensions_[std::string(member->name)].push_back(parent);
  }
  namesakes.push_back(member);
  if (member->parent != parent) return;
  (parent->is(DeclKind::Namespace) ? member->module->decls : parent->members).push_back(member);
}

void SemanticModel::declareMembers(Decl* container, syntax::List<syntax::Decl> members) {
  for (const syntax::Decl* each : members) attempt([&] { declare(*each, container, container->module); });
}

Decl* SemanticModel::declareNamespace(const syntax::NamespaceDecl& source, Decl* parent, Module* module) {
  const std::span<Decl* const> namesakes = parent->named(source.name);
  const auto found = std::ranges::find(namesakes, DeclKind::Namespace, &Decl::kind);
  Decl* space = found != namesakes.end() ? *found : nullptr;
  if (space == nullptr) {
    space = create(DeclKind::Namespace, source, parent, module);
    parent->names[space->name].push_back(space);
  }
  for (const syntax::Decl* each : source.members) attempt([&] { declare(*each, space, module); });
  return space;
}

Decl* SemanticModel::declareBuffer(const syntax::BufferDecl& source, Decl* parent, Module* module) {
  Decl* contents = create(DeclKind::Struct, source, parent, module);
  contents->name = "";
  declareMembers(contents, source.members);
  module->decls.push_back(contents);

  Decl* buffer = create(DeclKind::Global, source, parent, module);
  buffer->type = coreType("ConstantBuffer", {selfType(contents), coreType(layoutNamedBy(source))});
  buffer->header = buffer->definition = Progress::Done;
  module->decls.push_back(buffer);
  if (!source.instance.empty()) {
    buffer->name = source.instance;
    ++userNames_[buffer->name];
    addMember(parent, buffer);
    return buffer;
  }
  for (Decl* each : contents->members) {
    Decl* name = each;
    if (each->is(DeclKind::Field)) {
      name = synthesise(DeclKind::BufferMember, each->name, parent, each->loc);
      name->module = module;
      name->buffer = buffer;
    }
    each->visibility = Visibility::Public;
    addMember(parent, name);
  }
  return buffer;
}

void SemanticModel::indexExtension(Decl* extension) {
  if (extension->parent == coreRoot_) return;
  for (const auto& [name, members] : extension->names) {
    extensionsWith(name);
    extensions_[std::string(name)].push_back(extension);
  }
  if (!extension->syntax->to<syntax::ExtensionDecl>().bases.empty()) conformingExtensions_.push_back(extension);
}

Decl* SemanticModel::declare(const syntax::Decl& source, Decl* parent, Module* module) {
  Decl* decl = nullptr;
  const auto as = [&](DeclKind kind) { decl = create(kind, source, parent, module); };
  switch (source.kind) {
    case syntax::DeclKind::Module: return nullptr;
    case syntax::DeclKind::Import:
      if (parent->is(DeclKind::Namespace) && !source.to<syntax::ImportDecl>().includes) return nullptr;
      fail(source.loc, "an import belongs at the top level of its file");
    case syntax::DeclKind::GenericParameter:
      fail(source.loc, "`type_param` is not supported; use `extern struct` and `export struct`");
    case syntax::DeclKind::Namespace: return declareNamespace(source.to<syntax::NamespaceDecl>(), parent, module);
    case syntax::DeclKind::Buffer: return declareBuffer(source.to<syntax::BufferDecl>(), parent, module);
    case syntax::DeclKind::Using:
      as(DeclKind::Using);
      decl->name = "";
      if (parent->is(DeclKind::Namespace)) parent->usings.push_back(decl);
      break;
    case syntax::DeclKind::Alias: as(DeclKind::Alias); break;
    case syntax::DeclKind::AssociatedType:
      if (!parent->is(DeclKind::Interface)) fail(source.loc, "an associated type belongs in an interface");
      as(DeclKind::AssociatedType);
      break;
    case syntax::DeclKind::Struct:
      if (isForwardDeclaration(source.to<syntax::StructDecl>()) && !module->builtIn) return nullptr;
      as(source.to<syntax::StructDecl>().alias != nullptr ? DeclKind::Alias : DeclKind::Struct);
      for (const auto& [name, kind] : kBuiltInTypes)
        if (parent == coreRoot_ && name == source.name) decl->makes = kind;
      break;
    case syntax::DeclKind::Interface:
      as(DeclKind::Interface);
      decl->makes = TypeKind::Interface;
      decl->self = synthesise(DeclKind::TypeParameter, "This", decl, decl->loc);
      decl->self->index = decl->arity();
      decl->self->constraints.push_back({.subject = selfType(decl), .bound = types.nominal(decl, ownArguments(decl))});
      break;
    case syntax::DeclKind::Enum:
      as(DeclKind::Enum);
      decl->makes = TypeKind::Enum;
      break;
    case syntax::DeclKind::Extension: as(DeclKind::Extension); break;
    case syntax::DeclKind::Variable:
      as(variableKind(source, *parent));
      decl->isConst = isConstant(*decl, source.to<syntax::VariableDecl>());
      break;
    case syntax::DeclKind::Function:
      as(DeclKind::Function);
      if (decl->isAccessor()) readFunctionAttributes(*decl, *parent->syntax);
      readFunctionAttributes(*decl, source);
      decl->isInlinedEarly = !module->builtIn && isInlinedEarly(*decl, source.to<syntax::FunctionDecl>());
      if (!module->builtIn && decl->marked("__implicit_conversion")) hasImplicitConstructors_ = true;
      break;
    case syntax::DeclKind::Property:
      as(DeclKind::Property);
      for (const syntax::Decl* accessor : source.to<syntax::PropertyDecl>().accessors) declare(*accessor, decl, module);
      break;
  }
  if (decl->isContainer()) declareMembers(decl, source.to<syntax::ContainerDecl>().members);
  if (decl->is(DeclKind::Extension)) indexExtension(decl);
  if (decl->is(DeclKind::Enum) && isUnscoped(*decl, dialect()))
    for (Decl* each : decl->members) addMember(parent, each);
  if (!decl->is(DeclKind::Local)) addMember(parent, decl);
  return decl;
}

const Decls& SemanticModel::core(std::string_view name) {
  const auto [entry, isNew] = core_.try_emplace(std::string(name));
  Decls& found = entry->second;
  if (isNew) {
    for (const syntax::Decl* each : library_.find(name)) {
      Decl* decl = declare(*each, coreRoot_, &modules_.front());
      if (std::ranges::count(found, decl) == 0) found.push_back(decl);
    }
  }
  return found;
}

Type SemanticModel::pointerTo(Type pointee, AddressSpace space) {
  return types.make(TypeKind::Pointer, {pointee, types.integer(static_cast<int64_t>(Access::ReadWrite)),
                                        types.integer(static_cast<int64_t>(space)), coreType("DefaultDataLayout")});
}

bool SemanticModel::isCore(Type type, std::string_view name) const {
  return type->decl != nullptr && type->decl->parent == coreRoot_ && type->decl->name == name;
}

const Decls& SemanticModel::extensionsWith(std::string_view name) {
  const auto [entry, isNew] = extensions_.try_emplace(std::string(name));
  Decls& found = entry->second;
  if (isNew) {
    for (const syntax::Decl* each : library_.extensionsWith(name)) {
      Decl*& decl = coreExtensions_[each];
      if (decl == nullptr) decl = declare(*each, coreRoot_, &modules_.front());
      found.push_back(decl);
    }
  }
  return found;
}

Decl* SemanticModel::declOf(Type type) {
  if (type->kind >= TypeKind::Struct && type->kind <= TypeKind::Interface) return type->decl;
  for (const auto& [name, kind] : kBuiltInTypes)
    if (type->is(kind)) return coreDecl(name);
  return nullptr;
}

Types SemanticModel::ownArguments(Decl* decl, bool inside) {
  Types args = decl->firstGeneric > 0 ? ownArguments(decl->parent, true) : Types();
  for (Decl* each : decl->generics) args.push_back(types.parameter(each));
  if (inside && decl->is(DeclKind::Interface)) args.push_back(selfType(decl));
  return args;
}

Type SemanticModel::selfType(Decl* container) {
  if (container->is(DeclKind::Interface)) return types.parameter(container->self);
  return container->is(DeclKind::Extension) ? resolve(container)->type
                                            : types.nominal(container, ownArguments(container));
}

}  // namespace ombre::sema
