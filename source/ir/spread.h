#pragma once

#include <optional>

#include "base/callback.h"
#include "ir/function.h"

namespace ombre::ir {

/// Properties that flow forward with values, as a set of bits for each.
using Marks = Table<Value, uint8_t>;

/// Marks the values within an If, Loop or BackwardRule, and its results, until nothing changes. A result or parameter
/// has the marks of all that flow into it, and a Var those of what is stored there. `ofInst` gives those of any other
/// instruction, or none to give up, which makes this false. Values from outside keep the marks that they have.
bool spreadMarks(const Body& body, Value region, Marks& marks, Callback<std::optional<uint8_t>(Value)> ofInst);

}  // namespace ombre::ir
