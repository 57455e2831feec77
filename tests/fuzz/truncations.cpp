#include <doctest/doctest.h>

#include <filesystem>

#include "base/files.h"
#include "fuzz/survive.h"
#include "syntax/lexer.h"

namespace ombre::test {
namespace {

TEST_CASE("a case that stops after any token gives a diagnostic or a valid module") {
  size_t cuts = 0;
  for (const std::filesystem::path& path : std::filesystem::recursive_directory_iterator(OMBRE_ROOT "/tests/cases")) {
    if (path.extension() != ".slang") continue;
    const std::string text = readFile(path).value_or("");
    // The end of a line is the end of a token, or differs from one only by a comment.
    for (const syntax::Token& token : syntax::lex(text, SourceLoc(0))) {
      const std::string fault = faultIn(text.substr(0, token.end().index), path, {});
      if (!fault.empty()) FAIL_CHECK(path.string(), " cut after byte ", token.end().index, ": ", fault);
      ++cuts;
    }
  }
  CHECK(cuts > 0);
}

}  // namespace
}  // namespace ombre::test
