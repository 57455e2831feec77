#pragma once

#include <algorithm>
#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "base/diagnostics.h"
#include "front/syntax/lexer.h"

namespace ombre::syntax {

/// Thrown once a syntax error has been reported, to the nearest place that can go on.
struct SyntaxError {};

/// A position among tokens, which knows where each bracket closes and reports what it expected.
/// Lookahead is counted from the current token, and sees End for ever past the last one.
class Cursor {
 public:
  Cursor(std::vector<Token> tokens, Diagnostics& diagnostics);

  const Token& peek(size_t ahead = 0) const { return tokens_[std::min(at_ + ahead, tokens_.size() - 1)]; }
  const Token& previous(size_t behind = 1) const { return tokens_[at_ > behind ? at_ - behind : 0]; }
  SourceLoc here() const { return peek().loc; }
  bool atEnd() const { return peek().kind == TokenKind::End; }
  bool at(std::string_view text, size_t ahead = 0) const { return peek(ahead) == text; }
  bool atAny(std::initializer_list<std::string_view> texts, size_t ahead = 0) const {
    return std::ranges::any_of(texts, [&token = peek(ahead)](std::string_view text) { return token == text; });
  }
  bool atShiftRight() const { return at(">") && at(">", 1) && !peek(1).spaced; }
  /// The lookahead just past the bracket that closes the one at `ahead`, or 0. For `<`, the bracket that could.
  size_t pastBrackets(size_t ahead) const;

  const Token& take() {
    const Token& token = peek();
    moveTo(at_ + 1);
    return token;
  }
  bool accept(std::string_view text) {
    const bool found = at(text);
    if (found) take();
    return found;
  }
  const Token& expect(std::string_view text);
  const Token& expectWord(std::string_view what);
  /// One that is missing at the end of a line is reported, and parsing goes on.
  void expectSemicolon();

  size_t position() const { return at_; }
  void moveTo(size_t position) { at_ = std::min(position, tokens_.size() - 1); }

  void report(SourceLoc loc, std::string text);
  void reportExpected(std::string_view what);
  [[noreturn]] void fail(SourceLoc loc, std::string text);
  [[noreturn]] void failExpected(std::string_view what);

 private:
  void matchBrackets();

  std::vector<Token> tokens_;
  std::vector<uint32_t> closers_;  // For each token, the position of the one that closes it, or 0.
  size_t at_ = 0;
  Diagnostics& diagnostics_;
  std::optional<size_t> lastErrorAt_;
};

}  // namespace ombre::syntax
