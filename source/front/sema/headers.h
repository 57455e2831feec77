#pragma once

#include "front/sema/context.h"

// A declaration's header: its constraints, bases, type and signature.
namespace ombre::sema {

void checkHeader(Context& context);
Decls checkParameters(Context& context, syntax::List<syntax::VariableDecl> parameters);
void makeSignature(Context& context, Type result);

}  // namespace ombre::sema
