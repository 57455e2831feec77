#include "driver/report.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/caret.h"
#include "base/limits.h"

namespace ombre::driver {
namespace {

bool names(const std::vector<std::string>& list, std::string_view warning) {
  return std::ranges::any_of(list, [&](const std::string& each) { return each == warning || each == "all"; });
}

Diagnostic located(Severity severity, const std::string& text, SourceLoc loc, const SourceMap& sources) {
  const Position at = sources.locate(loc);
  if (at.file == nullptr) return {severity, text};
  constexpr size_t kLongestLine = 1 << 16;  // A generated file may be one line, and each message has a copy.
  const auto [path, line] = sources.presumed(loc);
  return {severity, text, {}, std::string(path), line, at.column, std::string(at.lineText.substr(0, kLongestLine))};
}

/// What arises in the built-in library is reported at the first of its notes that is not there.
Message inUsersCode(Message message, const SourceMap& sources) {
  const auto isUsers = [&](SourceLoc loc) { return sources.isUsers(loc); };
  if (!message.loc || isUsers(message.loc)) return message;
  const auto own = std::ranges::find_if(message.notes, isUsers, &Note::loc);
  if (own == message.notes.end()) return message;
  message.loc = own->loc;
  message.notes.erase(message.notes.begin(), own + 1);
  return message;
}

/// The part of the line around the column, and a caret under that.
std::string excerpt(const Diagnostic& it) {
  constexpr size_t kReach = 120;
  const std::string whole = printable(it.lineText);
  const size_t column = caretColumn(it.lineText, byteOfCharacter(it.lineText, std::max(it.column, 1U) - 1));
  const size_t first = column >= kReach ? column - kReach / 2 : 0;
  const size_t begin = byteOfCharacter(whole, first), end = byteOfCharacter(whole, column + kReach + 1);
  const std::string_view before = first > 0 ? "..." : "";
  const std::string line =
      fmt::format("{}{}{}", before, whole.substr(begin, end - begin), end < whole.size() ? "..." : "");
  const std::string indent(before.size() + column - first, ' ');
  return fmt::format("{:5} | {}\n{:{}} | {}^\n", it.line, line, "", fmt::formatted_size("{:5}", it.line), indent);
}

}  // namespace

std::vector<Diagnostic> report(const Diagnostics& diagnostics, const SourceMap& sources,
                               const WarningOptions& options) {
  std::vector<Diagnostic> result;
  std::set<std::pair<SourceLoc, std::string>> seen;
  size_t warnings = 0;
  for (const Message& each : diagnostics.messages()) {
    const bool isWarning = !each.warning.empty();
    if (isWarning && names(options.disabled, each.warning)) continue;
    if (result.size() > limits::kErrors + limits::kWarnings) break;
    const Message message = inUsersCode(each, sources);
    const WarningAction action = isWarning ? sources.actionFor(each.warning, message.loc) : WarningAction::Error;
    const bool isError = action == WarningAction::Error || names(options.asErrors, each.warning);
    if (action == WarningAction::Disable || (!isError && ++warnings > limits::kWarnings)) continue;
    if (!seen.emplace(message.loc, message.text).second) continue;
    const Severity severity = isError ? Severity::Error : Severity::Warning;
    Diagnostic& it = result.emplace_back(located(severity, message.text, message.loc, sources));
    it.name = message.warning;
    for (const Note& note : message.notes) it.notes.push_back(located(Severity::Note, note.text, note.loc, sources));
  }
  return result;
}

bool hasError(const std::vector<Diagnostic>& diagnostics) {
  return std::ranges::count(diagnostics, Severity::Error, &Diagnostic::severity) > 0;
}

}  // namespace ombre::driver

namespace ombre {

std::string render(const std::vector<Diagnostic>& diagnostics) {
  constexpr std::array kSeverities = {"error", "warning", "note"};
  std::string text;
  for (const Diagnostic& it : diagnostics) {
    if (!it.file.empty()) text += fmt::format("{}:{}:{}: ", it.file, it.line, it.column);
    text += fmt::format("{}: {}", kSeverities.at(static_cast<size_t>(it.severity)), it.message);
    text += it.name.empty() ? "\n" : fmt::format(" [-W{}]\n", it.name);
    if (!it.file.empty() && it.column <= it.lineText.size() + 1) text += driver::excerpt(it);
    text += render(it.notes);
  }
  return text;
}

}  // namespace ombre
