#pragma once

#include "front/sema/context.h"

// Values made by a constructor, a cast or braces.
namespace ombre::sema {

/// The syntax that makes a value of a named type.
enum class Construction : uint8_t { Call, Cast, Braces };

Meaning constructorsOf(Context& context, Type type, SourceLoc loc);
Expr* construct(Context& context, Type type, const Exprs& arguments, SourceLoc loc, Construction how);
Expr* constructGeneric(Context& context, const Meaning& generic, const Exprs& arguments);

}  // namespace ombre::sema
