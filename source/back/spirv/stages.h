#pragma once

#include "back/spirv/code.h"

// The operations that only some stages have.

namespace ombre::spirv {

Word quadSlope(Code& code, Word value, ir::QuadSlopeKind kind);
/// A fragment's shuffle within its quad, as the operation that helper lanes are sure to join; or 0 for any other.
Word quadRead(Code& code, const ir::Body& body, ir::Value shuffle, Word value);
void discard(Code& code);
Word isHelper(Code& code);
/// Three counts of groups, and the payload's variable.
void dispatchMesh(Code& code, Words operands);

}  // namespace ombre::spirv
