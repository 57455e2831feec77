#include <algorithm>

#include "front/sema/solver.h"

namespace ombre::sema {

Solver::Solver(SemanticModel& model, Decl* context) : model_(model), types_(model.types), context_(context) {
  for (const Decl* each = context; each != nullptr; each = each->parent)
    hasEqualities_ =
        hasEqualities_ || std::ranges::count(each->constraints, Constraint::Kind::Equals, &Constraint::kind) > 0;
}

Type Solver::substitute(Type type, TypeSpan args, std::optional<size_t> element) {
  if (!type->generic) return type;
  switch (type->kind) {
    case TypeKind::Parameter: return type->decl->index < args.size() ? args[type->decl->index] : type;
    case TypeKind::Expand: return substituteExpansion(type, args);
    case TypeKind::Each: {
      Type pack = substitute(type->element(), args);
      if (element && pack->is(TypeKind::Pack)) {
        if (*element >= pack->args.size()) fail(context_->loc, "packs that are expanded together differ in length");
        pack = pack->args[*element];
        if (!isPack(pack)) return pack;
      }
      return types_.each(pack);
    }
    default: return rebuild(type, substitute(type->args, args, element));
  }
}

Types Solver::substitute(TypeSpan types, TypeSpan args, std::optional<size_t> element) {
  Types result;
  result.reserve(types.size());
  for (const Type each : types) {
    // Taking repeats from the result keeps the work in step with the type's size, however its parts are shared.
    const auto earlier = static_cast<size_t>(std::ranges::find(types, each) - types.begin());
    result.push_back(earlier < result.size() ? result[earlier] : substitute(each, args, element));
  }
  return result;
}

Signature Solver::substitute(Signature signature, TypeSpan args) {
  for (Parameter& each : signature.parameters) each.type = substitute(each.type, args);
  signature.result = substitute(signature.result, args);
  return signature;
}

Type Solver::substituteExpansion(Type expansion, TypeSpan args) {
  const Type pattern = expansion->element();
  const Types packs = substitute(TypeSpan(expansion->args).subspan(1), args);
  if (!packs[0]->is(TypeKind::Pack)) return types_.expand(substitute(pattern, args), packs);
  Types elements;
  for (const Type& each : packs[0]->args) {
    const Type element = substitute(pattern, args, elements.size());
    elements.push_back(isPack(each) ? types_.expand(element, {&each, 1}) : element);
  }
  return types_.pack(elements);
}

Type Solver::substituteVerbatim(Type type, TypeSpan args) {
  if (type->is(TypeKind::Parameter) || !type->generic) return substitute(type, args);
  Types parts;
  for (const Type each : type->args) parts.push_back(substituteVerbatim(each, args));
  return types_.rebuild(type, std::move(parts));
}

Type Solver::rebuild(Type type, Types args) {
  switch (type->kind) {
    case TypeKind::Member: return member({type->decl, std::move(args)});
    case TypeKind::Pack: return types_.pack(args);
    case TypeKind::Operation: return types_.operation(type->op, type->scalar, std::move(args));
    case TypeKind::Query: return query(type->query, std::move(args));
    default: return types_.rebuild(type, std::move(args));
  }
}

Type Solver::typeOf(const DeclRef& ref) {
  const Type type = model_.resolve(ref.decl)->type;
  if (type == nullptr) fail(ref.decl->loc, "`{}` is defined in terms of itself", nameOf(*ref.decl));
  return substitute(type, ref.args);
}

Type Solver::member(const DeclRef& requirement) {
  const Deeper deeper(model_, requirement.decl->loc);
  const Type self = requirement.args.back();
  if (!isAbstract(self) || conformsOnlyByExtension(self, requirement.decl->parent)) {
    if (const Type found = concreteMember(requirement)) return found;
    if (!self->generic) {
      if (model_.hasErrors()) throw AlreadyReported();
      const Decl* decl = model_.declOf(self);
      fail(decl != nullptr ? decl->loc : requirement.decl->loc, "`{}` lacks `{}`; declare it", spell(self),
           nameOf(*requirement.decl));
    }
  }
  const Type symbolic = types_.make({TypeKind::Member, requirement.args, requirement.decl});
  const Types equal = facts(symbolic, Constraint::Kind::Equals);
  return equal.empty() ? symbolic : equal.front();
}

Type Solver::concreteMember(const DeclRef& requirement) {
  const Type self = requirement.args.back();
  const bool isDifferential = requirement.decl->name == "Differential" && requirement.decl->isBuiltIn();
  if (isDifferential && self->kind <= TypeKind::Array && differentiability(self) != Differentiable::No)
    return differential(self);

  const Type interface =
      types_.nominal(requirement.decl->parent, {requirement.args.begin(), requirement.args.end() - 1});
  const auto declaresInterface = [&](const Candidate& each) {
    return std::ranges::count(substitute(each.ref.decl->parent->bases, each.ref.args), interface) > 0;
  };
  Candidates found = Solver(model_, self->generic ? context_ : model_.nowhere()).members(self, requirement.decl->name);
  std::erase_if(found, [](const Candidate& each) { return each.ref.decl->isRequirement(); });
  if (found.empty()) {
    if (isDifferential) return synthesiseDifferential(self);
    const Type fallback = model_.define(requirement.decl)->constant;
    return fallback != nullptr ? substitute(fallback, requirement.args) : nullptr;
  }
  const auto preferred = std::ranges::find_if(found, declaresInterface);
  const DeclRef& ref = (preferred != found.end() ? *preferred : found.front()).ref;
  if (ref.decl->arity() != ref.args.size()) return nullptr;
  if (ref.decl->is(DeclKind::Alias)) return typeOf(ref);
  if (ref.decl->isContainer()) return types_.nominal(ref.decl, ref.args);
  const Type constant = model_.define(ref.decl)->constant;
  return constant != nullptr ? substitute(constant, ref.args) : nullptr;
}

Type Solver::query(Query which, Types args) {
  const Type subject = args.front();
  const bool isKnownPack = subject->is(TypeKind::Pack) && std::ranges::none_of(subject->args, isPack);
  const SourceLoc loc = context_->loc;
  if (which == Query::CountOf && isKnownPack) return types_.integer(std::ssize(subject->args));
  if (which >= Query::First && isKnownPack) {
    const TypeSpan elements = subject->args;
    if (which >= Query::TrimFirst)
      return elements.empty() ? subject
                              : types_.pack(elements.subspan(which == Query::TrimFirst ? 1 : 0, elements.size() - 1));
    if (elements.empty()) fail(loc, "an empty pack has no first or last element");
    return which == Query::First ? elements.front() : elements.back();
  }
  if (std::ranges::any_of(args, &TypeNode::generic))
    return types_.make({.kind = TypeKind::Query, .args = std::move(args), .query = which});
  if (which == Query::Is) return types_.integer(conforms(subject, args[1]) ? 1 : 0);
  const layout::Footprint whole = footprint(args, loc);
  return types_.integer(static_cast<int64_t>(which == Query::SizeOf ? whole.size : whole.alignment));
}

Type Solver::reduce(Type type) {
  // A value has no order: only the memory that holds it does.
  if (orderOf(type) != ir::MatrixOrder::Default) type = types_.withOrder(type, ir::MatrixOrder::Default);
  if (!hasEqualities_ || !type->generic) return type;
  if (type->is(TypeKind::Parameter) || type->is(TypeKind::Each)) {
    const Types equal = isPack(type) ? Types() : facts(type, Constraint::Kind::Equals);
    return equal.empty() ? type : equal.front();
  }
  Types args;
  for (const Type each : type->args) args.push_back(reduce(each));
  return rebuild(type, std::move(args));
}

Type Solver::open(Type type, Type root, Type held) {
  Types args = type->args;
  for (Type& each : args) each = open(each, root, held);
  if (type->is(TypeKind::Member) && args.back() == root) args.back() = held;
  return args == type->args ? type : rebuild(type, std::move(args));
}

}  // namespace ombre::sema
