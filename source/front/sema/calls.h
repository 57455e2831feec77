#pragma once

#include "front/sema/context.h"
#include "front/sema/overloads.h"

// Calls: from a callee and its arguments to the tree of the call.
namespace ombre::sema {

Expr* checkCall(Context& context, const syntax::CallExpr& source);
/// A call of the library's function of that name, which a shader may be unable to name or may have hidden.
Expr* callLibrary(Context& context, std::string_view name, const Exprs& arguments, SourceLoc loc);
Expr* makeCall(Context& context, const Meaning& callee, const Exprs& arguments);
/// Null if no overload fits.
Expr* tryCall(Context& context, const Meaning& callee, const Exprs& arguments);
Expr* applyMatch(Context& context, const Match& match, const Meaning& callee);
Meaning derivativeOf(Context& context, Meaning function, Mode mode, SourceLoc loc);

}  // namespace ombre::sema
