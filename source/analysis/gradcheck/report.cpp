#include "analysis/gradcheck/report.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/json.h"

namespace ombre::gradcheck {
namespace {

constexpr std::array<std::string_view, 4> kVerdicts{"right", "wrong", "unchecked", "skipped"};
constexpr std::array<std::string_view, 4> kMethodKeys{"differences", "forward", "backward", "reference"};
constexpr std::array<std::string_view, 4> kMethodNames{"finite differences", "forward mode", "backward mode",
                                                       "the reference"};

std::string describe(const Mismatch& mismatch, std::string_view indent) {
  const bool isValue = mismatch.input.empty();
  const auto figure = [&](Figure it) {
    const bool isPrimal = isValue && it.method == Method::Differences;
    return fmt::format("{:.7g} by {}", it.value,
                       isPrimal ? "the primal" : kMethodNames.at(static_cast<size_t>(it.method)));
  };
  std::string text = isValue ? mismatch.output : fmt::format("d({}) / d({})", mismatch.output, mismatch.input);
  text += fmt::format(" is {}, but {}\n", figure(mismatch.found), figure(mismatch.expected));
  if (mismatch.arguments.empty()) return text;
  text += fmt::format("{}at", indent);
  for (const NamedValue& argument : mismatch.arguments) text += fmt::format(" {}={}", argument.name, argument.value);
  return text + "\n";
}

std::string failure(const Report& report) {
  std::string text = describe(report.trail.front().mismatch, "    ");
  for (const Culprit& call : std::span(report.trail).subspan(1))
    text += fmt::format("    {} the call of {} at {}\n", &call == &report.trail.back() ? "in" : "through",
                        call.function, call.calledAt);
  const Culprit& last = report.trail.back();
  if (report.trail.size() > 1) text += "      " + describe(last.mismatch, "      ");
  if (!last.rule.empty())
    text += fmt::format("    the rule {} at {} disagrees with {}\n", last.rule, last.ruleAt, last.function);
  if (last.lacksForwardRule)
    text +=
        fmt::format("    {} has only a backward rule, so forward mode used its body; --mode backward leaves that out\n",
                    last.function);
  text += report.lostDerivatives;
  return report.command.empty() ? text : text + fmt::format("    repeat: {}\n", report.command);
}

std::string tally(const Report& report) {
  std::string text = fmt::format("{} sample{}", report.samples, report.samples == 1 ? "" : "s");
  if (report.samples > 0 && report.flatSamples == report.samples) text += ", all with a gradient of zero";
  const char* lead = "; left out";
  for (const auto& [why, count] : report.leftOut) text += fmt::format("{} {} {}", std::exchange(lead, ","), count, why);
  return text;
}

Json jsonOf(Figure figure) {
  return {{"method", kMethodKeys.at(static_cast<size_t>(figure.method))}, {"value", jsonNumber(figure.value)}};
}

Json jsonOf(const Culprit& culprit) {
  const Mismatch& mismatch = culprit.mismatch;
  Json arguments = Json::object();
  for (const NamedValue& argument : mismatch.arguments) arguments[argument.name] = argument.value;
  const auto orNull = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
  return {{"function", culprit.function},    {"calledAt", orNull(culprit.calledAt)},
          {"rule", orNull(culprit.rule)},    {"ruleAt", orNull(culprit.ruleAt)},
          {"output", mismatch.output},       {"input", orNull(mismatch.input)},
          {"found", jsonOf(mismatch.found)}, {"expected", jsonOf(mismatch.expected)},
          {"arguments", arguments},          {"seed", mismatch.seed}};
}

}  // namespace

std::string toText(const Report& report, size_t width) {
  std::string text =
      fmt::format("{:{}}  {:9}  ", report.function, width, kVerdicts.at(static_cast<size_t>(report.verdict)));
  if (report.verdict == Verdict::Wrong) return text + failure(report);
  return text + (report.verdict == Verdict::Right ? tally(report) : report.reason) + "\n";
}

std::string toJson(std::span<const Report> reports) {
  Json functions = Json::array();
  for (const Report& report : reports) {
    Json& entry = functions.emplace_back(Json{{"function", report.function},
                                              {"verdict", kVerdicts.at(static_cast<size_t>(report.verdict))},
                                              {"samples", report.samples},
                                              {"leftOut", report.leftOut}});
    if (!report.lostDerivatives.empty()) entry["lostDerivatives"] = report.lostDerivatives;
    if (report.verdict >= Verdict::Unchecked) entry["reason"] = report.reason;
    for (const Culprit& culprit : report.trail) entry["trail"].push_back(jsonOf(culprit));
    if (report.verdict == Verdict::Wrong) entry["command"] = report.command;
  }
  const Json whole{{"status", exitStatus(reports)}, {"functions", functions}};
  return jsonText(whole);
}

int exitStatus(std::span<const Report> reports) {
  const auto any = [&](Verdict verdict) { return std::ranges::count(reports, verdict, &Report::verdict) > 0; };
  if (any(Verdict::Wrong)) return 1;
  return any(Verdict::Unchecked) || !any(Verdict::Right) ? 2 : 0;
}

}  // namespace ombre::gradcheck
