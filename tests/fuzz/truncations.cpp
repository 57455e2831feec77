#include <doctest/doctest.h>

#include <filesystem>
#include <set>

#include "base/files.h"
#include "front/syntax/lexer.h"
#include "fuzz/survive.h"

namespace ombre::test {
namespace {

size_t cutEverywhere(const std::string& path) {
  const std::string text = readFile(path).value_or("");
  std::set<size_t> ends;
  for (const syntax::Token& token : syntax::lex(text, SourceLoc(0))) ends.insert(token.end().index);
  for (size_t at = text.find('\n'); at != std::string::npos; at = text.find('\n', at + 1)) ends.insert(at + 1);
  // The time grows with the square of a file's length, so a long one is cut at evenly spaced ones among those places.
  constexpr size_t kMostCuts = 60;
  const size_t stride = ends.size() / kMostCuts + 1;
  for (size_t count = 0; const size_t end : ends) {
    if (++count % stride != 0) continue;
    const std::string fault = faultIn(compileCase(text.substr(0, end), path));
    if (!fault.empty()) FAIL_CHECK(path, " cut after byte ", end, ": ", fault);
  }
  return ends.size();
}

TEST_CASE("a case that stops after any token or line gives a diagnostic or a valid module") {
  namespace fs = std::filesystem;
  for (const char* topic : {"core", "language", "beyond", "errors"}) {
    size_t cuts = 0;
    for (const fs::path& path : fs::recursive_directory_iterator(fs::path(OMBRE_ROOT "/tests/cases") / topic))
      if (path.extension() == ".slang") cuts += cutEverywhere(path);
    CHECK(cuts > 0);
  }
}

}  // namespace
}  // namespace ombre::test
