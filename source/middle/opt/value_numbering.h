#pragma once

#include <optional>

#include "middle/opt/accesses.h"

namespace ombre::opt {

/// Values with one number are equal, wherever the loops around them are at the same iterations. Ifs or Loops with one
/// number take the same course.
using Numbers = Table<ir::Value, uint32_t>;

/// Gives nothing where loops pass values on through so many variables that it would take long.
std::optional<Numbers> numberValues(const ir::Module& module, const ir::Body& body, const ir::Nesting& nesting,
                                    const Accesses& accesses);

}  // namespace ombre::opt
