#include <algorithm>
#include <functional>

#include "base/limits.h"
#include "front/sema/checker.h"

namespace ombre::sema {

Expr* Checker::call(const syntax::CallExpr& source) {
  const auto* name = source.callee->as<syntax::NameExpr>();
  if (name != nullptr && model_.timesUserDeclares(name->name) > kMostCandidatesShown) {
    const Exprs arguments = values(source.arguments);
    return call(lookUp(name->name, name->loc, name->global, arguments), arguments);
  }
  Meaning callee;
  const bool isSound = model_.attempt([&] { callee = meaning(*source.callee); });
  const Exprs arguments = values(source.arguments);
  if (!isSound) throw AlreadyReported();
  return call(callee, arguments);
}

Expr* Checker::call(const Meaning& callee, const Exprs& arguments) {
  if (callee.type != nullptr) return construct(callee.type, arguments, callee.loc, Construction::Call);
  if (callee.value != nullptr) {
    const Type type = callee.value->type;
    const Meaning method{.loc = callee.loc,
                         .name = callee.name,
                         .candidates = members(type, "operator()"),
                         .receiver = callee.value,
                         .modes = callee.modes};
    if (method.candidates.empty()) fail(callee.loc, "a value of `{}` cannot be called", spell(type));
    return call(method, arguments);
  }
  if (callee.candidates.empty()) fail(callee.loc, "`{}` is a namespace, and cannot be called", callee.name);
  if (!callee.isFunction()) return constructGeneric(callee, arguments);
  if (Expr* result = tryCall(callee, arguments)) return result;
  failToMatch(callee, arguments);
}

Expr* Checker::tryCall(const Meaning& callee, const Exprs& arguments) {
  if (const std::optional<Match> found = bestMatch(callee, arguments)) return apply(*found, callee);
  if (callee.modes.empty() || callee.receiver == nullptr) return nullptr;
  // The derivative of a method may be given its `this`, as a pair, in front of the other arguments.
  Meaning unbound = callee;
  unbound.receiver = nullptr;
  return tryCall(unbound, arguments);
}

Expr* Checker::pass(Expr* argument, const Parameter& parameter) {
  if (parameter.passing == ir::Passing::In || parameter.passing == ir::Passing::ConstRef)
    return coerce(argument, parameter.type);
  if (argument->is(ExprKind::NoDiff) && argument->operand()->assignable) {
    requireAssignable(argument->operand());
    return argument;
  }
  if (parameter.writes() || argument->assignable || parameter.decl == nullptr || parameter.decl->name != "this")
    requireAssignable(argument);
  return upcast(argument, parameter.type);
}

Expr* Checker::passReceiver(const Match& match, const Meaning& callee) {
  const Parameter& parameter = match.signature.parameters[0];
  const Type self = substitute(match.ref.decl->signature.parameters[0].type, match.ref.args);
  if (!conforms(callee.receiver->type, self) && callee.receiver->type != reduce(self))
    fail(callee.loc, "`{}` needs a value of `{}` to be called on", callee.name, spell(self));
  Expr* receiver = upcast(callee.receiver, self);
  if (parameter.type == self) return parameter.passing == ir::Passing::In ? receiver : pass(receiver, parameter);

  // Nothing asks about the derivative of a bound method's `this`.
  const std::function<Expr*(Type)> paired = [&](Type type) {
    if (type == self) return receiver;
    const Type primal = type->element();
    return make(ExprKind::Construct, type, callee.loc,
                {paired(primal), make(ExprKind::Zero, differential(primal), callee.loc)});
  };
  return paired(parameter.type);
}

Expr* Checker::apply(const Match& match, const Meaning& callee) {
  Decl* decl = match.ref.decl;
  const SourceLoc loc = callee.loc;
  if (!callee.modes.empty() && !decl->differentiable) {
    Message message{loc, fmt::format("`{}` is not differentiable; mark it [Differentiable], or give it a derivative",
                                     nameOf(*decl))};
    if (!decl->isBuiltIn()) message.note(decl->loc, "it is declared here");
    throw Refusal(std::move(message));
  }
  if (Expr* atomic = texelAtomic(match, loc)) return atomic;
  Exprs arguments;
  if (match.firstParameter > 0) arguments.push_back(passReceiver(match, callee));
  for (Expr* each : match.arguments) arguments.push_back(pass(each, match.signature.parameters[arguments.size()]));
  for (const Parameter& each : std::span(match.signature.parameters).subspan(arguments.size())) {
    if (each.decl == decl->error) break;
    Expr* fallback = make(ExprKind::Initial, typeOf({each.decl, match.ref.args}), loc);
    fallback->ref = {model_.define(each.decl), match.ref.args};
    arguments.push_back(pass(fallback, each));
  }
  if (decl->is(DeclKind::Property)) return access(match.ref, std::move(arguments), loc);
  if (decl->intrinsic == "address_of") return addressOf(arguments[0], loc);

  if (decl->differentiable && !decl->isBuiltIn() && function_.decl != nullptr)
    model_.callSites[decl].push_back({function_.decl, decl, loc, !callee.modes.empty()});
  Expr* call = make(ExprKind::Call, match.signature.result, loc, std::move(arguments));
  call->ref = match.ref;
  call->modes = callee.modes;
  call->shape = match.shape;
  if (!match.signature.hasThis && match.candidate->owner != nullptr && isAbstract(match.candidate->owner))
    call->subject = callee.receiver;
  call->assignable = decl->returnsPlace || (decl->intrinsic == "element_at_byte" && isWritable(call->operand()->type));
  return decl->error != nullptr ? propagateError(call, match.signature.parameters.back().type) : call;
}

Expr* Checker::texelAtomic(const Match& match, SourceLoc loc) {
  const Decl* decl = match.ref.decl;
  if (!decl->isBuiltIn() || match.arguments.empty() || !match.arguments[0]->is(ExprKind::Accessor) ||
      match.signature.parameters[0].passing != ir::Passing::Ref)
    return nullptr;
  const Exprs& place = match.arguments[0]->operands;
  if (place.empty()) return nullptr;
  const Meaning method{
      .loc = loc, .name = decl->name, .candidates = members(place[0]->type, decl->name), .receiver = place[0]};
  if (method.candidates.empty()) return nullptr;
  Exprs arguments(place.begin() + 1, place.end());
  arguments.insert(arguments.end(), match.arguments.begin() + 1, match.arguments.end());
  return call(method, arguments);
}

Expr* Checker::propagateError(Expr* call, Type error) {
  const SourceLoc loc = call->loc;
  if (!function_.inTry) fail(loc, "`{}` may throw; call it with `try`", nameOf(*call->ref.decl));
  if (!call->modes.empty()) fail(loc, "derivatives of functions that throw are not supported");
  return bindOnce(ExprKind::Let, make(ExprKind::Zero, error, loc), [&](Expr* thrown) {
    requireAssignable(thrown);
    call->operands.push_back(thrown);
    Expr* test = make(ExprKind::Run, voidType(), loc);
    test->statement = make(StmtKind::If, loc);
    test->statement->arms.push_back(
        {.tests = {field(thrown, "hasValue")}, .body = {throwing(field(thrown, "value"), loc)}});
    if (call->type->is(ir::kVoid)) return make(ExprKind::Sequence, voidType(), loc, {call, test});
    return bindOnce(ExprKind::Let, call, [&](Expr* result) {
      return make(ExprKind::Sequence, result->type, loc, {test, result});
    });
  });
}

Meaning Checker::derivative(Meaning function, Mode mode, SourceLoc loc) {
  if (function.type != nullptr) function = constructorsOf(function.type, function.loc);
  const bool isCallable =
      function.value != nullptr ? !members(function.value->type, "operator()").empty() : function.isFunction();
  if (!isCallable) fail(function.loc, "only a function has a derivative");
  if (function.modes.size() >= limits::kDerivativeOrder)
    fail(loc, "derivatives go up to order {}", limits::kDerivativeOrder);
  function.modes.push_back(mode);
  return function;
}

}  // namespace ombre::sema
