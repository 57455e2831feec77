#pragma once

#include "analysis/inspect/inspection.h"

namespace ombre::inspect {

struct ListingOptions {
  bool fold = true;       // Long loops and arrays.
  bool everyLine = true;  // Otherwise only those that have something beside them.
};

/// The source of each call, with its values and derivatives beside it.
std::string listing(const Inspection& inspection, const ListingOptions& options);

}  // namespace ombre::inspect
