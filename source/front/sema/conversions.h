#pragma once

#include "front/sema/construction.h"
#include "front/sema/context.h"

// Implicit conversions and built-in casts.
namespace ombre::sema {

Cost costOf(Context& context, Expr* value, Type to);
Expr* coerce(Context& context, Expr* value, Type to);
/// A conversion that is known to be possible.
Expr* convert(Context& context, Expr* value, Type to);
Expr* toOptional(Context& context, Expr* value, Type optional);
/// Null unless the language itself casts the one to the other.
Expr* builtInCast(Context& context, Expr* value, Type to);
Expr* constructNumber(Context& context, Type type, const Exprs& arguments, SourceLoc loc, Construction how);

}  // namespace ombre::sema
