#pragma once

#include "front/sema/context.h"

// Name lookup.
namespace ombre::sema {

Candidates findOutward(Context& context, std::string_view name, Decl* from, const Exprs& arguments);
/// Given the arguments of a call, these may leave out functions that cannot take them.
Meaning lookUp(Context& context, std::string_view name, SourceLoc loc, bool global = false,
               const Exprs& arguments = {});
Meaning interpret(Context& context, Meaning meaning);
Candidates visibleMembers(Context& context, Type type, std::string_view name, SourceLoc loc);
Meaning memberOf(Context& context, const Meaning& base, std::string_view name, SourceLoc loc);
Meaning memberOf(Context& context, Expr* base, std::string_view name, SourceLoc loc);
Meaning meaningOf(Context& context, const syntax::Expr& source);
/// The one function that an expression names.
DeclRef namedFunction(Context& context, const Meaning& meaning);

}  // namespace ombre::sema
