#pragma once

#include "front/sema/context.h"

// Unary, binary and assignment operators.
namespace ombre::sema {

Expr* makeOperation(Context& context, ir::Op op, Type type, SourceLoc loc, Exprs operands);
Expr* applyUnary(Context& context, syntax::Operator op, Expr* operand, SourceLoc loc);
Expr* applyBinary(Context& context, syntax::Operator op, Expr* left, Expr* right, SourceLoc loc);
Expr* checkAssignment(Context& context, const syntax::AssignExpr& source);

}  // namespace ombre::sema
