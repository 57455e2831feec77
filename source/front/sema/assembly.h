#pragma once

#include "front/sema/context.h"

// `spirv_asm` blocks.
namespace ombre::sema {

Expr* checkAssembly(Context& context, const syntax::AsmExpr& source);

}  // namespace ombre::sema
