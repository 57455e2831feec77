#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/source.h"

namespace ombre::syntax {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

enum class TokenKind : uint8_t {
  End,
  Word,  // Keywords too: nearly all of Slang's depend on where they stand.
  Number,
  String,
  Character,
  Symbol,   // `>>` is two of these, since it may close two generics.
  Invalid,  // Reported only if the parser meets it: the preprocessor may skip it.
};

struct Token {
  std::string_view text;
  SourceLoc loc;
  TokenKind kind = TokenKind::End;
  bool startsLine : 1 = false;
  bool spaced : 1 = false;    // Space or a comment comes before it.
  bool expanded : 1 = false;  // It comes from the body of a macro, and `loc` is where that was used.
  bool painted : 1 = false;   // It names a macro within that macro's own expansion, and is never expanded.

  bool isWord() const { return kind == TokenKind::Word; }
  /// Most tokens that are compared differ at once, or have one character, and that spares a call of memcmp.
  bool operator==(std::string_view spelling) const {
    return text.size() == spelling.size() &&
           (text.empty() || (text[0] == spelling[0] && (text.size() == 1 || text == spelling)));
  }
  SourceLoc end() const { return expanded ? loc : SourceLoc(loc.index + text.size()); }
};

using Tokens = std::span<const Token>;

/// The tokens of `text`, which starts at `start` and has plain line feeds.
std::vector<Token> lex(std::string_view text, SourceLoc start);
/// Text that gives these tokens again, on the same lines.
std::string spell(Tokens tokens);
/// What is wrong with an Invalid token.
std::string complaint(const Token& invalid);

}  // namespace ombre::syntax
