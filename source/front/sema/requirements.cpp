#include <algorithm>

#include "front/sema/checker.h"

namespace ombre::sema {
namespace {

/// The function that the one statement of a forwarder calls, or null if it does something else.
const Decl* forwardedTo(const Decl& forwarder) {
  const Expr* expr = forwarder.body->expr;
  while (expr->is(ExprKind::Convert) || expr->is(ExprKind::Recast)) expr = expr->operand();
  return expr->is(ExprKind::Call) ? expr->ref.decl : nullptr;
}

}  // namespace

Decl* Checker::forwarder(std::string_view name, SourceLoc loc, Signature signature, const Forwarding& forward) {
  Decl* function = model_.synthesise(DeclKind::Function, name, context_, loc);
  function->differentiable = function->differentiatesBody = true;
  Checker inside(model_, function);
  inside.function_ = {.decl = function, .inTry = true};
  const Scope scope(inside, loc, loc);
  Exprs parameters;
  for (Parameter& each : signature.parameters) {
    const Decl* original = std::exchange(each.decl, model_.synthesise(DeclKind::Local, "", function, loc, each.type));
    if (each.noDiff) each.decl->modifiers.add(Modifier::NoDiff);
    Expr* parameter = inside.useLocal(each.decl, loc);
    if (original != nullptr && original == original->parent->error) {
      function->error = each.decl;
    } else if (each.type->is(TypeKind::Pack) && std::ranges::none_of(each.type->args, isPack)) {
      for (size_t i = 0; i < each.type->args.size(); ++i) parameters.push_back(inside.element(parameter, i));
    } else {
      parameters.push_back(parameter);
    }
  }
  function->signature = std::move(signature);
  Expr* result = forward(inside, std::move(parameters));
  if (result == nullptr) return nullptr;
  const bool isVoid = function->signature.result->is(ir::kVoid);
  function->body = isVoid ? make(StmtKind::Expr, loc, result) : inside.returning(result, loc);
  return function;
}

Expr* Checker::satisfy(const DeclRef& requirement, Exprs parameters, SourceLoc loc) {
  Decl* decl = requirement.decl;
  const Decl* named = decl->isAccessor() ? decl->parent : decl;
  const Type self = requirement.args[decl->owner()->arity()];
  Meaning callee{.loc = loc, .name = named->name, .candidates = members(self, named->name)};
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
    result = tryCall(callee, parameters);
    if (result == nullptr && std::exchange(callee.genericArguments, std::nullopt)) result = tryCall(callee, parameters);
  } else if (!callee.candidates.empty() && !callee.candidates[0].ref.decl->isCallable()) {
    result = interpret(callee).value;
  } else if (named->is(DeclKind::Global) && model_.define(decl->parent)->value != nullptr) {
    result = make(ExprKind::Initial, substitute(named->type, requirement.args), loc);
    result->ref = {decl->parent, requirement.args};
  }
  if (result == nullptr && decl->isConstructor()) return construct(self, parameters, loc, Construction::Call);
  if (result == nullptr && named->name == "__subscript" && self->kind <= TypeKind::Pointer)
    result = subscript(callee.receiver, parameters, loc);
  if (result == nullptr) return nullptr;
  result->direct = true;
  return assigned != nullptr ? assign(result, assigned, loc) : result;
}

Decl* Checker::makeWitness(const DeclRef& requirement) {
  Decl* decl = model_.resolve(requirement.decl);
  const Type self = requirement.args[decl->owner()->arity()];
  const Decl* conformer = context_->parent->isContainer() ? context_->parent : self->decl;
  const SourceLoc loc = conformer != nullptr ? conformer->loc : decl->loc;

  // What the interface does not differentiate, its callers do not either.
  Signature signature = decl->signature;
  if (decl->differentiable && !decl->isBuiltIn()) {
    Solver declared(model_, decl);
    for (Parameter& each : signature.parameters) each.noDiff = declared.differentiability(each) == Differentiable::No;
    signature.noDiffResult = declared.resultDifferentiability(signature) == Differentiable::No;
  }
  Message missing{loc, fmt::format("`{}` lacks a member that fits `{}`; declare one", spell(self), nameOf(*decl))};
  missing.note(decl->loc, "the interface requires it here");
  Decl* witness = nullptr;
  try {
    witness = forwarder(model_.keep(fmt::format("{} as {}", spell(self), nameOf(*decl))), loc,
                        substitute(std::move(signature), requirement.args), [&](Checker& inside, Exprs parameters) {
                          return inside.satisfy(requirement, std::move(parameters), loc);
                        });
  } catch (const Refusal& refusal) {
    missing.note(refusal.message.loc, refusal.message.text);
  }
  if (witness == nullptr) throw Refusal(std::move(missing));
  witness->differentiable = witness->differentiatesBody = decl->differentiable;
  witness->returnsPlace = decl->returnsPlace;
  return witness;
}

Decl* Checker::witness(SemanticModel& model, const DeclRef& requirement) {
  Decl*& known = model.witnesses[requirement];
  if (known == nullptr) known = Checker(model, model.nowhere()).makeWitness(requirement);
  return known;
}

Decl* Checker::conversion(SemanticModel& model, Type from, Type to, SourceLoc loc) {
  const auto cast = [&](Checker& inside, const Exprs& parameters) {
    return inside.construct(to, parameters, loc, Construction::Cast);
  };
  return Checker(model, model.nowhere())
      .forwarder(model.keep(spell(to)), loc, {.parameters = {{from}}, .result = to}, cast);
}

void Checker::checkRequirement(DeclRef requirement) {
  Decl* decl = model_.resolve(requirement.decl);
  const Type self = requirement.args.back();
  if (decl->is(DeclKind::AssociatedType)) {
    if (concreteMember(requirement) == nullptr)
      fail(context_->loc, "`{}` lacks the type `{}`; declare it with `typealias`", spell(self), nameOf(*decl));
    if (!decl->isBuiltIn()) requireConstraints(requirement, context_->loc);
    return;
  }
  if (decl->isContainer() || decl->is(DeclKind::Alias) || (hasDefault(*decl) && context_->named(decl->name).empty()))
    return;

  Decl* assumed = model_.synthesise(DeclKind::Assumption, "", context_, context_->loc);
  assumed->module = nullptr;
  for (Decl* each : decl->generics) requirement.args.push_back(types_.parameter(each));
  for (Constraint each : decl->constraints) {
    Solver solver(model_, assumed);
    each.subject = solver.substitute(each.subject, requirement.args);
    if (each.bound != nullptr) each.bound = solver.substitute(each.bound, requirement.args);
    assumed->constraints.push_back(each);
  }
  for (Decl* function : decl->is(DeclKind::Function) ? Decls{decl} : decl->members) {
    const Decl* found = forwardedTo(*Checker(model_, assumed).makeWitness({function, requirement.args}));
    if (found == nullptr || found->differentiable || !function->differentiable || function->isBuiltIn()) continue;
    Message message{found->loc, fmt::format("`{}` must be differentiable, as `{}` is; mark it [Differentiable] or "
                                            "[TreatAsDifferentiable]",
                                            nameOf(*found), nameOf(*function))};
    model_.report(std::move(message.note(function->loc, "the interface requires it here")));
  }
}

void Checker::checkRequirements() {
  const auto* source = context_->syntax->as<syntax::StructDecl>();
  if (context_->is(DeclKind::Interface) || (source != nullptr && !source->hasBody)) return;
  Types interfaces;
  for (const Type base : context_->bases)
    if (isInterface(base) && !model_.isCore(base, "__EnumType"))
      std::ranges::copy(lineage(base), std::back_inserter(interfaces));
  for (const Type interface : interfaces) {
    if (!interface->is(TypeKind::Interface)) continue;
    Types args = interface->args;
    args.push_back(model_.selfType(context_));
    bool sound = true;
    for (Decl* each : Decls(interface->decl->members))
      if (each->is(DeclKind::AssociatedType)) sound &= model_.attempt([&] { checkRequirement({each, args}); });
    if (!sound) continue;
    model_.attempt([&] { requireConstraints({interface->decl->self, args}, context_->loc); });
    for (Decl* each : Decls(interface->decl->members))
      if (!each->is(DeclKind::AssociatedType)) model_.attempt([&] { checkRequirement({each, args}); });
  }
}

}  // namespace ombre::sema
