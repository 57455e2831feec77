#pragma once

#include "front/sema/context.h"

// Statements, by the kind of their syntax.
namespace ombre::sema {

/// Appends what a statement comes to, or reports it.
void appendStatement(Context& context, const syntax::Stmt& source, Stmts& into);
Stmts checkScoped(Context& context, const syntax::Stmt& source);
Stmt* makeDeclaration(Context& context, Decl* local, Expr* value);

}  // namespace ombre::sema
