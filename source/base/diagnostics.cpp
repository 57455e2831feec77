#include "base/diagnostics.h"

#include <fmt/format.h>

#include "base/limits.h"

namespace ombre {

void Diagnostics::stopIfFull(SourceLoc loc) const {
  if (errors_ >= limits::kErrors)
    throw Refusal(loc, fmt::format("stopping at the limit of {} errors; fix those above", limits::kErrors));
}

}  // namespace ombre
