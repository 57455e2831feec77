#pragma once

#include <functional>
#include <optional>

#include "base/diagnostics.h"
#include "ir/module.h"

namespace ombre::autodiff {

struct Options {
  bool subgroups = true;      // Votes may keep lanes in step, so that their gradients can be summed together.
  uint32_t groupThreads = 0;  // 0 if the host may choose.
  uint32_t localWords = 0;    // The scalars that a thread's arrays should come to, tapes included.
  bool reportsFailures = false;
  std::function<void(Message)> reportTape;
  std::function<void(Message)> report;  // Errors and warnings about lost derivatives.
};

/// Replaces the innermost Forward and Reverse blocks by ordinary code, or gives nothing if there are none.
std::optional<ir::Body> differentiate(ir::Module& module, ir::Body& body, const Options& options);

}  // namespace ombre::autodiff
