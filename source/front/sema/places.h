#pragma once

#include "front/sema/context.h"

// What can be assigned: fields, elements, swizzles, properties and what pointers point to.
namespace ombre::sema {

Expr* fieldOf(Context& context, Expr* base, Decl* decl, SourceLoc loc);
Expr* fieldOf(Context& context, Expr* base, std::string_view name);
Expr* elementOf(Context& context, Expr* base, size_t index);
Expr* swizzleOf(Context& context, Expr* base, std::string_view letters, SourceLoc loc);
Expr* subscript(Context& context, Expr* base, Exprs indices, SourceLoc loc);
Expr* accessProperty(Context& context, DeclRef property, Exprs arguments, SourceLoc loc);
bool isWritable(Context& context, Type handle);
Expr* dereference(Context& context, Expr* base, SourceLoc loc);
Expr* addressOf(Context& context, Expr* place, SourceLoc loc);
Expr* upcast(Context& context, Expr* derived, Type base);
/// Whether a place has no address, so that an `inout` parameter gets a copy of it: a property, a bit field or a
/// swizzle.
bool isCopiedIn(const Expr* place);
void requireAssignable(Expr* place);
Expr* assign(Context& context, Expr* place, Expr* value, SourceLoc loc);

}  // namespace ombre::sema
