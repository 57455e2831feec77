#pragma once

#include <fmt/format.h>

#include "base/diagnostics.h"
#include "base/limits.h"

namespace ombre {

/// Bounds a phase that may repeat code exponentially often and yet make little of it.
class Steps {
 public:
  explicit Steps(std::string_view work) : work_(work) {}

  void take(size_t count, SourceLoc loc) {
    taken_ += count;
    if (taken_ <= limits::kSteps) return;
    throw Refusal(loc, fmt::format("{} this code passes the limit of {} steps; use loops in place of repetition", work_,
                                   limits::kSteps));
  }

 private:
  std::string_view work_;
  size_t taken_ = 0;
};

}  // namespace ombre
