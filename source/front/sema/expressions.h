#pragma once

#include "front/sema/context.h"

// Expressions, by the kind of their syntax.
namespace ombre::sema {

Expr* checkValue(Context& context, const syntax::Expr& source);
/// Checks every one, though some fail.
Exprs checkValues(Context& context, syntax::List<syntax::Expr> sources);
Expr* checkCondition(Context& context, const syntax::Expr& source);
/// Evaluates `value` once, for all that `use` makes of it. With `Alias` it stays a place.
Expr* bindOnce(Context& context, ExprKind how, Expr* value, Callback<Expr*(Expr* bound)> use);
/// (condition, value, value). Under -disable-short-circuit, all three are evaluated.
Expr* makeConditional(Context& context, Type type, SourceLoc loc, Exprs operands);
Meaning checkCompound(Context& context, const syntax::Expr& source);

}  // namespace ombre::sema
