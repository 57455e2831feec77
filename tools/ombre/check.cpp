#include "analysis/gradcheck/check.h"

#include <fmt/format.h>

#include "commands.h"
#include "runtime/arrays/literal.h"

namespace ombre::cli {
namespace {

constexpr int kCouldNotCheck = 2;

struct CheckArguments {
  std::string file;
  std::vector<std::string> functions;
  std::vector<std::string> fixed;
  std::vector<std::string> ranges;
  std::vector<std::string> pairs;
  std::string mode;
  bool noFloatAtomics = false;
  std::optional<uint32_t> gpuLanes, localBytes;
  bool json = false;
  gradcheck::CheckOptions check;
  CompileOptions compile;
  DeviceOptions device;
};

std::string forShell(std::string_view word) {
  constexpr std::string_view kPlain = "_-+=.,:/@%";
  const auto isPlain = [&](unsigned char c) {
    return std::isalnum(c) != 0 || kPlain.find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, isPlain)) return std::string(word);
  std::string text = "'";
  for (const char c : word) text += c == '\'' ? "'\\''" : std::string(1, c);
  return text + "'";
}

/// The options that were given, narrowed to one function and the sample at which it failed.
std::string commandToRepeat(const CLI::App& app, const std::string& file, const gradcheck::Report& report) {
  std::string command = fmt::format("ombre check {} {}", forShell(file), forShell(report.function));
  for (const CLI::Option* option : app.get_options()) {
    const std::string name = option->get_name();
    if (!name.starts_with('-') || name == "--seed" || name == "--samples" || name == "--json") continue;
    const bool namesAnInput = name == "--at" || name == "--range" || name == "--gradient";
    for (const std::string& value : option->results()) {
      const size_t equals = value.find('=');
      if (namesAnInput && equals != std::string::npos && !report.namesUsed.contains(value.substr(0, equals))) continue;
      command += " " + name + (option->get_expected_max() == 0 ? "" : " " + forShell(value));
    }
  }
  return fmt::format("{} --seed {} --samples 1", command, report.trail.front().mismatch.seed);
}

int checkFile(const CLI::App& app, CheckArguments given) {
  gradcheck::CheckOptions& options = given.check;
  std::ranges::transform(given.ranges, std::back_inserter(options.inputs), gradcheck::parseRange);
  std::ranges::transform(given.fixed, std::back_inserter(options.inputs), gradcheck::parseFixed);
  for (const std::string& pair : given.pairs) {
    auto [values, gradients] = arrays::parseAssignment(pair);
    options.pairs.push_back({std::move(values), std::move(gradients)});
  }
  options.forward = given.mode != "backward";
  options.backward = given.mode != "forward";

  const Device device(given.device);
  given.compile.features = device.info().features;
  if (given.noFloatAtomics) given.compile.features.turnOffFloatAtomics();
  if (given.gpuLanes) given.compile.features.gpuLanes = *given.gpuLanes;
  if (given.localBytes) given.compile.features.localBytes = *given.localBytes;
  given.compile.verify = given.device.onValidationMessage != nullptr;
  const auto project = wrapper::Project::matching({{given.file}}, given.compile, given.functions);
  fmt::print(stderr, "{}", render(project.warnings()));
  const lower::Lowered& lowered = project.lowered();
  if (lowered.functions.empty()) {
    throw Error(Error::Kind::Usage,
                fmt::format("'{}' has no differentiable function; name an instance of a generic one, "
                            "such as 'blur<3>'",
                            given.file));
  }
  size_t width = 0;
  for (const ir::FunctionId id : lowered.functions) width = std::max(width, project.nameOf(id).size());

  const std::vector<gradcheck::Report> reports =
      gradcheck::check(project, device, options, [&](gradcheck::Report& report) {
        if (report.verdict == gradcheck::Verdict::Wrong) report.command = commandToRepeat(app, given.file, report);
        if (!given.json) fmt::print("{}", toText(report, width));
        std::fflush(stdout);
      });
  if (given.json) fmt::print("{}", toJson(reports));
  return exitStatus(reports);
}

}  // namespace

Command addCheck(CLI::App& app) {
  const auto given = std::make_shared<CheckArguments>();
  gradcheck::CheckOptions& options = given->check;
  CLI::App& check = *app.add_subcommand("check", "Compare gradients on the device with finite differences in float64");
  const CLI::Range count(1U, 1U << 20, "");
  const CLI::Range tolerance(0.0, HUGE_VAL, "");
  addSourceOptions(check, given->file, given->compile);
  check.add_option("functions", given->functions, "By default, all that are differentiable")->type_name("");
  addOption(check, "--at", given->fixed, "NAME=VALUE", "Fix an input: numbers (1,2.5), a .npy file, or `thread`");
  addOption(check, "--range", given->ranges, "[NAME=]LOW:HIGH", "Bound an input, or every float");
  addOption(check, "--gradient", given->pairs, "VALUES=GRADIENTS", "A rule adds one buffer's gradients into another");
  addOption(check, "--reference", options.reference, "FILE",
            "Check a hand-written backward kernel too, in GLSL or SPIR-V");
  addOption(check, "--seed", options.seed, "N", "Of the first sample")->capture_default_str();
  addOption(check, "--samples", options.samples, "N", "For each function")->capture_default_str()->check(count);
  addOption(check, "--rtol", options.relativeTolerance, "X", "By default 1e-2, 1e-4 or 1e-7 for half, float or double")
      ->check(tolerance);
  addOption(check, "--atol", options.absoluteTolerance, "X", "Allow this much more")->check(tolerance);
  addOption(check, "--threads", options.threads, "N", "Call the function in this many threads of a group")
      ->check(count);
  addOption(check, "--groups", options.groups, "N", "And in this many groups")->check(count);
  addOption(check, "--mode", given->mode, "MODE", "Check one mode alone")
      ->check(CLI::IsMember({"forward", "backward"}));
  check.add_flag("--with-value", options.withValue, "Use value_and_bwd_diff for backward mode");
  check.add_flag("--effects", options.effects, "Compare integers and what is written to buffers too");
  check.add_flag("--no-float-atomics", given->noFloatAtomics, "Compile as for a device without them");
  check.add_option("--gpu-lanes", given->gpuLanes, "As ombrec's -gpu-lanes");
  check.add_option("--local-bytes", given->localBytes, "As ombrec's -local-bytes");
  check.add_flag("--json", given->json, "Write one JSON object");
  addDeviceOptions(check, given->device);
  check.footer(
      "Exit status: 0 all are right, 1 a gradient is wrong, 2 something could not be checked.\n"
      "Example:\n  ombre check blend.slang --gradient splats=grads --range splats=0.05:0.95");
  return {&check, [&check, given] { return checkFile(check, *given); }, kCouldNotCheck};
}

}  // namespace ombre::cli
