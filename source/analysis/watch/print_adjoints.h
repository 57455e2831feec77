#pragma once

#include <span>
#include <string>

#include "middle/flatten/flatten.h"

namespace ombre::watch {

/// `watching`, and the functions with these names too. Throws Refusal for a name that none has.
flatten::Watching alsoWatching(flatten::Watching watching, const ir::Module& module, const SourceMap& sources,
                               std::span<const std::string> functions);

/// Prints the derivatives that printAdjoint asks for, and the adjoints of the variables of `functions`.
ir::Body printAdjoints(ir::Module& module, const ir::Body& body, const SourceMap& sources,
                       std::span<const std::string> functions, bool keepWatches);

}  // namespace ombre::watch
