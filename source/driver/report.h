#pragma once

#include <vector>

#include "base/diagnostics.h"
#include "ombre/compiler.h"

namespace ombre::driver {

/// The messages as users see them: each once, at a place in their own code, and as the warning options ask.
std::vector<Diagnostic> report(const Diagnostics& diagnostics, const SourceMap& sources, const WarningOptions& options);

bool hasError(const std::vector<Diagnostic>& diagnostics);

}  // namespace ombre::driver
