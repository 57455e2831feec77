#include "judge.h"

#include <fmt/format.h>

#include <cctype>

#include "analysis/gradcheck/check.h"
#include "ir/reach.h"

namespace ombre::generate {
namespace {

// A CPU's subgroups are this wide.
constexpr uint32_t kGpuLanes = 8;
constexpr uint32_t kLocalBytes = 2048;

wrapper::Project programOf(const std::string& text, const CompileOptions& options) {
  return {{{"program.slang", text}}, options, {"f"}};
}

/// Code that follows a `return` does not count.
bool addsGradients(const wrapper::Project& program) {
  const ir::Module& module = program.lowered().module;
  const ir::Reach reach = ir::reach(module, program.lowered().functions.at(0), ir::Follow::Rules);
  for (uint32_t i = 0; i < module.globals.size(); ++i)
    if (module.globals[ir::GlobalId(i)].name == "gradients") return reach.globals[ir::GlobalId(i)];
  return false;
}

/// The first error, without its place, names and numbers.
std::string symptomOf(std::string_view message) {
  const size_t start = message.find("error: ");
  if (start != std::string_view::npos) message.remove_prefix(start);
  std::string symptom;
  bool quoted = false;
  for (const char c : message.substr(0, message.find('\n'))) {
    quoted ^= c == '\'';
    if (!quoted && std::isdigit(static_cast<unsigned char>(c)) == 0) symptom += c;
  }
  return symptom;
}

Ruling rulingOf(const gradcheck::Report& report, const Settings& settings) {
  const std::string details = toText(report);
  if (const size_t lost = details.find("a derivative is lost"); lost != std::string::npos) {
    const Ruling::Kind kind = settings.mayLoseDerivatives ? Ruling::Kind::Reported : Ruling::Kind::Fault;
    return {kind, symptomOf(std::string_view(details).substr(lost)), details};
  }
  if (report.verdict == gradcheck::Verdict::Right) return {};
  if (report.verdict == gradcheck::Verdict::Wrong) {
    const gradcheck::Mismatch& mismatch = report.trail[0].mismatch;
    return {Ruling::Kind::Fault,
            fmt::format("wrong {} {}", mismatch.found.method == gradcheck::Method::Forward ? "forward" : "backward",
                        mismatch.input.empty() ? "value" : "derivative"),
            details};
  }
  if (report.reason.starts_with("no sample")) return {Ruling::Kind::NoSample, "", details};
  return {Ruling::Kind::Fault, symptomOf(report.reason), details};
}

}  // namespace

Ruling judge(const Device& device, const std::string& text, const Settings& settings) {
  CompileOptions compiling{.features = device.info().features, .verify = true};
  if (!settings.floatAtomics) compiling.features.turnOffFloatAtomics();
  if (settings.asOnGpu) {
    compiling.features.gpuLanes = kGpuLanes;
    compiling.features.localBytes = kLocalBytes;
  }
  gradcheck::CheckOptions options{.inputs = {gradcheck::parseFixed("lane=thread")},
                                  .samples = settings.samples,
                                  .threads = settings.threads,
                                  .forward = settings.forward,
                                  .backward = settings.backward,
                                  .withValue = settings.withValue,
                                  .effects = true,
                                  .locate = false};
  try {
    const wrapper::Project program = programOf(text, compiling);
    if (addsGradients(program)) options.pairs = {{"weights", "gradients"}};
    return rulingOf(gradcheck::check(program, device, options).at(0), settings);
  } catch (const std::exception& error) {
    return {Ruling::Kind::Fault, symptomOf(error.what()), error.what()};
  }
}

std::string argumentsFor(const std::string& text, const Settings& settings) {
  return fmt::format("f --effects --samples {} --threads {} --at lane=thread{}{}{}{}", settings.samples,
                     settings.threads, addsGradients(programOf(text, {})) ? " --gradient weights=gradients" : "",
                     settings.withValue ? " --with-value" : "", settings.floatAtomics ? "" : " --no-float-atomics",
                     settings.asOnGpu ? fmt::format(" --gpu-lanes {} --local-bytes {}", kGpuLanes, kLocalBytes) : "");
}

}  // namespace ombre::generate
