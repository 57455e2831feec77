#include "front/sema/calls.h"

#include <functional>

#include "base/limits.h"
#include "front/sema/construction.h"
#include "front/sema/conversions.h"
#include "front/sema/expressions.h"
#include "front/sema/jumps.h"
#include "front/sema/names.h"
#include "front/sema/overloads.h"
#include "front/sema/places.h"
#include "front/sema/shortlist.h"

namespace ombre::sema {
namespace {

Expr* passArgument(Context& context, Expr* argument, const Parameter& parameter) {
  if (parameter.passing == ir::Passing::In || parameter.passing == ir::Passing::ConstRef)
    return coerce(context, argument, parameter.type);
  if (argument->is(ExprKind::NoDiff) && argument->operand()->assignable) {
    requireAssignable(argument->operand());
    return argument;
  }
  if (parameter.writes() || argument->assignable || parameter.decl == nullptr || parameter.decl->name != "this")
    requireAssignable(argument);
  return upcast(context, argument, parameter.type);
}

Expr* passReceiver(Context& context, const Match& match, const Meaning& callee) {
  const Parameter& parameter = match.signature.parameters[0];
  const Type self = context.substitute(match.ref.decl->signature.parameters[0].type, match.ref.args);
  if (!context.conforms(callee.receiver->type, self) && callee.receiver->type != context.reduce(self))
    fail(callee.loc, "`{}` needs a value of `{}` to be called on", callee.name, spell(self));
  Expr* receiver = upcast(context, callee.receiver, self);
  if (parameter.type == self)
    return parameter.passing == ir::Passing::In ? receiver : passArgument(context, receiver, parameter);

  // Nothing asks about the derivative of a bound method's `this`.
  const std::function<Expr*(Type)> paired = [&](Type type) {
    if (type == self) return receiver;
    const Type primal = type->element();
    return context.make(ExprKind::Construct, type, callee.loc,
                        {paired(primal), context.make(ExprKind::Zero, context.differential(primal), callee.loc)});
  };
  return paired(parameter.type);
}

/// A texture's subscript has no address, so the library's atomics get the texel itself in place of `texture[at]`.
Expr* texelFor(Context& context, Expr* argument, const Parameter& parameter) {
  if (!argument->is(ExprKind::Accessor) || parameter.passing != ir::Passing::Ref || argument->operands.empty())
    return argument;
  const Exprs& place = argument->operands;
  const Meaning texel{.loc = argument->loc,
                      .name = "__texel",
                      .candidates = context.members(place[0]->type, "__texel"),
                      .receiver = place[0]};
  return texel.candidates.empty() ? argument : makeCall(context, texel, Exprs(place.begin() + 1, place.end()));
}

Expr* propagateError(Context& context, Expr* call, Type error) {
  const SourceLoc loc = call->loc;
  if (!context.function.inTry) fail(loc, "`{}` may throw; call it with `try`", nameOf(*call->ref.decl));
  if (!call->modes.empty()) fail(loc, "derivatives of functions that throw are not supported");
  return bindOnce(context, ExprKind::Let, context.make(ExprKind::Zero, error, loc), [&](Expr* thrown) {
    requireAssignable(thrown);
    call->operands.push_back(thrown);
    Expr* test = context.make(ExprKind::Run, context.voidType(), loc);
    test->statement = context.make(StmtKind::If, loc);
    test->statement->arms.push_back({.tests = {fieldOf(context, thrown, "hasValue")},
                                     .body = {makeThrow(context, fieldOf(context, thrown, "value"), loc)}});
    if (call->type->is(ir::kVoid)) return context.make(ExprKind::Sequence, context.voidType(), loc, {call, test});
    return bindOnce(context, ExprKind::Let, call, [&](Expr* result) {
      return context.make(ExprKind::Sequence, result->type, loc, {test, result});
    });
  });
}

}  // namespace

Expr* checkCall(Context& context, const syntax::CallExpr& source) {
  const auto* name = source.callee->as<syntax::NameExpr>();
  if (name != nullptr && context.model().timesUserDeclares(name->name) > kMostCandidatesShown) {
    const Exprs arguments = checkValues(context, source.arguments);
    return makeCall(context, lookUp(context, name->name, name->loc, name->global, arguments), arguments);
  }
  Meaning callee;
  const bool isSound = context.model().attempt([&] { callee = meaningOf(context, *source.callee); });
  const Exprs arguments = checkValues(context, source.arguments);
  if (!isSound) throw AlreadyReported();
  return makeCall(context, callee, arguments);
}

Expr* callLibrary(Context& context, std::string_view name, const Exprs& arguments, SourceLoc loc) {
  return makeCall(context, {.loc = loc, .name = name, .candidates = {{{context.model().coreDecl(name)}}}}, arguments);
}

Expr* makeCall(Context& context, const Meaning& callee, const Exprs& arguments) {
  if (callee.type != nullptr) return construct(context, callee.type, arguments, callee.loc, Construction::Call);
  if (callee.value != nullptr) {
    const Type type = callee.value->type;
    const Meaning method{.loc = callee.loc,
                         .name = callee.name,
                         .candidates = context.members(type, "operator()"),
                         .receiver = callee.value,
                         .modes = callee.modes};
    if (method.candidates.empty()) fail(callee.loc, "a value of `{}` cannot be called", spell(type));
    return makeCall(context, method, arguments);
  }
  if (callee.candidates.empty()) fail(callee.loc, "`{}` is a namespace, and cannot be called", callee.name);
  if (!callee.isFunction()) return constructGeneric(context, callee, arguments);
  if (Expr* result = tryCall(context, callee, arguments)) return result;
  failToMatch(context, callee, arguments);
}

Expr* tryCall(Context& context, const Meaning& callee, const Exprs& arguments) {
  if (const std::optional<Match> found = bestMatch(context, callee, arguments))
    return applyMatch(context, *found, callee);
  if (callee.modes.empty() || callee.receiver == nullptr) return nullptr;
  // The derivative of a method may be given its `this`, as a pair, in front of the other arguments.
  Meaning unbound = callee;
  unbound.receiver = nullptr;
  return tryCall(context, unbound, arguments);
}

Expr* applyMatch(Context& context, const Match& match, const Meaning& callee) {
  Decl* decl = match.ref.decl;
  const SourceLoc loc = callee.loc;
  if (!callee.modes.empty() && !decl->differentiable) {
    Message message{loc, fmt::format("`{}` is not differentiable; mark it [Differentiable], or give it a derivative",
                                     nameOf(*decl))};
    if (!decl->isBuiltIn()) message.note(decl->loc, "it is declared here");
    throw Refusal(std::move(message));
  }
  Exprs arguments;
  if (match.firstParameter > 0) arguments.push_back(passReceiver(context, match, callee));
  for (Expr* each : match.arguments) {
    const Parameter& parameter = match.signature.parameters[arguments.size()];
    arguments.push_back(
        passArgument(context, decl->isBuiltIn() ? texelFor(context, each, parameter) : each, parameter));
  }
  for (const Parameter& each : std::span(match.signature.parameters).subspan(arguments.size())) {
    if (each.decl == decl->error) break;
    Expr* fallback = context.make(ExprKind::Initial, context.typeOf({each.decl, match.ref.args}), loc);
    fallback->ref = {context.model().define(each.decl), match.ref.args};
    arguments.push_back(passArgument(context, fallback, each));
  }
  if (decl->is(DeclKind::Property)) return accessProperty(context, match.ref, std::move(arguments), loc);
  if (decl->intrinsic == "address_of") return addressOf(context, arguments[0], loc);

  Expr* call = context.make(ExprKind::Call, match.signature.result, loc, std::move(arguments));
  call->ref = match.ref;
  call->modes = callee.modes;
  call->shape = match.shape;
  if (!match.signature.hasThis && match.candidate->owner != nullptr && isAbstract(match.candidate->owner))
    call->subject = callee.receiver;
  const bool givesPlace = decl->intrinsic == "element_at_byte" || decl->intrinsic == "texel";
  call->assignable = decl->returnsPlace || (givesPlace && isWritable(context, call->operand()->type));
  return decl->error != nullptr ? propagateError(context, call, match.signature.parameters.back().type) : call;
}

Meaning derivativeOf(Context& context, Meaning function, Mode mode, SourceLoc loc) {
  if (function.type != nullptr) function = constructorsOf(context, function.type, function.loc);
  const bool isCallable =
      function.value != nullptr ? !context.members(function.value->type, "operator()").empty() : function.isFunction();
  if (!isCallable) fail(function.loc, "only a function has a derivative");
  if (function.modes.size() >= limits::kDerivativeOrder)
    fail(loc, "derivatives go up to order {}", limits::kDerivativeOrder);
  function.modes.push_back(mode);
  return function;
}

}  // namespace ombre::sema
