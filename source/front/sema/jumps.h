#pragma once

#include "front/sema/context.h"

// `break`, `continue`, `return`, `throw` and `catch`.
namespace ombre::sema {

Stmt* breakOrContinue(Context& context, const syntax::Stmt& source);
Stmt* makeReturn(Context& context, Expr* value, SourceLoc loc);
Stmt* makeThrow(Context& context, Expr* error, SourceLoc loc);
Stmt* checkCatch(Context& context, const syntax::CatchStmt& source);

}  // namespace ombre::sema
