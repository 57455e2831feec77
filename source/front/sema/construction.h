#pragma once

#include "front/sema/context.h"

// Values made by a constructor, a cast or braces, and default values.
namespace ombre::sema {

/// The syntax that makes a value of a named type.
enum class Construction : uint8_t { Call, Cast, Braces };

Meaning constructorsOf(Context& context, Type type, SourceLoc loc);
Expr* construct(Context& context, Type type, const Exprs& arguments, SourceLoc loc, Construction how);
Expr* constructGeneric(Context& context, const Meaning& generic, const Exprs& arguments);
bool needsInitialising(Context& context, Type type);
Expr* defaultValue(Context& context, Type type, SourceLoc loc);
/// The type of a variable whose initialiser gives its array's size.
Type sizedBy(Context& context, Type declared, Expr* value);

}  // namespace ombre::sema
