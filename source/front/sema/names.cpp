#include <algorithm>

#include "base/suggest.h"
#include "front/sema/checker.h"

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

/// What people bring from GLSL and C++, and what Slang has in its place.
constexpr std::pair<std::string_view, std::string_view> kForeignNames[] = {
    {"vec2", "float2"},        {"vec3", "float3"},       {"vec4", "float4"},   {"ivec2", "int2"},
    {"ivec3", "int3"},         {"ivec4", "int4"},        {"uvec2", "uint2"},   {"uvec3", "uint3"},
    {"uvec4", "uint4"},        {"mat2", "float2x2"},     {"mat3", "float3x3"}, {"mat4", "float4x4"},
    {"mix", "lerp"},           {"inversesqrt", "rsqrt"}, {"auto", "var"},      {"static_cast", "T(x)"},
    {"M_PI", "float.getPi()"},
};

std::string suggestion(std::string_view name, std::vector<std::string_view> names) {
  if (!name.starts_with("__")) std::erase_if(names, [](std::string_view each) { return each.starts_with("__"); });
  return didYouMean(name, names, "`{}`", "; check the spelling, or declare it");
}

void addNamesOf(std::vector<std::string_view>& names, const Decl& decl) {
  for (const auto& [name, members] : decl.names) names.push_back(name);
  for (const Decl* each : decl.generics) names.push_back(each->name);
}

}  // namespace

Checker::Scope::Scope(Checker& checker, SourceLoc begin, SourceLoc end)
    : begin(begin), end(end), firstLocal(checker.locals_.size()), checker_(checker), current_(checker.scope_, this) {}

Checker::Scope::~Scope() {
  for (; checker_.locals_.size() > firstLocal; checker_.locals_.pop_back())
    checker_.localsByName_.find(checker_.locals_.back()->name)->second.pop_back();
}

void Checker::addLocal(Decl* local) {
  std::vector<size_t>& namesakes = localsByName_[local->name];
  if (!local->name.empty() && !namesakes.empty() && namesakes.back() >= scope_->firstLocal) {
    Message message{local->loc, fmt::format("`{}` is declared twice; rename one", local->name)};
    model_.report(std::move(message.note(locals_[namesakes.back()]->loc, "the other is here")));
  }
  local->scopeBegin = scope_->begin;
  local->scopeEnd = scope_->end;
  namesakes.push_back(locals_.size());
  locals_.push_back(local);
}

Decl* Checker::findLocal(std::string_view name) const {
  const auto found = localsByName_.find(name);
  return found != localsByName_.end() && !found->second.empty() ? locals_[found->second.back()] : nullptr;
}

Expr* Checker::useLocal(Decl* local, SourceLoc loc) {
  if (local->type == nullptr) throw AlreadyReported();
  if (function_.decl != nullptr && function_.decl->parent->isLambda && local->parent != function_.decl)
    return local->constant != nullptr ? constantOf(local->constant, local->type, loc) : capture(local, loc);
  Expr* use = make(ExprKind::Local, local->type, loc);
  use->ref.decl = local;
  use->assignable = !local->isConst;
  return use;
}

Expr* Checker::useThis(SourceLoc loc) {
  Decl* self = findLocal("this");
  if (self != nullptr && context_->is(DeclKind::Field)) context_->usesThis = true;
  return self != nullptr ? useLocal(self, loc) : nullptr;
}

Candidates Checker::findUsed(Decls usings, std::string_view name) {
  Candidates found;
  for (uint32_t i = 0; i < usings.size(); ++i) {
    Decl* each = usings[i];
    if (each->header == Progress::Begun || each->header == Progress::Failed) continue;
    Decl* space = model_.resolve(each)->link;
    for (Candidate& candidate : findIn(space, name)) found.emplace_back(std::move(candidate)).rank += 2 * i;
    // A namespace offers what it uses itself.
    std::ranges::copy_if(space->usings, std::back_inserter(usings),
                         [&](Decl* more) { return std::ranges::count(usings, more) == 0; });
  }
  return found;
}

Candidates Checker::findIn(Decl* space, std::string_view name, const Exprs& arguments) {
  Candidates found;
  for (Decl* each : shortlist(space->named(name), arguments))
    // `typedef Foo Foo;` in a namespace means the one outside.
    if (canSee(*each) && !(each == context_ && each->is(DeclKind::Alias)))
      found.push_back({{each}, each->module == context_->module ? 0U : 1U});
  std::ranges::stable_sort(found, {}, &Candidate::rank);
  return found;
}

Candidates Checker::findOutward(std::string_view name, Decl* from, const Exprs& arguments) {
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
      if (add(findIn(scope, name, arguments)) || add(findUsed(scope->usings, name))) return found;
    } else if (scope->isContainer() && !scope->isLambda) {
      const Type self = scope->is(DeclKind::Extension) ? scope->type : model_.selfType(scope);
      if (self != nullptr && add(members(reduce(self), name))) return found;
    } else if (scope->is(DeclKind::Function) && scope != function_.decl && !scope->named(name).empty()) {
      if (add({{{scope->named(name).back(), model_.ownArguments(scope)}}})) return found;
    }
    if (scope == function_.decl && add(findUsed(localUsings_, name))) return found;
  }
  Candidates builtIn;
  for (Decl* each : model_.core(name))
    if (canSee(*each)) builtIn.push_back({{each}});
  add(std::move(builtIn));
  return found;
}

Meaning Checker::lookUp(std::string_view name, SourceLoc loc, bool global, const Exprs& arguments) {
  Meaning result{.loc = loc, .name = name};
  if (name == "this") {
    result.value = useThis(loc);
    if (result.value == nullptr) fail(loc, "there is no `this` here: only methods that are not static have one");
    return result;
  }
  if (Decl* local = global ? nullptr : findLocal(name)) {
    result.candidates = {{{local, local->is(DeclKind::Local) ? Types() : model_.ownArguments(local->parent)}}};
    return interpret(std::move(result));
  }
  if (!model_.userDeclares(name) && (result.type = types_.named(name)) != nullptr) return result;

  Decl* from = context_;
  while (global && from->parent != nullptr) from = from->parent;
  if (name == "This") {
    while (from != nullptr && (!from->isContainer() || from->isLambda)) from = from->parent;
    result.type = from != nullptr ? model_.selfType(from) : nullptr;
    if (result.type == nullptr) fail(loc, "`This` means something only within a type");
    return result;
  }
  result.candidates = findOutward(name, from, arguments);
  if (result.candidates.empty()) {
    result.type = types_.named(name);
    if (result.type == nullptr) failToFind(name, loc);
    return result;
  }
  if (std::ranges::any_of(result.candidates, needsReceiver)) result.receiver = useThis(loc);
  return interpret(std::move(result));
}

Meaning Checker::interpret(Meaning meaning) {
  Candidate found = meaning.candidates.front();
  if (const syntax::Attribute* excuse =
          found.ref.decl->isBuiltIn() ? found.ref.decl->attribute("__unsupported") : nullptr) {
    failAsUnsupported(meaning.loc, fmt::format("`{}` belongs to {}, which Ombre does not support", meaning.name,
                                               excuse->arguments[0]->to<syntax::StringExpr>().value));
  }
  if (found.ref.decl->isCallable()) return meaning;
  Decl* decl = found.ref.decl = model_.definitionOf(found.ref.decl);
  for (const Candidate& other : meaning.candidates) {
    const Decl* rival = model_.definitionOf(other.ref.decl);
    if (other.rank != found.rank || other.owner != nullptr || rival == decl || rival->module == decl->module) continue;
    Message message{meaning.loc, fmt::format("`{}` is ambiguous: two modules declare it", meaning.name)};
    throw Refusal(std::move(message.note(decl->loc, "one is here").note(rival->loc, "and one is here")));
  }
  meaning.candidates.clear();
  switch (decl->kind) {
    case DeclKind::Namespace: meaning.space = decl; break;
    case DeclKind::TypeParameter: meaning.type = types_.parameter(decl); break;
    case DeclKind::AssociatedType: meaning.type = member(found.ref); break;
    case DeclKind::Struct:
    case DeclKind::Interface:
    case DeclKind::Enum:
    case DeclKind::Alias:
      if (decl->generics.empty()) {
        meaning.type = instantiate(found, meaning);
      } else {
        meaning.candidates.push_back(std::move(found));
      }
      break;
    default: meaning.value = useVariable(found, meaning);
  }
  return meaning;
}

Expr* Checker::useVariable(const Candidate& variable, const Meaning& meaning) {
  const DeclRef& ref = variable.ref;
  Decl* decl = ref.decl;
  const SourceLoc loc = meaning.loc;
  if (needsReceiver(variable) &&
      (meaning.receiver == nullptr || !conforms(meaning.receiver->type, reduce(variable.owner))))
    fail(loc, "`{}` belongs to each value of `{}`, and there is none here", decl->name, spell(variable.owner));
  switch (decl->kind) {
    case DeclKind::Local: return useLocal(decl, loc);
    case DeclKind::ValueParameter: {
      const Type term = types_.parameter(decl);
      const Type type = model_.resolve(decl)->type;
      return constantOf(term, decl->isPack ? types_.expand(type, {&term, 1}) : type, loc);
    }
    case DeclKind::Enumerator:
      if (model_.define(decl)->constant == nullptr) fail(loc, "`{}` is defined in terms of itself", decl->name);
      return constantOf(substitute(decl->constant, ref.args), typeOf(ref), loc);
    case DeclKind::Field: return field(upcast(meaning.receiver, variable.owner), decl, loc);
    case DeclKind::BufferMember: return memberOf(useGlobal({decl->link}, meaning), decl->name, loc).value;
    case DeclKind::Property:
      return access(ref, needsReceiver(variable) ? Exprs{upcast(meaning.receiver, variable.owner)} : Exprs(), loc);
    default: return useGlobal(ref, meaning);
  }
}

Expr* Checker::useGlobal(const DeclRef& ref, const Meaning& meaning) {
  Decl* decl = ref.decl;
  Expr* use = make(ExprKind::Global, typeOf(ref), meaning.loc);
  use->ref = ref;
  if (decl->isRequirement()) {
    use->kind = ExprKind::Call;
    use->ref.decl = decl->first("get");
    use->subject = meaning.receiver;
  } else if (decl->isConst) {
    if (model_.define(decl)->definition == Progress::Begun)
      fail(meaning.loc, "`{}` is defined in terms of itself", decl->name);
    // Code that the entry point does not reach may name what nothing exports.
    if (!decl->has(Modifier::Extern)) requireValue(*decl, meaning.loc);
    if (decl->constant != nullptr) return constantOf(substitute(decl->constant, ref.args), use->type, meaning.loc);
    use->kind = ExprKind::Initial;
  } else {
    use->assignable = decl->has(Modifier::Static) || decl->has(Modifier::GroupShared);
  }
  return use;
}

Candidates Checker::visibleMembers(Type type, std::string_view name, SourceLoc loc) {
  Candidates found = members(reduce(type), name);
  if (found.empty()) return found;
  const Decl* first = found.front().ref.decl;
  std::erase_if(found, [&](const Candidate& each) { return !canSee(*each.ref.decl); });
  if (!found.empty()) return found;
  Message message{loc,
                  fmt::format("`{}` is not visible from here; make it `public`, or import its module", nameOf(*first))};
  throw Refusal(std::move(message.note(first->loc, "it is declared here")));
}

Meaning Checker::memberOf(Expr* base, std::string_view name, SourceLoc loc) {
  Meaning result{.loc = loc, .name = name, .value = swizzle(base, name, loc)};
  if (result.value != nullptr) return result;
  const Type contents = bufferContents(base->type);
  if (contents == nullptr || members(contents, name).empty()) result.candidates = visibleMembers(base->type, name, loc);
  if (result.candidates.empty()) {
    if (contents == nullptr && !base->type->is(TypeKind::Pointer)) failToFindMember(base->type, name, loc);
    return memberOf(dereference(base, loc), name, loc);
  }
  result.receiver = base;
  return interpret(std::move(result));
}

Meaning Checker::memberOf(const Meaning& base, std::string_view name, SourceLoc loc) {
  if (base.value != nullptr) return memberOf(base.value, name, loc);
  if (base.isFunction() && (name == "fwd_diff" || name == "bwd_diff"))
    return derivative(base, name == "fwd_diff" ? Mode::Forward : Mode::Backward, loc);
  Meaning result{.loc = loc, .name = name};
  if (base.space != nullptr) {
    result.candidates = findIn(base.space, name);
    if (result.candidates.empty()) result.candidates = findUsed(base.space->usings, name);
    if (!result.candidates.empty()) return interpret(std::move(result));
    std::vector<std::string_view> names;
    addNamesOf(names, *base.space);
    fail(loc, "the namespace `{}` has no `{}` that is visible from here{}", base.space->name, name,
         suggestion(name, std::move(names)));
  }
  const Type type = asType(base);
  result.candidates = visibleMembers(type, name, loc);
  if (result.candidates.empty()) failToFindMember(type, name, loc);
  // `Base::method()` works on `this`, and `value.Type::function()` takes its type from the value.
  if (dynamicRoot(type) != nullptr) {
    result.receiver = base.receiver;
  } else if (const Decl* self = findLocal("this");
             self != nullptr && std::ranges::any_of(result.candidates, needsReceiver)) {
    if (conforms(self->type, type)) result.receiver = useThis(loc);
  }
  return interpret(std::move(result));
}

void Checker::failToFind(std::string_view name, SourceLoc loc) {
  if (name == "__intrinsic_asm") failAsUnsupported(loc, "`__intrinsic_asm` is not supported; use `spirv_asm`");
  std::vector<std::string_view> names;
  for (const Decl* local : locals_) names.push_back(local->name);
  for (const Decl* scope = context_; scope != nullptr; scope = scope->parent) {
    if (const Decl* hidden = scope->is(DeclKind::Namespace) ? scope->first(name) : nullptr) {
      if (hidden == context_) fail(loc, "`{}` is defined in terms of itself", name);
      Message message{loc, fmt::format("`{}` is not visible from here; make it `public`, or import its module", name)};
      throw Refusal(std::move(message.note(hidden->loc, "it is declared here")));
    }
    addNamesOf(names, *scope);
  }
  for (const auto& [foreign, ours] : kForeignNames)
    if (name == foreign) fail(loc, "nothing is called `{}`; Slang writes `{}`", name, ours);
  std::ranges::copy(library::Library::names(), std::back_inserter(names));
  names.insert(names.end(), {"float", "float2", "float3", "float4", "half", "double", "int", "uint", "bool", "void"});
  fail(loc, "nothing is called `{}`{}", name, suggestion(name, std::move(names)));
}

void Checker::refuseBindless(Type type, SourceLoc loc) const {
  if (model_.isCore(type, "DescriptorHandle"))
    failAsUnsupported(loc, "using a `DescriptorHandle` needs bindless resources, which Ombre does not support");
}

void Checker::failToFindMember(Type type, std::string_view name, SourceLoc loc) {
  refuseBindless(type, loc);
  std::vector<std::string_view> names;
  Types owners = supertypes(type);
  owners.push_back(type);
  for (const Type each : owners)
    if (const Decl* decl = model_.declOf(each)) addNamesOf(names, *decl);
  fail(loc, "`{}` has no member `{}`{}", spell(type), name, suggestion(name, std::move(names)));
}

Meaning Checker::meaning(const syntax::Expr& source) {
  if (const auto* name = source.as<syntax::NameExpr>()) return lookUp(name->name, name->loc, name->global);
  if (const auto* member = source.as<syntax::MemberExpr>())
    return memberOf(meaning(*member->base), member->name, member->loc);
  if (const auto* generic = source.as<syntax::GenericExpr>()) return applyGeneric(*generic);
  Meaning result = compound(source);
  if (!result.loc) result.loc = source.loc;
  return result;
}

DeclRef Checker::namedFunction(const Meaning& meaning) {
  std::vector<DeclRef> found;
  uint32_t rank = UINT32_MAX;
  for (const Candidate& each : meaning.candidates) {
    Decl* decl = model_.definitionOf(model_.resolve(each.ref.decl));
    if (!decl->is(DeclKind::Function) || each.rank > rank) continue;
    Bindings bindings(each.ref.args, decl->arity());
    if (!bindExplicit(decl, meaning.genericArguments.value_or(Types()), bindings) || !complete(decl, bindings))
      continue;
    DeclRef ref{decl, std::move(bindings.args)};
    if (brokenConstraint(ref) || std::ranges::count(found, ref) > 0) continue;
    found.push_back(std::move(ref));
    rank = each.rank;
  }
  if (found.size() == 1) return found.front();
  if (found.size() > 1) fail(meaning.loc, "`{}` is overloaded, and nothing here says which is meant", meaning.name);
  if (!meaning.isFunction()) fail(meaning.loc, "`{}` is not a function", meaning.name);
  fail(meaning.loc, "`{}` needs generic arguments that fit it, written in `<...>`", meaning.name);
}

}  // namespace ombre::sema
