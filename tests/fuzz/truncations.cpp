#include <doctest/doctest.h>

#include <filesystem>

#include "base/files.h"
#include "fuzz/survive.h"
#include "syntax/lexer.h"

namespace ombre::test {
namespace {

/// The end of a line is the end of a token, or differs from one only by a comment.
size_t cutAfterEachToken(const std::string& path) {
  const std::string text = readFile(path).value_or("");
  const std::vector<syntax::Token> tokens = syntax::lex(text, SourceLoc(0));
  for (const syntax::Token& token : tokens) {
    const std::string fault = faultIn(text.substr(0, token.end().index), path, {});
    if (!fault.empty()) FAIL_CHECK(path, " cut after byte ", token.end().index, ": ", fault);
  }
  return tokens.size();
}

TEST_CASE("a case that stops after any token gives a diagnostic or a valid module") {
  namespace fs = std::filesystem;
  for (const char* topic : {"core", "language", "beyond", "errors"}) {
    size_t cuts = 0;
    for (const fs::path& path : fs::directory_iterator(fs::path(OMBRE_ROOT "/tests/cases") / topic))
      if (path.extension() == ".slang") cuts += cutAfterEachToken(path);
    CHECK(cuts > 0);
  }
}

}  // namespace
}  // namespace ombre::test
