#pragma once

#include "back/spirv/memory.h"

namespace ombre::spirv {

/// An operand of an Asm: a value, or else a Ref or resource handle.
struct AsmArgument {
  Index value;
  std::optional<Place> place;
  bool isConstant = false;
};

/// Assembles a spirv_asm block where the code has got to, but for what SPIR-V wants elsewhere: capabilities, types,
/// constants, names and decorations. Gives its `result`, if it has one.
Word assemble(Code& code, Memory& memory, Variables& variables, const ir::Assembly& assembly,
              std::span<const AsmArgument> arguments);

}  // namespace ombre::spirv
