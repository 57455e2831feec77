#pragma once

#include <string>
#include <vector>

namespace ombre::test {

struct CaseOptions {
  std::vector<std::string> extraFlags;
  bool deviceMayLack = false;  // A case also passes if it is refused for a feature that its source calls for.
};

/// Compiles and runs one shader, and checks all that its directives expect.
void runCase(const std::string& path, const CaseOptions& given);

}  // namespace ombre::test
