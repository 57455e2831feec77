#include "front/syntax/warning_pragmas.h"

#include <algorithm>
#include <utility>

#include "front/syntax/vocabulary.h"

namespace ombre::syntax {
namespace {

/// A name with hyphens is several tokens with no space between them.
std::vector<std::string> warningsIn(Tokens list) {
  std::vector<std::string> names;
  for (const Token& each : list) {
    if (each.spaced || names.empty()) names.emplace_back();
    names.back() += each.text;
  }
  std::ranges::transform(names, names.begin(), warningName);
  return names;
}

/// Where the line after that of `loc` ends.
SourceLoc endOfNextLine(const SourceMap& sources, SourceLoc loc) {
  const SourceFile& file = *sources.locate(loc).file;
  const size_t next = std::min(file.text.find('\n', loc.index - file.start.index), file.text.size());
  return file.at(std::min(file.text.find('\n', next + 1), file.text.size()));
}

}  // namespace

void WarningPragmas::jump(SourceLoc end, SourceLoc next) {
  for (const auto& [name, action] : actions_) sources_.addWarningRule(since_, end, name, action);
  for (const auto& [from, name] : std::exchange(suppressed_, {}))
    sources_.addWarningRule(from, endOfNextLine(sources_, from), name, WarningAction::Disable);
  since_ = next;
}

bool WarningPragmas::obeyClause(SourceLoc loc, Tokens clause) {
  if (clause.size() == 1 && clause[0] == "push") {
    pushed_.push_back(actions_);
    return true;
  }
  if (clause.size() == 1 && clause[0] == "pop" && !pushed_.empty()) {
    actions_ = std::move(pushed_.back());
    pushed_.pop_back();
    return true;
  }
  if (clause.size() < 3 || clause[1] != ":") return false;
  const Token& verb = clause[0];
  for (const std::string& name : warningsIn(clause.subspan(2))) {
    if (verb == "disable" || verb == "error") {
      actions_[name] = verb == "error" ? WarningAction::Error : WarningAction::Disable;
    } else if (verb == "default" || verb == "once") {
      actions_.erase(name);
    } else if (verb == "suppress") {
      suppressed_.emplace_back(loc, name);
    } else {
      return false;
    }
  }
  return true;
}

void WarningPragmas::obey(const Token& warning, Tokens tokens) {
  jump(warning.loc, warning.loc);
  bool isSound = tokens.size() > 2 && tokens.front() == "(" && tokens.back() == ")";
  for (Tokens rest = isSound ? tokens.subspan(1) : Tokens(); isSound && rest.size() > 1;) {
    const auto length = static_cast<size_t>(std::find(rest.begin(), rest.end() - 1, ";") - rest.begin());
    isSound = obeyClause(warning.loc, rest.first(length));
    rest = rest.subspan(length + 1);
  }
  if (isSound) return;
  diagnostics_.warning(warning.loc, "unknown-pragma",
                       "this is ignored; write `#pragma warning(disable : NAME)`, or `error`, `default` or `suppress` "
                       "in place of `disable`, or `(push)` and later `(pop)`");
}

}  // namespace ombre::syntax
