#include <algorithm>

#include "front/sema/solver.h"

namespace ombre::sema {
namespace {

// A type's own member hides an extension's, which hides a base's, which hides an interface's.
constexpr uint32_t kExtensionRank = 1;
constexpr uint32_t kBlanketExtensionRank = 2;
constexpr uint32_t kBaseRank = 3;
constexpr uint32_t kRequirementRank = 100;

/// The struct whose private members the code in a container may use.
const Decl* privateScope(const Decl* container) {
  return container->is(DeclKind::Extension) && container->type != nullptr && container->type->decl != nullptr
             ? container->type->decl
             : container;
}

}  // namespace

bool hasDefault(const Decl& requirement) {
  if (requirement.is(DeclKind::Property))
    return std::ranges::any_of(requirement.members, [](const Decl* accessor) { return hasDefault(*accessor); });
  if (!requirement.is(DeclKind::Function)) return requirement.is(DeclKind::Alias) || requirement.isContainer();
  return requirement.syntax->to<syntax::FunctionDecl>().body != nullptr || !requirement.intrinsic.empty();
}

bool Solver::canSee(const Decl& decl) const {
  if (context_->module == nullptr || decl.is(DeclKind::Namespace)) return true;
  const Module* here = context_->module;
  // The library's helpers trust their arguments.
  const bool isHelper = decl.isBuiltIn() && decl.is(DeclKind::Function) && decl.name.starts_with("__") &&
                        decl.name != "__init" && !decl.has(Modifier::Public);
  if (isHelper && !context_->isBuiltIn()) return false;
  if (decl.visibility == Visibility::Private && decl.owner()->isContainer()) {
    for (const Decl* each = context_; each != nullptr; each = each->parent)
      if (privateScope(each) == privateScope(decl.owner())) return true;
    return false;
  }
  if (decl.module == here || (decl.isBuiltIn() && decl.module->name.empty())) return true;
  if (decl.visibility != Visibility::Public) return false;
  // A type's members come with the type, however it got here.
  const bool needsImport = decl.parent->is(DeclKind::Namespace) || decl.parent->is(DeclKind::Extension);
  return !needsImport || std::ranges::count(here->imports, decl.module) > 0;
}

void Solver::addMembers(Candidates& found, Type type, std::string_view name, uint32_t rank) {
  if (Decl* decl = isAbstract(type) ? nullptr : model_.declOf(type))
    for (Decl* each : decl->named(name)) found.push_back({{each, type->args}, rank, type});
  for (Decl* extension : model_.extensionsWith(name)) {
    if (extension->named(name).empty()) continue;
    const std::optional<Types> args = extend(extension, type);
    if (!args) continue;
    const uint32_t distance = extension->type->is(TypeKind::Parameter) ? kBlanketExtensionRank : kExtensionRank;
    for (Decl* each : extension->named(name)) found.push_back({{each, *args}, rank + distance, type});
  }
}

void Solver::addRequirements(Candidates& found, Type type, TypeSpan interfaces, std::string_view name) {
  const bool onlyDefaults = !found.empty() && !isAbstract(type);
  for (const Type interface : interfaces) {
    if (!interface->is(TypeKind::Interface)) continue;
    for (Decl* each : interface->decl->named(name)) {
      if (onlyDefaults && !hasDefault(*each)) continue;
      // The more an interface refines, the sooner it comes.
      const auto refinement = static_cast<uint32_t>(std::min<size_t>(lineage(interface).size(), kRequirementRank / 2));
      Candidate& added = found.emplace_back(Candidate{{each, interface->args}, kRequirementRank - refinement, type});
      added.ref.args.push_back(type);
    }
  }
}

Candidates Solver::members(Type type, std::string_view name) {
  Candidates found;
  addMembers(found, type, name, 0);
  const bool hidesTheRest = !found.empty() && !isAbstract(type) && !found.front().ref.decl->isCallable();
  if (hidesTheRest) return found;

  const Types supers = supertypes(type);
  uint32_t rank = 0;
  for (const Type each : supers) {
    const bool inherited = each->is(TypeKind::Struct) && name != "__init" && name != "Differential";
    if (inherited) addMembers(found, each, name, rank += kBaseRank);
  }
  addRequirements(found, type, supers, name);
  if (found.empty() && (name == "dzero" || name == "dadd" || name == "dmul"))
    addRequirements(found, type, conformances(type, model_.coreDecl("IDifferentiable")), name);
  std::ranges::stable_sort(found, {}, &Candidate::rank);
  return found;
}

}  // namespace ombre::sema
