#pragma once

#include <string>
#include <vector>

namespace ombre::test {

/// Compiles and runs one shader, and checks all that its directives expect.
void runCase(const std::string& path, const std::vector<std::string>& extraFlags);

}  // namespace ombre::test
