#pragma once

#include "ir/rewriter.h"
#include "runtime/call/footprint.h"

namespace ombre::call {

/// How many elements the Contents of a buffer, or a View of them, has. `array` is of the old body.
ir::Value lengthOf(ir::Rewriter& rewriter, ir::Value array);

/// Makes a flat body fail its dispatch at a thread's first index outside a buffer, and say on which line that is.
ir::Body checkBounds(ir::Module& module, const ir::Body& body, const SourceMap& sources);

}  // namespace ombre::call
