#pragma once

#include "analysis/inspect/inspection.h"

namespace ombre::inspect {

/// All of it, with nothing folded. docs/debugging.md has the shape.
std::string toJson(const Inspection& inspection);

}  // namespace ombre::inspect
