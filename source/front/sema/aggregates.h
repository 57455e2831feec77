#pragma once

#include "front/sema/context.h"

// Values that are made part by part: from a list in braces, from their fields, or by default.
namespace ombre::sema {

/// The elements of braces that are yet to be used.
using Cursor = std::span<Expr* const>;

bool isBitField(const Decl* field);
/// Those that the implicit constructor gives values to: it is as visible as it can be, and takes the fields that are
/// no less so, but no bit field.
Decls constructedFields(const Decl& type);
bool takesArguments(const Decl* constructor);
Expr* assemble(Context& context, Type type, const std::map<Decl*, Expr*>& given, SourceLoc loc);
Expr* readAll(Context& context, Type type, const Exprs& elements, SourceLoc loc);
bool needsInitialising(Context& context, Type type);
Expr* defaultValue(Context& context, Type type, SourceLoc loc);
/// The type of a variable whose initialiser gives its array's size.
Type sizedBy(Context& context, Type declared, Expr* value);

}  // namespace ombre::sema
