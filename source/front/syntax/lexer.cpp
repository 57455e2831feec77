#include "front/syntax/lexer.h"

#include <fmt/format.h>

#include <algorithm>

namespace ombre::syntax {
namespace {

constexpr bool isDigit(char c) { return c >= '0' && c <= '9'; }
constexpr bool isLetter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }
constexpr bool isWide(char c) { return (c & 0x80) != 0; }

/// The length of a space, quote or dash of the kind that word processors leave, if `text` starts with one.
size_t typographicLength(std::string_view text) {
  if (text.starts_with("\xC2\xA0")) return 2;
  const bool punctuation = text.starts_with("\xE2\x80") || text.starts_with("\xE2\x88\x92");
  return text.size() >= 3 && (punctuation || text.starts_with(kByteOrderMark)) ? 3 : 0;
}

size_t symbolLength(std::string_view text) {
  static constexpr std::string_view kLong[] = {"<<=", ">>=", "...", "<<", "<=", ">=", "==", "!=", "&&",
                                               "||",  "++",  "--",  "+=", "-=", "*=", "/=", "%=", "&=",
                                               "|=",  "^=",  "->",  "=>", "::", "##", "$$"};
  if (std::string_view("(),;[]{}~?").find(text[0]) != std::string_view::npos) return 1;
  for (const std::string_view symbol : kLong)
    if (symbol[0] == text[0] && text.starts_with(symbol)) return symbol.size();
  return std::string_view(".=*+-<>/:!&|^%#$").find(text[0]) != std::string_view::npos ? 1 : 0;
}

class Lexer {
 public:
  Lexer(std::string_view text, SourceLoc start) : text_(text), start_(start) {}

  std::vector<Token> run() {
    std::vector<Token> tokens;
    tokens.reserve(text_.size() / 3);
    while (true) {
      Token token{.startsLine = tokens.empty()};
      skipSpace(token);
      if (at_ == text_.size()) return tokens;
      const size_t begin = at_;
      token.kind = scan();
      token.text = text_.substr(begin, at_ - begin);
      token.loc = SourceLoc(start_.index + begin);
      tokens.push_back(token);
    }
  }

 private:
  char peek(size_t ahead = 0) const { return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0'; }
  std::string_view rest() const { return text_.substr(at_); }

  void skipSpace(Token& next) {
    for (;; next.spaced = true) {
      const char c = peek();
      if (c == ' ' || (c >= '\t' && c <= '\r')) {
        next.startsLine = next.startsLine || c == '\n';
        ++at_;
      } else if (c == kByteOrderMark[0] && rest().starts_with(kByteOrderMark)) {  // Joined files have several.
        at_ += kByteOrderMark.size();
      } else if (!(c == '/' && skipComment()) && !(c == '\\' && skipContinuation())) {
        return;
      }
    }
  }

  bool skipContinuation() {
    const size_t end = text_.find_first_not_of(" \t", at_ + 1);
    if (end == std::string_view::npos || text_[end] != '\n') return false;
    at_ = end + 1;
    return true;
  }

  bool skipComment() {
    if (peek(1) == '/') {
      do at_ = std::min(text_.find('\n', at_ + 1), text_.size());
      while (at_ < text_.size() && text_[at_ - 1] == '\\');
      return true;
    }
    const size_t end = peek(1) == '*' ? text_.find("*/", at_ + 2) : std::string_view::npos;
    if (end != std::string_view::npos) at_ = end + 2;
    return end != std::string_view::npos;
  }

  TokenKind scan() {
    const char c = peek();
    if (c == 'R' && peek(1) == '"') return rawString();
    if (inWord() && !isDigit(c)) return word();
    if (isDigit(c) || (c == '.' && isDigit(peek(1)))) return number();
    if (c == '"' || c == '\'') return quoted(c);
    if (c == '/' && peek(1) == '*') return unterminated();
    const size_t length = symbolLength(rest());
    at_ += std::max({length, typographicLength(rest()), size_t{1}});
    return length > 0 ? TokenKind::Symbol : TokenKind::Invalid;
  }

  bool inWord() const {
    const char c = peek();
    return isLetter(c) || isDigit(c) || (isWide(c) && typographicLength(rest()) == 0);
  }

  TokenKind word() {
    while (inWord()) ++at_;
    return TokenKind::Word;
  }

  /// Takes all that could belong to a number: the parser says whether it is one.
  TokenKind number() {
    const char exponent = peek() == '0' && (peek(1) | ' ') == 'x' ? 'p' : 'e';
    for (bool pointed = false;; ++at_) {
      const char c = peek();
      if ((c | ' ') == exponent && (peek(1) == '+' || peek(1) == '-')) {
        ++at_;
      } else if (c == '.' && !pointed && peek(1) != 'x' && peek(1) != 'r') {  // 1.xxx is a swizzle.
        pointed = true;
      } else if (!isDigit(c) && !isLetter(c) && !(c == '#' && rest().starts_with("#INF"))) {
        return TokenKind::Number;
      }
    }
  }

  TokenKind quoted(char quote) {
    for (++at_; at_ < text_.size() && peek() != '\n'; ++at_) {
      if (peek() == '\\' && at_ + 1 < text_.size()) {
        ++at_;
      } else if (peek() == quote) {
        ++at_;
        return quote == '"' ? TokenKind::String : TokenKind::Character;
      }
    }
    return TokenKind::Invalid;
  }

  TokenKind rawString() {
    const size_t open = text_.find('(', at_);
    if (open == std::string_view::npos) return unterminated();
    const std::string closer = fmt::format("){}\"", text_.substr(at_ + 2, open - at_ - 2));
    const size_t close = text_.find(closer, open);
    if (close == std::string_view::npos) return unterminated();
    at_ = close + closer.size();
    return TokenKind::String;
  }

  TokenKind unterminated() {
    at_ = text_.size();
    return TokenKind::Invalid;
  }

  std::string_view text_;
  SourceLoc start_;
  size_t at_ = 0;
};

/// Whether two tokens that a macro put side by side would read as something else without a space.
bool wouldJoin(const Token& left, const Token& right) {
  if (left.text.data() + left.text.size() == right.text.data()) return false;
  const std::vector<Token> joined = lex(fmt::format("{}{}", left.text, right.text), {});
  return joined.size() != 2 || joined[0].text.size() != left.text.size();
}

}  // namespace

std::vector<Token> lex(std::string_view text, SourceLoc start) { return Lexer(text, start).run(); }

std::string spell(Tokens tokens) {
  std::string text;
  for (size_t at = 0; at < tokens.size(); ++at) {
    const Token& token = tokens[at];
    if (at > 0 && (token.startsLine || token.spaced || wouldJoin(tokens[at - 1], token)))
      text += token.startsLine ? '\n' : ' ';
    text += token.text;
  }
  return text;
}

std::string complaint(const Token& invalid) {
  const std::string_view text = invalid.text;
  if (text.starts_with("/*")) return "this comment never ends; close it with '*/'";
  if (text.starts_with('"') || text.starts_with("R\"")) return "this string never ends; close it with '\"'";
  if (text.starts_with('\'')) return "this character literal never ends; close it with a quote";
  if (isWide(text[0])) return fmt::format("'{}' is a typographic character; retype it in ASCII", text);
  if (text[0] < ' ' || text[0] > '~')
    return fmt::format("the control character {:#04x} cannot stand in code; remove it", static_cast<int>(text[0]));
  return fmt::format("'{}' has no meaning in Slang; remove it", text);
}

}  // namespace ombre::syntax
