#pragma once

#include <string>
#include <vector>

#include "ir/module.h"

namespace ombre::spirv {

struct Printed {
  std::string format;
  std::vector<ir::Value> numbers;
};

/// A device prints only numbers, so each `%s` of a Print gives way to its text, which must be known by now.
Printed withStringsWrittenIn(const ir::Module& module, const ir::Body& body, ir::Value print);

}  // namespace ombre::spirv
