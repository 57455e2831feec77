#pragma once

#include <memory>

#include "harness/options.h"
#include "harness/report.h"
#include "ombre/runtime.h"
#include "probe/program.h"

namespace ombre::harness {

/// Checks the derivatives of each of a program's functions on a device, against finite differences in float64.
/// `onReport` sees each report as it is made. Throws Error for options that do not fit the program.
std::vector<Report> check(const probe::Program& program, const Device& device, const CheckOptions& options,
                          const std::function<void(Report&)>& onReport = {});

}  // namespace ombre::harness
