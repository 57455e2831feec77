#pragma once

#include "front/sema/context.h"

// What is known at compile time, as terms that may be generic arguments.
namespace ombre::sema {

Expr* constantOf(Context& context, Type term, Type type, SourceLoc loc);
Expr* checkLiteral(Context& context, const syntax::Expr& source);
/// Null unless it is known at compile time.
Type termOf(Context& context, const Expr* expr);
/// The term of a specialisation constant, or of an `extern` one that nothing exports. It is like a generic parameter
/// to which nothing is ever given.
Type unknownConstant(Context& context, Decl* global);
Type requireTerm(Context& context, const Expr* expr);
Type checkConstant(Context& context, const syntax::Expr& source);
/// The value of an expression here, given the generic arguments of this declaration.
int64_t checkInteger(Context& context, const syntax::Expr& source, TypeSpan args = {});
Expr* checkMeasure(Context& context, const syntax::KeywordExpr& source);
/// The same, for an expression that belongs to `decl`.
int64_t integerWithin(SemanticModel& model, Decl* decl, const syntax::Expr& source, TypeSpan args = {});

}  // namespace ombre::sema
