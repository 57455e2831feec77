#pragma once

#include "front/sema/context.h"

// Lambdas, and functions used as values.
namespace ombre::sema {

Expr* capture(Context& context, Decl* local, SourceLoc loc);
Expr* checkLambda(Context& context, const syntax::LambdaExpr& source);
Expr* functionValue(Context& context, const Meaning& function);
/// A lambda that converts what another gives to the result of the `IFunc`.
Expr* adaptLambda(Context& context, Expr* lambda, Type function);

}  // namespace ombre::sema
