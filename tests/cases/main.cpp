#include <doctest/doctest.h>

#include <cstdio>
#include <filesystem>
#include <set>

#include "cases/runner.h"

// test_cases [FILE or FOLDER...] [--flag=OMBREC_FLAG...] [--may-lack] [--glsl | --hlsl] [doctest's options]

namespace {

namespace fs = std::filesystem;

ombre::test::CaseOptions options;

size_t excused = 0;

void runCurrentCase() {
  if (!ombre::test::runCase(doctest::getContextOptions()->currentTest->m_file.c_str(), options)) ++excused;
}

/// A file in a folder named `imports` is no case, but what cases import.
void findCases(const fs::path& path, std::set<std::string>& cases) {
  if (!fs::is_directory(path)) {
    cases.insert(path);
    return;
  }
  for (const fs::path& child : fs::directory_iterator(path)) {
    if (fs::is_directory(child) ? child.filename() != "imports" : child.extension() == ".slang")
      findCases(child, cases);
  }
}

}  // namespace

int main(int argc, char** argv) {
  constexpr std::string_view kFlag = "--flag=";
  std::vector<fs::path> paths;
  for (const std::string_view argument : std::vector<std::string_view>(argv + 1, argv + argc)) {
    if (argument.starts_with(kFlag)) options.extraFlags.emplace_back(argument.substr(kFlag.size()));
    if (argument == "--glsl") options.through = ombre::text::Target::Glsl;
    if (argument == "--hlsl") options.through = ombre::text::Target::Hlsl;
    if (argument == "--may-lack") options.deviceMayLack = true;
    if (!argument.starts_with('-')) paths.emplace_back(argument);
  }
  if (paths.empty()) paths.emplace_back(OMBRE_ROOT "/tests/cases");

  std::set<std::string> cases;
  for (const fs::path& path : paths) findCases(path, cases);
  doctest::detail::TestSuite suite;
  for (const std::string& path : cases) {
    doctest::detail::regTest(doctest::detail::TestCase(runCurrentCase, path.c_str(), 1, suite * "") * path.c_str());
  }
  const int status = doctest::Context(argc, argv).run();
  if (excused > 0) std::printf("%zu of %zu cases were refused, or could not be run this way.\n", excused, cases.size());
  return 3 * excused > cases.size() ? 1 : status;
}
