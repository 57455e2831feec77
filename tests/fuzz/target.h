#pragma once

#include <string>

namespace ombre::test {

/// What each libFuzzer target defines. Whatever it throws is a finding.
void fuzz(const std::string& input);

}  // namespace ombre::test
