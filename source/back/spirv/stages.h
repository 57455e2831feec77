#pragma once

#include "back/spirv/code.h"

// The operations that only some stages have.

namespace ombre::spirv {

Word quadSlope(Code& code, Word value, ir::QuadSlopeKind kind);
void discard(Code& code);
Word isHelper(Code& code);
/// Three counts of groups, and the payload's variable.
void dispatchMesh(Code& code, Words operands);

}  // namespace ombre::spirv
