#pragma once

#include "front/sema/context.h"

// What follows a declaration's header: its fields, value or body.
namespace ombre::sema {

void checkDefinition(Context& context);
void checkInitialiser(Context& context);
void checkVariable(Context& context, Decl* variable, const syntax::VariableDecl& source);
void checkBody(Context& context);

}  // namespace ombre::sema
