#pragma once

#include <memory>

#include "analysis/gradcheck/options.h"
#include "analysis/gradcheck/report.h"
#include "analysis/wrapper/project.h"
#include "ombre/runtime.h"

namespace ombre::gradcheck {

/// Checks the derivatives of each of a program's functions on a device, against finite differences in float64.
/// `onReport` sees each report as it is made. Throws Error for options that do not fit the program.
std::vector<Report> check(const wrapper::Project& project, const Device& device, const CheckOptions& options,
                          const std::function<void(Report&)>& onReport = {});

}  // namespace ombre::gradcheck
