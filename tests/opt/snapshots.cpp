// Snapshots show that an optimisation fires, and what a change does to it. They say nothing of right values.

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <spirv/unified1/spirv.hpp>

#include "base/files.h"
#include "canonical.h"
#include "ir/text.h"
#include "steps.h"

namespace ombre::test {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kPassMark = "\n/* Pass: ";

void checkSnapshot(const fs::path& path, const std::string& text) {
  if (std::getenv("OMBRE_UPDATE_SNAPSHOTS") != nullptr) writeFileWhole(path, text);
  CHECK_MESSAGE(readFile(path).value_or("") == text, "if the change is meant, run `tools/build snapshots`");
}

std::string canonical(const Step& lowered, const Step& step) {
  ir::Module module = moduleAt(lowered, step);
  ir::Body& body = module.functions.back().body;
  canonicalise(module, body);
  return ir::print(module, body);
}

/// The IR around the first run of a pass that finds work. Before `flatten` there is only the shader itself.
std::string beforeAndAfter(const fs::path& path, const std::string& pass) {
  const std::vector<Step> steps = stepsOf(compiled(path, {.entryPoints = {"main"}, .verify = true, .dumpIr = true}).ir);
  const auto step = std::ranges::find(steps, pass, &Step::pass);
  if (step == steps.end()) return "It finds nothing to do.\n";
  const std::string before = step == steps.begin() + 1 ? "" : "Before " + canonical(steps[0], step[-1]);
  return before + "After " + canonical(steps[0], *step);
}

uint64_t tapeBytes(const Compilation& compilation) {
  constexpr std::string_view kStores = "' stores ";
  uint64_t bytes = 0;
  for (const Diagnostic& note : compilation.diagnostics)
    if (const size_t at = note.message.find(kStores); at != std::string::npos)
      bytes += std::stoull(note.message.substr(at + kStores.size()));
  return bytes;
}

size_t countOf(spv::Op op, const std::vector<uint32_t>& module) {
  constexpr size_t kHeaderWords = 5;
  size_t count = 0;
  for (size_t at = kHeaderWords; at < module.size(); at += module[at] >> spv::WordCountShift)
    count += (module[at] & spv::OpCodeMask) == op ? 1 : 0;
  return count;
}

}  // namespace

TEST_CASE("each pass does to its shaders what their last comment shows") {
  for (const fs::path& path : shadersUnder(OMBRE_ROOT "/tests/opt/passes")) {
    INFO(path.string());
    const std::string text = readFile(path).value();
    const size_t mark = text.find(kPassMark);
    REQUIRE(mark != std::string::npos);
    const size_t name = mark + kPassMark.size(), end = text.find('\n', name);
    checkSnapshot(path, text.substr(0, end + 1) + beforeAndAfter(path, text.substr(name, end - name)) + "*/\n");
  }
}

TEST_CASE("each workload keeps its tape and its count of atomics" * doctest::test_suite("long")) {
  std::string table = fmt::format("{:32}{:>12}{:>16}\n", "Workload", "Tape, bytes", "Atomic adds");
  for (const fs::path& path : shadersUnder(OMBRE_ROOT "/shaders/bench")) {
    if (readFile(path)->find("void gradient(") == std::string::npos) continue;
    const Compilation gradient = compiled(path, {.entryPoints = {"gradient"}, .reportCheckpoints = true});
    const std::string name = path.lexically_relative(OMBRE_ROOT "/shaders/bench").replace_extension().generic_string();
    table += fmt::format("{:32}{:12}{:16}\n", name, tapeBytes(gradient), countOf(spv::OpAtomicFAddEXT, gradient.spirv));
  }
  checkSnapshot(OMBRE_ROOT "/tests/opt/workloads.txt", table);
}

}  // namespace ombre::test
