// Slang, with the flags that it names, through to validated SPIR-V.

#include <filesystem>

#include "base/files.h"
#include "fuzz/mutator.h"
#include "fuzz/survive.h"
#include "fuzz/target.h"

namespace ombre::test {
namespace {

/// An input can reach the modules that the cases import, and no other file.
std::optional<std::string> readImport(const std::string& path) {
  return readFile(OMBRE_ROOT "/tests/cases/language/imports" / std::filesystem::path(path).filename());
}

}  // namespace

void fuzz(const std::string& input) {
  const Compilation result = compileCase(input, "main.slang", readImport);
  const std::string fault = faultIn(result);
  if (result.ok()) keepProgram(input);
  if (!fault.empty()) throw std::logic_error(fault);
}

}  // namespace ombre::test
