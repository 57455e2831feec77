#include "front/syntax/cursor.h"

#include <fmt/format.h>

#include <utility>

namespace ombre::syntax {

Cursor::Cursor(std::vector<Token> tokens, Diagnostics& diagnostics)
    : tokens_(std::move(tokens)), diagnostics_(diagnostics) {
  tokens_.push_back({.loc = tokens_.empty() ? SourceLoc() : tokens_.back().end(), .startsLine = true});
  matchBrackets();
}

/// One pass, so that no decision of the parser has to scan ahead or back up.
void Cursor::matchBrackets() {
  closers_.resize(tokens_.size());
  std::vector<uint32_t> open;
  const auto isOpen = [&](std::string_view opener, size_t below = 0) {
    return open.size() > below && tokens_[open[open.size() - 1 - below]] == opener;
  };
  const auto close = [&](std::string_view opener, uint32_t closer) {
    if (!isOpen(opener)) return;
    closers_[open.back()] = closer;
    open.pop_back();
  };
  // As in `struct Box<` and `void fill<`, where no expression has two words in a row.
  const auto opensParameters = [&](uint32_t angle) {
    return angle >= 2 && tokens_[angle - 1].isWord() && tokens_[angle - 2].isWord() && tokens_[angle - 2] != "return";
  };
  for (uint32_t index = 0; index < tokens_.size(); ++index) {
    const Token& token = tokens_[index];
    if (token.kind != TokenKind::Symbol || token == "," || token == ".") continue;
    if (token == ">") {
      const bool isShift = tokens_[index + 1] == ">" && !tokens_[index + 1].spaced && !isOpen("<", 1);
      if (isShift)
        ++index;
      else
        close("<", index);
      continue;
    }
    const bool endsArguments = std::string_view(")]{};=?").find(token.text[0]) != std::string_view::npos;
    const bool givesDefault = token == "=" && isOpen("<") && opensParameters(open.back());
    if ((endsArguments && token != "==" && !givesDefault) || token == "&&" || token == "||")
      while (isOpen("<")) open.pop_back();
    if (token == "}")
      while (!open.empty() && !isOpen("{")) open.pop_back();

    if (token == "(" || token == "[" || token == "{" || token == "<") open.push_back(index);
    if (token == ")") close("(", index);
    if (token == "]") close("[", index);
    if (token == "}") close("{", index);
  }
}

size_t Cursor::pastBrackets(size_t ahead) const {
  const uint32_t closer = closers_[std::min(at_ + ahead, tokens_.size() - 1)];
  return closer == 0 ? 0 : closer + 1 - at_;
}

const Token& Cursor::expect(std::string_view text) {
  if (!at(text)) failExpected(fmt::format("'{}'", text));
  return take();
}

const Token& Cursor::expectWord(std::string_view what) {
  if (!peek().isWord()) failExpected(what);
  return take();
}

void Cursor::expectSemicolon() {
  if (accept(";")) return;
  reportExpected("';'");
  if (!peek().startsLine && !at("}")) throw SyntaxError();
}

void Cursor::report(SourceLoc loc, std::string text) {
  if (std::exchange(lastErrorAt_, at_) == at_) return;  // It would only repeat the one before.
  diagnostics_.stopIfFull(loc);
  diagnostics_.error(loc, std::move(text));
}

void Cursor::reportExpected(std::string_view what) {
  const Token& found = peek();
  if (found.kind == TokenKind::Invalid) return report(found.loc, complaint(found));
  if (atEnd()) return report(found.loc, fmt::format("expected {}, but the text ends here", what));
  // Punctuation that is missing belongs on the line before, where the user will look for it.
  if (found.startsLine && at_ > 0 && what.starts_with('\''))
    return report(previous().end(), fmt::format("expected {} here; add it", what));
  report(found.loc, fmt::format("expected {}, but found '{}'", what, found.text));
}

void Cursor::fail(SourceLoc loc, std::string text) {
  report(loc, std::move(text));
  throw SyntaxError();
}

void Cursor::failExpected(std::string_view what) {
  reportExpected(what);
  throw SyntaxError();
}

}  // namespace ombre::syntax
