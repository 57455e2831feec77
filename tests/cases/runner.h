#pragma once

#include <string>
#include <vector>

#include "back/text/targets.h"

namespace ombre::test {

struct CaseOptions {
  std::vector<std::string> extraFlags;
  bool deviceMayLack = false;  // A case also passes if it is refused for a feature that its source calls for.
  text::Target through = text::Target::Spirv;  // What runs is the module that glslang makes of this text.
};

/// Compiles and runs one shader, and checks all that its directives expect.
/// False if it was let off.
bool runCase(const std::string& path, const CaseOptions& given);

}  // namespace ombre::test
