#pragma once

#include "front/sema/context.h"

// Variadic packs.
namespace ombre::sema {

Meaning checkEach(Context& context, const syntax::KeywordExpr& source);
Meaning checkExpand(Context& context, const syntax::KeywordExpr& source);
std::optional<Meaning> packQuery(Context& context, const syntax::CallExpr& source);
Expr* gather(Context& context, std::span<Expr* const> elements, SourceLoc loc);

}  // namespace ombre::sema
