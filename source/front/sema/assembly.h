#pragma once

#include "front/sema/context.h"

// `spirv_asm` blocks.
namespace ombre::sema {

Expr* checkAssembly(Context& context, const syntax::AsmExpr& source);
/// The body of a function that is marked `[[vk::spirv_instruction(opcode)]]` or `(number, "set")`: that instruction,
/// on its parameters.
Expr* checkInstruction(Context& context, const syntax::Attribute& attribute);

}  // namespace ombre::sema
