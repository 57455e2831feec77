#include "front/sema/lambdas.h"

#include <algorithm>

#include "front/sema/calls.h"
#include "front/sema/definitions.h"
#include "front/sema/expressions.h"
#include "front/sema/headers.h"
#include "front/sema/locals.h"
#include "front/sema/names.h"
#include "front/sema/places.h"
#include "front/sema/requirements.h"
#include "front/sema/types.h"

// A lambda, or a function used as a value, is a struct with an `operator()`. Its fields are copies of what it captures.

namespace ombre::sema {
namespace {

Decl* declareFunctor(Context& context, std::string_view name, SourceLoc loc) {
  Decl* functor = context.model().synthesise(DeclKind::Struct, name, context.decl(), loc);
  functor->isLambda = true;
  return functor;
}

Expr* finishFunctor(Context& context, Decl* functor, Decl* method) {
  context.model().addMember(functor, method);
  const Type type = context.model().selfType(functor);
  Types parameters;
  for (const Parameter& each : std::span(method->signature.parameters).subspan(1)) parameters.push_back(each.type);
  const Types args{method->signature.result, context.types().pack(parameters)};
  functor->bases.push_back(context.model().coreType(method->differentiable ? "IDifferentiableFunc" : "IFunc", args));
  if (method->differentiable) functor->bases.push_back(context.model().coreType("IDifferentiable"));
  context.model().supertypes.erase({type, nullptr});

  Exprs captures;
  for (const Decl* each : functor->fields) captures.push_back(useLocal(context, each->captured, functor->loc));
  return context.make(ExprKind::Construct, type, functor->loc, std::move(captures));
}

}  // namespace

Expr* capture(Context& context, Decl* local, SourceLoc loc) {
  Decl* functor = context.function.decl->parent;
  const auto found = std::ranges::find(functor->fields, local, &Decl::captured);
  Decl* copy = found != functor->fields.end() ? *found : nullptr;
  if (copy == nullptr) {
    copy = context.model().synthesise(DeclKind::Field, local->name, functor, local->loc, local->type);
    copy->captured = local;
    copy->index = static_cast<uint32_t>(functor->fields.size());
    functor->fields.push_back(copy);
  }
  return fieldOf(context, useLocal(context, context.function.decl->self, loc), copy, loc);
}

Expr* checkLambda(Context& context, const syntax::LambdaExpr& source) {
  const syntax::FunctionDecl& function = *source.function;
  Decl* functor = declareFunctor(context, "lambda", source.loc);
  Decl* method = context.model().synthesise(DeclKind::Function, "operator()", functor, source.loc);
  method->syntax = &function;
  {
    const Override inside = context.enter(method);
    method->parameters = checkParameters(context, function.parameters);
    makeSignature(context, function.result != nullptr ? checkType(context, *function.result) : nullptr);
    checkBody(context);
  }
  // Its fields are known only now, and with them what it has of a derivative.
  method->differentiable = method->differentiatesBody =
      context.function.decl != nullptr && context.function.decl->differentiatesBody;
  return finishFunctor(context, functor, method);
}

Expr* functionValue(Context& context, const Meaning& function) {
  const DeclRef named = namedFunction(context, function);
  Signature signature = context.substitute(context.derivedSignature(named.decl, function.modes), named.args);
  Decl* functor =
      declareFunctor(context, context.model().keep(fmt::format("function {}", function.name)), function.loc);
  if (signature.hasThis) fail(function.loc, "a method cannot be used as a value; call it, or wrap it in a lambda");
  signature.hasThis = true;
  signature.parameters.insert(signature.parameters.begin(), {context.model().selfType(functor)});
  Decl* method = makeForwarder(context, functor, "operator()", function.loc, signature,
                               [&](Context& inside, const Exprs& parameters) {
                                 return makeCall(inside, function, Exprs(parameters.begin() + 1, parameters.end()));
                               });
  method->differentiable = method->differentiatesBody = named.decl->differentiable;
  return finishFunctor(context, functor, method);
}

Expr* adaptLambda(Context& context, Expr* lambda, Type function) {
  const SourceLoc loc = lambda->loc;
  return bindOnce(context, ExprKind::Let, lambda, [&](Expr* held) {
    Decl* functor = declareFunctor(context, "lambda", loc);
    Decl* inner =
        functor->fields.emplace_back(context.model().synthesise(DeclKind::Field, "inner", functor, loc, lambda->type));
    inner->captured = held->ref.decl;
    Signature signature{{{context.model().selfType(functor)}}, true, function->args[0]};
    for (const Type each : elementsOf(function->args[1])) signature.parameters.push_back({each});
    Decl* method =
        makeForwarder(context, functor, "operator()", loc, signature, [&](Context& inside, const Exprs& parameters) {
          return makeCall(inside, {.loc = loc, .value = fieldOf(inside, parameters[0], inner, loc)},
                          {parameters.begin() + 1, parameters.end()});
        });
    method->differentiable = method->differentiatesBody = false;
    return finishFunctor(context, functor, method);
  });
}

}  // namespace ombre::sema
