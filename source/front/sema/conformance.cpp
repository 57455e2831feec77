#include <algorithm>

#include "front/sema/solver.h"

namespace ombre::sema {
namespace {

/// The library's interfaces from which all others of a scalar follow.
std::vector<std::string_view> scalarInterfaces(ir::TypeId scalar) {
  if (ir::isFloat(scalar)) return {"__BuiltinFloatingPointType"};
  if (ir::isSigned(scalar)) return {"__BuiltinIntegerType", "__BuiltinSignedArithmeticType"};
  if (ir::isInteger(scalar)) return {"__BuiltinIntegerType"};
  if (scalar == ir::kBool) return {"__BuiltinLogicalType"};
  return {};
}

/// No extension is tried on such a type, as its constraints could lead to an heir of the half-read interface.
bool isThisOfOpenInterface(Type type) {
  const Decl* owner = type->decl != nullptr ? type->decl->parent : nullptr;
  return owner != nullptr && owner->is(DeclKind::Interface) && owner->self == type->decl &&
         owner->header == Progress::Begun;
}

}  // namespace

Types Solver::facts(Type subject, Constraint::Kind kind) {
  Types bounds;
  const auto isAbout = [&](Type stated) {
    if (stated == subject) return true;
    // What holds of a pack holds of its elements, and of any part of it.
    Type part = subject;
    while (part->is(TypeKind::Each) || (part->is(TypeKind::Query) && part->query >= Query::First))
      part = part->element();
    return part != subject && (stated == part || stated == types_.each(part));
  };
  const auto assume = [&](const Decl& decl) {
    for (const Constraint& each : decl.constraints)
      if (each.kind == kind && !each.optional && isAbout(each.subject)) bounds.push_back(each.bound);
  };
  for (const Decl* each = context_; each != nullptr; each = each->parent) {
    assume(*each);
    if (each->is(DeclKind::Interface)) assume(*each->self);
  }

  // An interface constrains the associated types of whatever conforms to it.
  const auto inherit = [&](const Decl& decl, TypeSpan args) {
    for (const Constraint each : std::vector(decl.constraints)) {
      if (each.kind == kind && each.subject->decl == subject->decl && substituteVerbatim(each.subject, args) == subject)
        bounds.push_back(substitute(each.bound, args));
    }
  };
  for (Type part = subject; part->is(TypeKind::Member);) {
    part = part->args.back();
    for (const Type interface : supertypes(part)) {
      if (!interface->is(TypeKind::Interface)) continue;
      Types args = interface->args;
      args.push_back(part);
      inherit(*interface->decl->self, args);
      for (Decl* each : interface->decl->members)
        if (each->is(DeclKind::AssociatedType)) inherit(*model_.resolve(each), args);
    }
  }
  return bounds;
}

void Solver::addSupertype(Types& found, Type super) {
  if (super->is(TypeKind::Conjunction)) {
    for (const Type each : super->args) addSupertype(found, each);
  } else if (super->decl != nullptr && super->decl->isContainer() && std::ranges::count(found, super) == 0) {
    found.push_back(super);
    for (const Type base : substitute(model_.resolve(super->decl)->bases, super->args)) addSupertype(found, base);
  }
}

void Solver::addDeclaredSupertypes(Types& found, Type type) {
  if (isInterface(type)) {
    addSupertype(found, type);
  } else if (type->is(TypeKind::Scalar)) {
    for (const std::string_view name : scalarInterfaces(type->scalar)) addSupertype(found, model_.coreType(name));
  } else if (Decl* decl = model_.declOf(type)) {
    for (const Type base : substitute(model_.resolve(decl)->bases, type->args)) addSupertype(found, base);
  }
  if (type->generic || type->is(TypeKind::Member))
    for (const Type bound : facts(type, Constraint::Kind::Conforms)) addSupertype(found, bound);
  if (isShaped(type) || type->is(TypeKind::Array)) {
    const Differentiable how = differentiability(type->element());
    if (how != Differentiable::No)
      addSupertype(found, model_.coreType(how == Differentiable::Value ? "IDifferentiable" : "IDifferentiablePtrType"));
  }
}

Types Solver::supertypes(Type type) {
  if (type->decl != nullptr && type->decl->header == Progress::Failed) throw AlreadyReported();
  const std::pair key(type, type->generic ? context_ : nullptr);
  const auto [entry, isNew] = model_.supertypes.try_emplace(key);
  Types& found = entry->second;
  if (!isNew) return found;

  // The questions that an extension asks on the way are answered from what has been found so far.
  const Deeper deeper(model_, type->decl != nullptr ? type->decl->loc : SourceLoc());
  addDeclaredSupertypes(found, type);
  const Decls extensions = isThisOfOpenInterface(type) ? Decls() : model_.conformingExtensions();
  size_t before = 0;
  do {
    before = found.size();
    for (Decl* extension : extensions) {
      if (const std::optional<Types> args = extend(extension, type))
        for (const Type base : substitute(extension->bases, *args)) addSupertype(found, base);
    }
  } while (found.size() != before);

  Types result = found;
  if (model_.isResolvingHeader() && (type->generic || !extensions.empty() || type->decl != nullptr))
    model_.supertypes.erase(key);
  return result;
}

Types Solver::lineage(Type base) {
  Types found;
  addSupertype(found, base);
  return found;
}

bool Solver::conformsOnlyByExtension(Type type, const Decl* interface) {
  Types declared;
  if (model_.conformingExtensions().empty()) {
    declared = supertypes(type);
  } else {
    addDeclaredSupertypes(declared, type);
  }
  return std::ranges::count(declared, interface, &TypeNode::decl) == 0;
}

Types Solver::conformances(Type type, Decl* interface) {
  Types found = supertypes(type);
  const auto isOther = [&](Type each) { return each->decl != interface; };
  if (interface->isBuiltIn() && std::ranges::all_of(found, isOther)) {
    const Deeper deeper(model_, interface->loc);
    for (Decl* extension : model_.extensionsWith(interface->name)) {
      if (const std::optional<Types> args = extend(extension, type))
        for (const Type base : substitute(extension->bases, *args)) addSupertype(found, base);
    }
  }
  std::erase_if(found, isOther);
  return found;
}

bool Solver::conforms(Type type, Type bound) {
  if (type == bound) return true;
  if (type->is(TypeKind::Pack))
    return std::ranges::all_of(type->args, [&](Type each) { return conforms(each, bound); });
  if (isPack(type)) return conforms(types_.each(type), bound);
  if (bound->is(TypeKind::Conjunction))
    return std::ranges::all_of(bound->args, [&](Type each) { return conforms(type, each); });
  if (bound->decl == nullptr || !bound->decl->isContainer()) return false;
  return std::ranges::any_of(conformances(reduce(type), bound->decl),
                             [&](Type each) { return reduce(each) == reduce(bound); });
}

bool Solver::conforms(Type type, std::string_view coreInterface) {
  return conforms(type, model_.coreType(coreInterface));
}

bool Solver::assumesConversion(Type from, Type to, bool implicitly) {
  for (const Decl* decl = context_; decl != nullptr; decl = decl->parent) {
    for (const Constraint& each : decl->constraints) {
      if (each.kind == Constraint::Kind::Converts && each.subject == from && each.bound == to)
        return each.implicit || !implicitly;
    }
  }
  return false;
}

bool Solver::satisfies(const Constraint& constraint) {
  const auto& [kind, subject, bound, optional, implicit] = constraint;
  switch (kind) {
    case Constraint::Kind::Conforms: return conforms(subject, bound);
    case Constraint::Kind::Equals:
      if (subject->is(TypeKind::Pack) && !isPack(bound))
        return std::ranges::all_of(subject->args, [this, &constraint](Type each) {
          return satisfies({constraint.kind, each, constraint.bound});
        });
      if (reduce(isPack(subject) && !isPack(bound) ? types_.each(subject) : subject) == reduce(bound)) return true;
      return std::ranges::count(facts(subject, kind), bound) > 0;
    case Constraint::Kind::Converts:
      return conversionCost(subject, bound) < cost::kImpossible || assumesConversion(subject, bound, implicit) ||
             (!implicit && (isNumeric(bound) || !members(bound, "__init").empty()));
    case Constraint::Kind::NonEmpty: return !subject->is(TypeKind::Pack) || !subject->args.empty();
  }
  return false;
}

std::optional<Constraint> Solver::brokenConstraint(const DeclRef& ref) {
  for (size_t i = 0; i < ref.decl->constraints.size(); ++i) {
    Constraint each = ref.decl->constraints[i];
    if (each.optional) continue;
    each.subject = substitute(each.subject, ref.args);
    if (each.bound != nullptr) each.bound = substitute(each.bound, ref.args);
    if (!satisfies(each)) return each;
  }
  return std::nullopt;
}

std::optional<Types> Solver::extend(Decl* extension, Type type) {
  if (extension->header == Progress::Failed || !model_.attemptIfSupported([&] { model_.resolve(extension); }))
    return {};
  const Type target = extension->type;
  if (target == nullptr ||
      (!target->is(TypeKind::Parameter) && (target->kind != type->kind || target->decl != type->decl)))
    return {};
  Bindings bindings({}, extension->arity());
  infer(target, type, bindings, true);
  if (!complete(extension, bindings) || substitute(target, bindings.args) != type) return {};
  if (brokenConstraint({extension, bindings.args})) return {};
  return std::move(bindings.args);
}

}  // namespace ombre::sema
