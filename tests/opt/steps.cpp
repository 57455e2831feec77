#include "steps.h"

#include <doctest/doctest.h>

#include "ir/text.h"

namespace ombre::test {

namespace fs = std::filesystem;

std::set<fs::path> shadersUnder(const fs::path& folder) {
  std::set<fs::path> files;
  for (const auto& entry : fs::recursive_directory_iterator(folder))
    if (entry.path().extension() == ".slang") files.insert(entry.path());
  return files;
}

Compilation compiled(const fs::path& path, const CompileOptions& options) {
  Compilation compilation = compile({{path}}, options);
  REQUIRE_MESSAGE(compilation.ok(), render(compilation.diagnostics));
  return compilation;
}

std::vector<Step> stepsOf(const std::string& dump) {
  constexpr std::string_view kDumpMark = "// After ";
  std::vector<Step> steps;
  for (size_t at = 0; at < dump.size();) {
    const size_t name = at + kDumpMark.size(), text = dump.find('\n', name);
    at = dump.find(kDumpMark, text);
    steps.push_back({dump.substr(name, text - name), dump.substr(text + 1, at - text - 1)});
  }
  return steps;
}

ir::Module moduleAt(const Step& lowered, const Step& step) {
  return ir::parse(lowered.ir + "fn @snapshot() " + step.ir);
}

}  // namespace ombre::test
