#include "front/sema/names.h"

#include <algorithm>

#include "front/sema/calls.h"
#include "front/sema/constants.h"
#include "front/sema/expressions.h"
#include "front/sema/locals.h"
#include "front/sema/places.h"
#include "front/sema/shortlist.h"
#include "front/sema/types.h"
#include "front/sema/unknown_names.h"

namespace ombre::sema {
namespace {

/// Each step outward through the scopes, so that the nearer of two equal overloads wins.
constexpr uint32_t kScopeRank = 1'000;

bool needsReceiver(const Candidate& candidate) {
  const Decl& decl = *candidate.ref.decl;
  if (candidate.owner == nullptr || decl.has(Modifier::Static)) return false;
  return decl.is(DeclKind::Field) || decl.is(DeclKind::Property) ||
         (decl.is(DeclKind::Function) && !decl.isConstructor());
}

Candidates findIn(Context& context, Decl* space, std::string_view name, const Exprs& arguments = {}) {
  Candidates found;
  for (Decl* each : shortlist(context, space->named(name), arguments))
    // `typedef Foo Foo;` in a namespace means the one outside.
    if (context.canSee(*each) && !(each == context.decl() && each->is(DeclKind::Alias)))
      found.push_back({{each}, each->module == context.decl()->module ? 0U : 1U});
  std::ranges::stable_sort(found, {}, &Candidate::rank);
  return found;
}

Candidates findUsed(Context& context, Decls usings, std::string_view name) {
  Candidates found;
  for (uint32_t i = 0; i < usings.size(); ++i) {
    Decl* each = usings[i];
    if (each->header == Progress::Begun || each->header == Progress::Failed) continue;
    Decl* space = context.model().resolve(each)->usedSpace;
    for (Candidate& candidate : findIn(context, space, name)) found.emplace_back(std::move(candidate)).rank += 2 * i;
    // A namespace offers what it uses itself.
    std::ranges::copy_if(space->usings, std::back_inserter(usings),
                         [&](Decl* more) { return std::ranges::count(usings, more) == 0; });
  }
  return found;
}

/// The `using` directives of another module hold only there.
Decls ownUsings(const Context& context, const Decl& space) {
  Decls own;
  std::ranges::copy_if(space.usings, std::back_inserter(own),
                       [&](const Decl* each) { return each->module == context.decl()->module; });
  return own;
}

Expr* useGlobal(Context& context, const DeclRef& ref, const Meaning& meaning) {
  Decl* decl = ref.decl;
  Expr* use = context.make(ExprKind::Global, context.typeOf(ref), meaning.loc);
  use->ref = ref;
  if (decl->isRequirement()) {
    use->kind = ExprKind::Call;
    use->ref.decl = decl->first("get");
    use->subject = meaning.receiver;
  } else if (decl->isConst) {
    if (context.model().define(decl)->definition == Progress::Begun)
      fail(meaning.loc, "`{}` is defined in terms of itself", decl->name);
    // Code that the entry point does not reach may name what nothing exports.
    if (!decl->has(Modifier::Extern)) requireValue(*decl, meaning.loc);
    if (decl->constant != nullptr)
      return constantOf(context, context.substitute(decl->constant, ref.args), use->type, meaning.loc);
    if (decl->value == nullptr && (use->type->is(TypeKind::Scalar) || use->type->is(TypeKind::Enum)))
      return constantOf(context, unknownConstant(context, decl), use->type, meaning.loc);
    use->kind = ExprKind::Initial;
  } else {
    use->assignable = decl->has(Modifier::Static) || decl->has(Modifier::GroupShared) || decl->isVarying();
  }
  return use;
}

Expr* useVariable(Context& context, const Candidate& variable, const Meaning& meaning) {
  const DeclRef& ref = variable.ref;
  Decl* decl = ref.decl;
  const SourceLoc loc = meaning.loc;
  if (needsReceiver(variable) &&
      (meaning.receiver == nullptr || !context.conforms(meaning.receiver->type, context.reduce(variable.owner))))
    fail(loc, "`{}` belongs to each value of `{}`, and there is none here", decl->name, spell(variable.owner));
  switch (decl->kind) {
    case DeclKind::Local: return useLocal(context, decl, loc);
    case DeclKind::ValueParameter: {
      const Type term = context.types().parameter(decl);
      const Type type = context.model().resolve(decl)->type;
      return constantOf(context, term, decl->isPack ? context.types().expand(type, {&term, 1}) : type, loc);
    }
    case DeclKind::Enumerator:
      if (context.model().define(decl)->constant == nullptr)
        fail(loc, "`{}` is defined in terms of itself", decl->name);
      return constantOf(context, context.substitute(decl->constant, ref.args), context.typeOf(ref), loc);
    case DeclKind::Field: return fieldOf(context, upcast(context, meaning.receiver, variable.owner), decl, loc);
    case DeclKind::BufferMember:
      return memberOf(context, useGlobal(context, {decl->buffer}, meaning), decl->name, loc).value;
    case DeclKind::Property:
      return accessProperty(
          context, ref, needsReceiver(variable) ? Exprs{upcast(context, meaning.receiver, variable.owner)} : Exprs(),
          loc);
    default: return useGlobal(context, ref, meaning);
  }
}

}  // namespace

Candidates findOutward(Context& context, std::string_view name, Decl* from, const Exprs& arguments) {
  Candidates found;
  uint32_t rank = 0;
  // Functions gather from every scope. Anything else hides what is further out.
  const auto add = [&](Candidates more) {
    for (Candidate& each : more) {
      each.rank += rank;
      if (found.empty() || each.ref.decl->isCallable() == found[0].ref.decl->isCallable())
        found.push_back(std::move(each));
    }
    rank += kScopeRank;
    return !found.empty() && !found[0].ref.decl->isCallable();
  };

  for (Decl* scope = from; scope != nullptr; scope = scope->parent) {
    const auto generic = std::ranges::find(scope->generics, name, &Decl::name);
    if (generic != scope->generics.end() && add({{{*generic}}})) return found;
    if (scope->is(DeclKind::Namespace)) {
      if (add(findIn(context, scope, name, arguments)) || add(findUsed(context, ownUsings(context, *scope), name)))
        return found;
    } else if (scope->isContainer() && !scope->isLambda) {
      const Type self = scope->is(DeclKind::Extension) ? scope->type : context.model().selfType(scope);
      Candidates members = self != nullptr ? context.members(context.reduce(self), name) : Candidates();
      // The type of a field `Camera Camera;` is the one outside.
      if (context.decl()->is(DeclKind::Field) && context.decl()->header == Progress::Begun)
        std::erase_if(members, [&](const Candidate& each) { return each.ref.decl == context.decl(); });
      if (self != nullptr && add(std::move(members))) return found;
    } else if (scope->is(DeclKind::Function) && scope != context.function.decl && !scope->named(name).empty()) {
      if (add({{{scope->named(name).back(), context.model().ownArguments(scope)}}})) return found;
    }
    if (scope == context.function.decl && add(findUsed(context, context.locals.usings, name))) return found;
  }
  Candidates builtIn;
  for (Decl* each : context.model().core(name))
    if (context.canSee(*each)) builtIn.push_back({{each}});
  add(std::move(builtIn));
  return found;
}

Meaning lookUp(Context& context, std::string_view name, SourceLoc loc, bool global, const Exprs& arguments) {
  Meaning result{.loc = loc, .name = name};
  if (name == "this") {
    result.value = useThis(context, loc);
    if (result.value == nullptr) fail(loc, "there is no `this` here: only methods that are not static have one");
    return result;
  }
  if (Decl* local = global ? nullptr : findLocal(context, name)) {
    result.candidates = {{{local, local->is(DeclKind::Local) ? Types() : context.model().ownArguments(local->parent)}}};
    return interpret(context, std::move(result));
  }
  if (!context.model().userDeclares(name) && (result.type = context.types().named(name)) != nullptr) return result;

  Decl* from = context.decl();
  while (global && from->parent != nullptr) from = from->parent;
  if (name == "This") {
    while (from != nullptr && (!from->isContainer() || from->isLambda)) from = from->parent;
    result.type = from != nullptr ? context.model().selfType(from) : nullptr;
    if (result.type == nullptr) fail(loc, "`This` means something only within a type");
    return result;
  }
  result.candidates = findOutward(context, name, from, arguments);
  if (result.candidates.empty()) {
    result.type = context.types().named(name);
    if (result.type == nullptr) failToFind(context, name, loc);
    return result;
  }
  if (std::ranges::any_of(result.candidates, needsReceiver)) result.receiver = useThis(context, loc);
  return interpret(context, std::move(result));
}

Meaning interpret(Context& context, Meaning meaning) {
  Candidate found = meaning.candidates.front();
  if (const syntax::Attribute* excuse =
          found.ref.decl->isBuiltIn() ? found.ref.decl->attribute("__unsupported") : nullptr) {
    throw Unsupported(meaning.loc, fmt::format("`{}` belongs to {}, which Ombre does not support", meaning.name,
                                               excuse->arguments[0]->to<syntax::StringExpr>().value));
  }
  if (found.ref.decl->isCallable()) return meaning;
  Decl* decl = found.ref.decl = context.model().definitionOf(found.ref.decl);
  for (const Candidate& other : meaning.candidates) {
    const Decl* rival = context.model().definitionOf(other.ref.decl);
    if (other.rank != found.rank || other.owner != nullptr || rival == decl || rival->module == decl->module) continue;
    Message message{meaning.loc, fmt::format("`{}` is ambiguous: two modules declare it", meaning.name)};
    throw Refusal(std::move(message.note(decl->loc, "one is here").note(rival->loc, "and one is here")));
  }
  meaning.candidates.clear();
  switch (decl->kind) {
    case DeclKind::Namespace: meaning.space = decl; break;
    case DeclKind::TypeParameter: meaning.type = context.types().parameter(decl); break;
    case DeclKind::AssociatedType: meaning.type = context.member(found.ref); break;
    case DeclKind::Struct:
    case DeclKind::Interface:
    case DeclKind::Enum:
    case DeclKind::Alias:
      if (decl->generics.empty()) {
        meaning.type = instantiate(context, found, meaning);
      } else {
        meaning.candidates.push_back(std::move(found));
      }
      break;
    default: meaning.value = useVariable(context, found, meaning);
  }
  return meaning;
}

Candidates visibleMembers(Context& context, Type type, std::string_view name, SourceLoc loc) {
  Candidates found = context.members(context.reduce(type), name);
  if (found.empty()) return found;
  const Decl* first = found.front().ref.decl;
  std::erase_if(found, [&](const Candidate& each) { return !context.canSee(*each.ref.decl); });
  if (!found.empty()) return found;
  Message message{loc,
                  fmt::format("`{}` is not visible from here; make it `public`, or import its module", nameOf(*first))};
  throw Refusal(std::move(message.note(first->loc, "it is declared here")));
}

Meaning memberOf(Context& context, Expr* base, std::string_view name, SourceLoc loc) {
  Meaning result{.loc = loc, .name = name, .value = swizzleOf(context, base, name, loc)};
  if (result.value != nullptr) return result;
  const Type contents = context.bufferContents(base->type);
  if (contents == nullptr || context.members(contents, name).empty())
    result.candidates = visibleMembers(context, base->type, name, loc);
  if (result.candidates.empty()) {
    const bool points = base->type->is(TypeKind::Pointer) || context.model().isCore(base->type, "DescriptorHandle");
    if (contents == nullptr && !points) failToFindMember(context, base->type, name, loc);
    return memberOf(context, dereference(context, base, loc), name, loc);
  }
  result.receiver = base;
  return interpret(context, std::move(result));
}

Meaning memberOf(Context& context, const Meaning& base, std::string_view name, SourceLoc loc) {
  if (base.value != nullptr) return memberOf(context, base.value, name, loc);
  if (base.isFunction() && (name == "fwd_diff" || name == "bwd_diff"))
    return derivativeOf(context, base, name == "fwd_diff" ? Mode::Forward : Mode::Backward, loc);
  Meaning result{.loc = loc, .name = name};
  if (base.space != nullptr) {
    result.candidates = findIn(context, base.space, name);
    if (result.candidates.empty()) result.candidates = findUsed(context, base.space->usings, name);
    if (!result.candidates.empty()) return interpret(context, std::move(result));
    failToFindIn(*base.space, name, loc);
  }
  const Type type = asType(context, base);
  result.candidates = visibleMembers(context, type, name, loc);
  if (result.candidates.empty()) failToFindMember(context, type, name, loc);
  // `Base::method()` works on `this`, and `value.Type::function()` takes its type from the value.
  if (dynamicRoot(type) != nullptr) {
    result.receiver = base.receiver;
  } else if (const Decl* self = findLocal(context, "this");
             self != nullptr && std::ranges::any_of(result.candidates, needsReceiver)) {
    if (context.conforms(self->type, type)) result.receiver = useThis(context, loc);
  }
  return interpret(context, std::move(result));
}

Meaning meaningOf(Context& context, const syntax::Expr& source) {
  if (const auto* name = source.as<syntax::NameExpr>()) return lookUp(context, name->name, name->loc, name->global);
  if (const auto* member = source.as<syntax::MemberExpr>())
    return memberOf(context, meaningOf(context, *member->base), member->name, member->loc);
  if (const auto* generic = source.as<syntax::GenericExpr>()) return applyGeneric(context, *generic);
  Meaning result = checkCompound(context, source);
  if (!result.loc) result.loc = source.loc;
  return result;
}

DeclRef namedFunction(Context& context, const Meaning& meaning) {
  std::vector<DeclRef> found;
  uint32_t rank = UINT32_MAX;
  for (const Candidate& each : meaning.candidates) {
    Decl* decl = context.model().definitionOf(context.model().resolve(each.ref.decl));
    if (!decl->is(DeclKind::Function) || each.rank > rank) continue;
    Bindings bindings(each.ref.args, decl->arity());
    if (!bindExplicit(context, decl, meaning.genericArguments.value_or(Types()), bindings) ||
        !context.complete(decl, bindings))
      continue;
    DeclRef ref{decl, std::move(bindings.args)};
    if (context.brokenConstraint(ref) || std::ranges::count(found, ref) > 0) continue;
    found.push_back(std::move(ref));
    rank = each.rank;
  }
  if (found.size() == 1) return found.front();
  if (found.size() > 1) fail(meaning.loc, "`{}` is overloaded, and nothing here says which is meant", meaning.name);
  if (!meaning.isFunction()) fail(meaning.loc, "`{}` is not a function", meaning.name);
  fail(meaning.loc, "`{}` needs generic arguments that fit it, written in `<...>`", meaning.name);
}

}  // namespace ombre::sema
