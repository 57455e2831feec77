#include "front/sema/requirements.h"

#include <algorithm>

#include "front/sema/calls.h"
#include "front/sema/construction.h"
#include "front/sema/jumps.h"
#include "front/sema/locals.h"
#include "front/sema/names.h"
#include "front/sema/places.h"
#include "front/sema/types.h"

namespace ombre::sema {
namespace {

/// The function that the one statement of a forwarder calls, or null if it does something else.
const Decl* forwardedTo(const Decl& forwarder) {
  const Expr* expr = forwarder.body->expr;
  while (expr->is(ExprKind::Convert) || expr->is(ExprKind::Recast)) expr = expr->operand();
  return expr->is(ExprKind::Call) ? expr->ref.decl : nullptr;
}

Expr* satisfy(Context& context, const DeclRef& requirement, Exprs parameters, SourceLoc loc) {
  Decl* decl = requirement.decl;
  const Decl* named = decl->isAccessor() ? decl->parent : decl;
  const Type self = requirement.args[decl->owner()->arity()];
  Meaning callee{.loc = loc, .name = named->name, .candidates = context.members(self, named->name)};
  std::erase_if(callee.candidates,
                [](const Candidate& each) { return each.ref.decl->isRequirement() && !hasDefault(*each.ref.decl); });
  if (decl->signature.hasThis) {
    callee.receiver = parameters.front();
    callee.receiver->assignable = decl->signature.parameters[0].passing != ir::Passing::In;
    parameters.erase(parameters.begin());
  }
  Expr* assigned = decl->isAccessor() && decl->name == "set" ? parameters.back() : nullptr;
  if (assigned != nullptr) parameters.pop_back();

  Expr* result = nullptr;
  if (named->isCallable() && !callee.candidates.empty()) {
    if (!named->generics.empty())
      callee.genericArguments = Types(requirement.args.begin() + named->firstGeneric, requirement.args.end());
    result = tryCall(context, callee, parameters);
    if (result == nullptr && std::exchange(callee.genericArguments, std::nullopt))
      result = tryCall(context, callee, parameters);
  } else if (!callee.candidates.empty() && !callee.candidates[0].ref.decl->isCallable()) {
    result = interpret(context, callee).value;
  } else if (named->is(DeclKind::Global) && context.model().define(decl->parent)->value != nullptr) {
    result = context.make(ExprKind::Initial, context.substitute(named->type, requirement.args), loc);
    result->ref = {decl->parent, requirement.args};
  }
  if (result == nullptr && decl->isConstructor()) return construct(context, self, parameters, loc, Construction::Call);
  if (result == nullptr && named->name == "__subscript" && self->kind <= TypeKind::Pointer)
    result = subscript(context, callee.receiver, parameters, loc);
  if (result == nullptr) return nullptr;
  result->direct = true;
  return assigned != nullptr ? assign(context, result, assigned, loc) : result;
}

Decl* makeWitness(Context& context, const DeclRef& requirement) {
  Decl* decl = context.model().resolve(requirement.decl);
  const Type self = requirement.args[decl->owner()->arity()];
  const Decl* conformer = context.decl()->parent->isContainer() ? context.decl()->parent : self->decl;
  const SourceLoc loc = conformer != nullptr ? conformer->loc : decl->loc;

  // What the interface does not differentiate, its callers do not either.
  Signature signature = decl->signature;
  if (decl->differentiable && !decl->isBuiltIn()) {
    Solver declared(context.model(), decl);
    for (Parameter& each : signature.parameters) each.noDiff = declared.differentiability(each) == Differentiable::No;
    signature.noDiffResult = declared.resultDifferentiability(signature) == Differentiable::No;
  }
  Message missing{loc, fmt::format("`{}` lacks a member that fits `{}`; declare one", spell(self), nameOf(*decl))};
  missing.note(decl->loc, "the interface requires it here");
  Decl* witness = nullptr;
  try {
    witness = makeForwarder(
        context, context.decl(), context.model().keep(fmt::format("{} as {}", spell(self), nameOf(*decl))), loc,
        context.substitute(std::move(signature), requirement.args),
        [&](Context& inside, const Exprs& parameters) { return satisfy(inside, requirement, parameters, loc); });
  } catch (const Refusal& refusal) {
    missing.note(refusal.message.loc, refusal.message.text);
  }
  if (witness == nullptr) throw Refusal(std::move(missing));
  witness->differentiable = witness->differentiatesBody = decl->differentiable;
  const Decl* called = forwardedTo(*witness);
  witness->isInlinedEarly =
      called != nullptr ? called->isInlinedEarly && !called->differentiable : decl->isInlinedEarly;
  witness->returnsPlace = decl->returnsPlace;
  if (decl->has(Modifier::NoDiff)) witness->modifiers.add(Modifier::NoDiff);
  return witness;
}

void checkRequirement(Context& context, DeclRef requirement) {
  Decl* decl = context.model().resolve(requirement.decl);
  const Type self = requirement.args.back();
  if (decl->is(DeclKind::AssociatedType)) {
    if (context.concreteMember(requirement) == nullptr)
      fail(context.decl()->loc, "`{}` lacks the type `{}`; declare it with `typealias`", spell(self), nameOf(*decl));
    if (!decl->isBuiltIn()) requireConstraints(context, requirement, context.decl()->loc);
    return;
  }
  if (decl->isContainer() || decl->is(DeclKind::Alias) ||
      (hasDefault(*decl) && context.decl()->named(decl->name).empty()))
    return;

  Decl* assumed = context.model().synthesise(DeclKind::Assumption, "", context.decl(), context.decl()->loc);
  assumed->module = nullptr;
  for (Decl* each : decl->generics) requirement.args.push_back(context.types().parameter(each));
  for (Constraint each : decl->constraints) {
    Solver solver(context.model(), assumed);
    each.subject = solver.substitute(each.subject, requirement.args);
    if (each.bound != nullptr) each.bound = solver.substitute(each.bound, requirement.args);
    assumed->constraints.push_back(each);
  }
  for (Decl* function : decl->is(DeclKind::Function) ? Decls{decl} : decl->members) {
    Context inside(context.model(), assumed);
    const Decl* found = forwardedTo(*makeWitness(inside, {function, requirement.args}));
    if (found == nullptr || found->differentiable || !function->differentiable || function->isBuiltIn() ||
        function->marked("MaybeDifferentiable"))
      continue;
    Message message{found->loc, fmt::format("`{}` must be differentiable, as `{}` is; mark it [Differentiable] or "
                                            "[TreatAsDifferentiable]",
                                            nameOf(*found), nameOf(*function))};
    context.model().report(std::move(message.note(function->loc, "the interface requires it here")));
  }
}

}  // namespace

Decl* makeForwarder(Context& context, Decl* parent, std::string_view name, SourceLoc loc, Signature signature,
                    const Forwarding& forward) {
  Decl* function = context.model().synthesise(DeclKind::Function, name, parent, loc);
  function->differentiable = function->differentiatesBody = true;
  Context inside(context.model(), function);
  inside.function = {.decl = function, .inTry = true};
  const Scope scope(inside, loc, loc);
  Exprs parameters;
  for (Parameter& each : signature.parameters) {
    const Decl* original =
        std::exchange(each.decl, context.model().synthesise(DeclKind::Local, "", function, loc, each.type));
    if (original != nullptr && original->has(Modifier::NoDiff)) each.decl->modifiers.add(Modifier::NoDiff);
    Expr* parameter = useLocal(inside, each.decl, loc);
    if (original != nullptr && original == original->parent->error) {
      function->error = each.decl;
    } else if (each.type->is(TypeKind::Pack) && std::ranges::none_of(each.type->args, isPack)) {
      for (size_t i = 0; i < each.type->args.size(); ++i) parameters.push_back(elementOf(inside, parameter, i));
    } else {
      parameters.push_back(parameter);
    }
  }
  function->signature = std::move(signature);
  Expr* result = forward(inside, parameters);
  if (result == nullptr) return nullptr;
  const bool isVoid = function->signature.result->is(ir::kVoid);
  function->body = isVoid ? context.make(StmtKind::Expr, loc, result) : makeReturn(inside, result, loc);
  return function;
}

Decl* witnessOf(SemanticModel& model, const DeclRef& requirement) {
  Decl*& known = model.witnesses[requirement];
  if (known != nullptr) return known;
  Context context(model, model.nowhere());
  return known = makeWitness(context, requirement);
}

Decl* castFunction(SemanticModel& model, Type from, Type to, SourceLoc loc) {
  const auto cast = [&](Context& inside, const Exprs& parameters) {
    return construct(inside, to, parameters, loc, Construction::Cast);
  };
  Context context(model, model.nowhere());
  return makeForwarder(context, model.nowhere(), model.keep(spell(to)), loc, {.parameters = {{from}}, .result = to},
                       cast);
}

void checkRequirements(Context& context) {
  const auto* source = context.decl()->syntax->as<syntax::StructDecl>();
  if (context.decl()->is(DeclKind::Interface) || (source != nullptr && !source->hasBody)) return;
  Types interfaces;
  for (const Type base : context.decl()->bases)
    if (isInterface(base) && !context.model().isCore(base, "__EnumType"))
      std::ranges::copy(context.lineage(base), std::back_inserter(interfaces));
  for (const Type interface : interfaces) {
    if (!interface->is(TypeKind::Interface)) continue;
    Types args = interface->args;
    args.push_back(context.model().selfType(context.decl()));
    bool sound = true;
    for (Decl* each : Decls(interface->decl->members))
      if (each->is(DeclKind::AssociatedType))
        sound &= context.model().attempt([&] { checkRequirement(context, {each, args}); });
    if (!sound) continue;
    context.model().attempt([&] { requireConstraints(context, {interface->decl->self, args}, context.decl()->loc); });
    for (Decl* each : Decls(interface->decl->members))
      if (!each->is(DeclKind::AssociatedType))
        context.model().attempt([&] { checkRequirement(context, {each, args}); });
  }
}

}  // namespace ombre::sema
