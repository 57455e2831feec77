#include <algorithm>

#include "front/sema/checker.h"

// A lambda, or a function used as a value, is a struct with an `operator()`. Its fields are copies of what it captures.

namespace ombre::sema {

Decl* Checker::declareFunctor(std::string_view name, SourceLoc loc) {
  Decl* functor = model_.synthesise(DeclKind::Struct, name, context_, loc);
  functor->isLambda = true;
  return functor;
}

Expr* Checker::capture(Decl* local, SourceLoc loc) {
  Decl* functor = function_.decl->parent;
  const auto found = std::ranges::find(functor->fields, local, &Decl::link);
  Decl* copy = found != functor->fields.end() ? *found : nullptr;
  if (copy == nullptr) {
    copy = model_.synthesise(DeclKind::Field, local->name, functor, local->loc, local->type);
    copy->link = local;
    copy->index = static_cast<uint32_t>(functor->fields.size());
    functor->fields.push_back(copy);
  }
  return field(useLocal(function_.decl->self, loc), copy, loc);
}

Expr* Checker::finishFunctor(Decl* functor, Decl* method) {
  model_.addMember(functor, method);
  const Type type = model_.selfType(functor);
  Types parameters;
  for (const Parameter& each : std::span(method->signature.parameters).subspan(1)) parameters.push_back(each.type);
  const Types args{method->signature.result, types_.pack(parameters)};
  functor->bases.push_back(model_.coreType(method->differentiable ? "IDifferentiableFunc" : "IFunc", args));
  if (method->differentiable) functor->bases.push_back(model_.coreType("IDifferentiable"));
  model_.supertypes.erase({type, nullptr});

  Exprs captures;
  for (const Decl* each : functor->fields) captures.push_back(useLocal(each->link, functor->loc));
  return make(ExprKind::Construct, type, functor->loc, std::move(captures));
}

Expr* Checker::lambda(const syntax::LambdaExpr& source) {
  const syntax::FunctionDecl& function = *source.function;
  Decl* functor = declareFunctor("lambda", source.loc);
  Decl* method = model_.synthesise(DeclKind::Function, "operator()", functor, source.loc);
  method->syntax = &function;
  {
    const Override context(context_, method);
    method->parameters = checkParameters(function.parameters);
    makeSignature(function.result != nullptr ? type(*function.result) : nullptr);
    checkBody();
  }
  // Its fields are known only now, and with them what it has of a derivative.
  method->differentiable = method->differentiatesBody = function_.decl != nullptr && function_.decl->differentiatesBody;
  return finishFunctor(functor, method);
}

Expr* Checker::functionValue(const Meaning& function) {
  const DeclRef named = namedFunction(function);
  Signature signature = substitute(derivedSignature(named.decl, function.modes), named.args);
  Decl* functor = declareFunctor(model_.keep(fmt::format("function {}", function.name)), function.loc);
  if (signature.hasThis) fail(function.loc, "a method cannot be used as a value; call it, or wrap it in a lambda");
  signature.hasThis = true;
  signature.parameters.insert(signature.parameters.begin(), {model_.selfType(functor)});
  Decl* method =
      Checker(model_, functor).forwarder("operator()", function.loc, signature, [&](Checker& inside, Exprs parameters) {
        parameters.erase(parameters.begin());
        return inside.call(function, parameters);
      });
  method->differentiable = method->differentiatesBody = named.decl->differentiable;
  return finishFunctor(functor, method);
}

Expr* Checker::adaptLambda(Expr* lambda, Type function) {
  const SourceLoc loc = lambda->loc;
  return bindOnce(ExprKind::Let, lambda, [&](Expr* held) {
    Decl* functor = declareFunctor("lambda", loc);
    Decl* inner = functor->fields.emplace_back(model_.synthesise(DeclKind::Field, "inner", functor, loc, lambda->type));
    inner->link = held->ref.decl;
    Signature signature{{{model_.selfType(functor)}}, true, function->args[0]};
    for (const Type each : elementsOf(function->args[1])) signature.parameters.push_back({each});
    Decl* method =
        Checker(model_, functor).forwarder("operator()", loc, signature, [&](Checker& inside, const Exprs& parameters) {
          return inside.call({.loc = loc, .value = inside.field(parameters[0], inner, loc)},
                             {parameters.begin() + 1, parameters.end()});
        });
    method->differentiable = method->differentiatesBody = false;
    return finishFunctor(functor, method);
  });
}

}  // namespace ombre::sema
