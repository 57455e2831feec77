#pragma once

#include "base/callback.h"
#include "ir/function.h"

namespace ombre::flatten {

/// What is worth knowing about a function in source form before it is inlined.
struct FunctionSummary {
  FunctionSummary(const ir::Body& body, Callback<bool(ir::Value call, size_t argument)> onlyReads);

  Table<ir::Value, bool> assignedOnce;  // Vars that one Store, in their own block and before all else, fills for good.
  Table<ir::BlockId, bool> exited;      // Scopes that some Exit leaves.
  /// The fewest instructions from this one on, as far as an If, Loop or Scope, of which nothing is used later.
  /// Empty if nothing leaves early.
  Table<ir::Value, uint32_t> pieceLength;
  bool returnsEarly = false;
};

}  // namespace ombre::flatten
