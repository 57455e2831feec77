#include "cases/runner.h"

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "cases/round_trip.h"
#include "ombrec/command.h"
#include "runtime/arrays/literal.h"
#include "support/device.h"
#include "support/directives/run.h"

namespace ombre::test {
namespace {

using directives::Directives;
using directives::Run;

CompileOptions optionsFrom(Directives::Words flags) {
  flags.insert(flags.end(), {"-entry", "computeMain", "-validate-ir", "case.slang"});
  return ombrec::parseCommand(std::move(flags)).options;
}

/// Every error must be expected. Every warning must be too, once the file expects one.
void checkMessages(const std::string& path, const Directives& directives, const Compilation& compilation) {
  const auto matches = [&](const Directives::Message& wanted, const Diagnostic& got) {
    const bool inPlace = wanted.line == 0 || (got.file == path && got.line == wanted.line);
    return got.severity == wanted.severity && inPlace && got.message.find(wanted.text) != std::string::npos &&
           got.message.find("internal error") == std::string::npos;
  };
  bool warns = false;
  for (const Directives::Message& wanted : directives.messages) {
    warns = warns || wanted.severity == Severity::Warning;
    if (std::ranges::any_of(compilation.diagnostics, [&](auto& got) { return matches(wanted, got); })) continue;
    ADD_FAIL_CHECK_AT(path.c_str(), wanted.line, fmt::format("this message is missing: {}", wanted.text));
  }
  for (const Diagnostic& got : compilation.diagnostics) {
    if (got.severity != Severity::Error && !warns) continue;
    if (std::ranges::any_of(directives.messages, [&](auto& wanted) { return matches(wanted, got); })) continue;
    ADD_FAIL_CHECK_AT(path.c_str(), got.line, "this message is not expected:\n", render({got}));
  }
}

bool isClose(const Directives& directives, ScalarType type, arrays::Number got, arrays::Number wanted) {
  if (got == wanted || (std::isnan(got) && std::isnan(wanted))) return true;
  const double allowed = std::max(directives.relativeTolerance * std::max(std::fabs(got), std::fabs(wanted)),
                                  directives.absoluteTolerance);
  return arrays::isFloat(type) && std::isfinite(got - wanted) && std::abs(got - wanted) <= allowed;
}

void checkResults(const std::string& path, const Directives& directives, const Run& run) {
  std::map<std::string, size_t> bytesChecked;
  for (const Directives::Expectation& expected : directives.expectations) {
    arrays::Array got = run.contentsOf(expected.name);
    got.type = expected.type.value_or(got.type);
    size_t& offset = bytesChecked[expected.name];
    std::string wrong;
    for (const std::string& wanted : expected.values) {
      const size_t index = std::exchange(offset, offset + arrays::sizeOf(got.type)) / arrays::sizeOf(got.type);
      if (index >= got.count()) throw std::runtime_error(expected.name + " has fewer values than are expected");
      if (wanted == "_" || isClose(directives, got.type, got[index], arrays::parseLiteral(wanted)[0])) continue;
      wrong += fmt::format("\n  {}[{}] is {}, wanted {}", expected.name, index, arrays::toText(got.type, got[index]),
                           wanted);
    }
    if (!wrong.empty()) ADD_FAIL_CHECK_AT(path.c_str(), expected.line, wrong);
  }
}

/// The features that are ruled out here are those that the compiler uses of its own accord.
bool lacksWhatSourceNeeds(const Error& error) {
  const auto names = [&](const char* word) { return std::string_view(error.what()).find(word) != std::string::npos; };
  return error.kind() == Error::Kind::Unsupported && names(" lacks") && !names("BufferFloat32Atomic") &&
         !names("SharedFloat32Atomic");
}

}  // namespace

bool runCase(const std::string& path, const CaseOptions& given) try {
  Directives directives = Directives::read(path);
  directives.flags.insert(directives.flags.end(), given.extraFlags.begin(), given.extraFlags.end());
  const bool runs = !directives.expectations.empty() || directives.printed;
  REQUIRE_MESSAGE((runs || directives.compileOnly || !directives.messages.empty()), "the file expects nothing");

  CompileOptions options = optionsFrom(directives.flags);
  if (runs && !device().info().features.subgroupOperations) options.features.subgroupOperations = false;
  if (runs && !device().info().features.floatAtomics) options.features.floatAtomics = false;
  if (runs && !device().info().features.doubleAtomics) options.features.doubleAtomics = false;
  if (runs && !device().info().features.sharedFloatAtomics) options.features.sharedFloatAtomics = false;
  if (runs) options.features.nanPreservingWidths = device().info().features.nanPreservingWidths;
  options.features = text::featuresFor(given.through, options.features);
  Compilation compilation = compile({{path}}, options);
  checkMessages(path, directives, compilation);
  if (!runs || !compilation.ok()) return true;
  if (given.through != text::Target::Spirv && !roundTrip(compilation, given.through)) return false;

  Run run(device(), directives, compilation);
  const Printed printed = run.dispatch();
  checkResults(path, directives, run);
  if (directives.printed) CHECK_EQ(printed.text, *directives.printed);
  return true;
} catch (const Error& error) {
  if (!given.deviceMayLack || !lacksWhatSourceNeeds(error)) throw;
  return false;
}

}  // namespace ombre::test
