#include "command.h"

#include <fmt/format.h>
#include <getopt.h>

#include <algorithm>
#include <deque>

#include "base/suggest.h"
#include "flags.h"

namespace ombre::ombrec {
namespace {

constexpr int kInput = 1;
constexpr int kLongFlag = 2;

bool isJoined(const Flag& flag) { return flag.takes >= Takes::Joined; }

/// The flags as getopt_long_only wants them. Those that are joined to their values, as in -DX, are its short ones.
struct GetoptTables {
  GetoptTables() {
    for (const Flag& flag : flags()) {
      if (isJoined(flag)) {
        shorts += fmt::format("{}{}", flag.name, flag.takes == Takes::Joined ? ":" : "::");
      } else {
        longs.push_back({names.emplace_back(flag.name).c_str(),
                         flag.takes == Takes::Nothing ? no_argument : required_argument, nullptr, kLongFlag});
      }
    }
    longs.push_back({});
  }

  std::string shorts = "-:";  // Inputs come in their order among the flags, and we word the errors.
  std::vector<option> longs;
  std::deque<std::string> names;
};

/// getopt would take an abbreviation, which a new flag could later make ambiguous, so this looks the word up again.
const Flag& flagOf(std::string_view word, int code) {
  const bool isShort = code != kLongFlag && code != '?' && code != ':';
  word.remove_prefix(word.starts_with("--") ? 2 : 1);
  const std::string_view name = word.substr(0, isShort ? 1 : word.find('='));
  std::vector<std::string_view> names;
  for (const Flag& flag : flags()) {
    if (flag.name == name) return flag;
    names.emplace_back(flag.name);
  }
  throw std::invalid_argument(
      fmt::format("there is no flag `-{}`{}", name, didYouMean(name, names, "`-{}`", "; -h lists them")));
}

Draft readFlags(std::vector<std::string>& arguments) {
  std::vector<char*> words{nullptr};
  for (std::string& each : arguments) words.push_back(each.data());
  const GetoptTables tables;
  const auto count = static_cast<int>(words.size());
  Draft draft;
  optind = 0;  // Makes getopt start afresh.
  for (int at = 1;; at = optind) {
    const int code = getopt_long_only(count, words.data(), tables.shorts.c_str(), tables.longs.data(), nullptr);
    if (code == -1) break;
    if (code == kInput) {
      draft.sources.push_back({optarg});
      continue;
    }
    const Flag& flag = flagOf(words[at], code);
    if (code == '?') throw std::invalid_argument(fmt::format("-{} takes no value", flag.name));
    if (code == ':' || (flag.takes == Takes::Two && optind == count))
      throw std::invalid_argument(fmt::format("-{} must be followed by {}", flag.name, flag.placeholder));
    flag.apply(draft, {flag.name, optarg != nullptr ? optarg : "", flag.takes == Takes::Two ? words[optind++] : ""});
  }
  for (const char* afterDashes : std::span(words).subspan(optind)) draft.sources.push_back({afterDashes});
  return draft;
}

Target targetOf(const Draft::Path& output, const std::vector<Target>& targets) {
  const std::optional<Target> implied = targetOfPath(output.path);
  if (implied && (targets.empty() || std::ranges::count(targets, *implied) > 0)) return *implied;
  if (!targets.empty()) return output.target.value_or(targets[0]);
  throw std::invalid_argument(
      fmt::format("the name `{}` implies no target that is supported; add -target spirv, or end "
                  "it in .spv, .spv-asm, .glsl, .hlsl or .metal",
                  output.path));
}

/// A target's only output holds every entry point. Where it has several, each holds the one named last before it.
std::vector<Output> outputsOf(const Draft& draft) {
  std::vector<Output> outputs;
  for (const Draft::Path& each : draft.paths)
    outputs.push_back({each.path, targetOf(each, draft.targets), each.entryPoint});
  for (Output& each : outputs)
    if (std::ranges::count(outputs, each.target, &Output::target) == 1) each.entryPoint.reset();
  for (const Target target : draft.targets)
    if (std::ranges::count(outputs, target, &Output::target) == 0)
      outputs.push_back({std::string(kStandardStream), target});
  return outputs;
}

}  // namespace

Command parseCommand(std::vector<std::string> arguments) {
  Draft draft = readFlags(arguments);
  if (draft.task == Task::Help || draft.task == Task::Version) return draft;
  if (draft.sources.empty()) throw std::invalid_argument("there is no input file; -h shows how to give one");
  draft.options.spirvMinorVersion = std::max(draft.options.spirvMinorVersion, draft.leastSpirvMinor);
  if (draft.stage) {
    if (draft.options.entryPoints.empty()) draft.options.entryPoints = {"main"};
    for (const std::string& each : draft.options.entryPoints)
      draft.options.stages.emplace(each.substr(0, each.find('<')), *draft.stage);
  }
  if (draft.task == Task::Preprocess) {
    draft.outputs = {{draft.paths.empty() ? std::string(kStandardStream) : draft.paths.back().path}};
  } else if (draft.writesCode) {
    draft.outputs = outputsOf(draft);
  }
  return draft;
}

std::string helpText() {
  std::string text = "Compiles differentiable Slang shaders.\n\nusage: ombrec FILE... [FLAG...]\n\n";
  for (const Flag& flag : flags()) {
    const std::string usage = fmt::format("-{}{}{}", flag.name, isJoined(flag) ? "" : " ", flag.placeholder);
    text += fmt::format("  {:36}{}", usage, flag.help);
    text.replace(text.find_last_not_of(' ') + 1, std::string::npos, "\n");
  }
  return text;
}

}  // namespace ombre::ombrec
