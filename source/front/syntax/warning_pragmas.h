#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/diagnostics.h"
#include "front/syntax/lexer.h"

namespace ombre::syntax {

/// Obeys `#pragma warning` as the preprocessor reads, and tells the source map what holds in each stretch of text.
class WarningPragmas {
 public:
  WarningPragmas(SourceMap& sources, Diagnostics& diagnostics) : sources_(sources), diagnostics_(diagnostics) {}

  /// Reading stops at `end`, and goes on at `next`, which may be in another file.
  void jump(SourceLoc end, SourceLoc next);
  /// `tokens` follow the word `warning`: `(push)`, `(pop)` or `(disable : 30081 41010; error : missing-return)`.
  void obey(const Token& warning, Tokens tokens);

 private:
  using Actions = std::map<std::string, WarningAction>;

  /// False if it is malformed.
  bool obeyClause(SourceLoc loc, Tokens clause);

  SourceMap& sources_;
  Diagnostics& diagnostics_;
  SourceLoc since_;
  Actions actions_;
  std::vector<Actions> pushed_;
  std::vector<std::pair<SourceLoc, std::string>> suppressed_;  // For one line, from that location.
};

}  // namespace ombre::syntax
