#pragma once

#include <string>

namespace ombre::test {

/// Most mutations will start from a text that was kept. Coverage alone fills a corpus with what the checker refuses.
void keepProgram(const std::string& text);

}  // namespace ombre::test
