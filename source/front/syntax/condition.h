#pragma once

#include "front/syntax/macros.h"

namespace ombre::syntax {

/// Whether the condition of the `#if` or `#elif` at `loc` holds. A faulty one is reported, and does not.
bool evaluateCondition(Tokens condition, SourceLoc loc, Macros& macros, Diagnostics& diagnostics, Arena& arena);

}  // namespace ombre::syntax
