// Few changes of bytes get past the parser, so most mutations here work on tokens, expressions and statements.

#include "fuzz/mutator.h"

#include <algorithm>
#include <random>
#include <string>
#include <vector>

#include "front/syntax/lexer.h"
#include "fuzz/kinds.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t room);

namespace ombre::test {
namespace {

using Pieces = std::vector<std::string_view>;

std::vector<std::string> programs;

Pieces alternatives(std::string_view list) {
  Pieces parts;
  for (size_t at = 0; at < list.size(); at += parts.back().size() + 1)
    parts.push_back(list.substr(at, list.find('|', at) - at));
  return parts;
}

/// Views into a text, found by its brackets alone.
struct Outline {
  explicit Outline(std::string_view text) {
    const std::vector<syntax::Token> all = syntax::lex(text, {});
    const auto from = [&](size_t first, size_t last) {
      return std::string_view(all[first].text.begin(), all[last].text.end());
    };
    struct Open {
      size_t bracket;
      size_t statement;
    };
    std::vector<Open> open{{0, 0}};
    for (size_t at = 0; at < all.size(); ++at) {
      const syntax::Token& token = all[at];
      tokens.push_back(token.text);
      if (token.isWord()) words.push_back(token.text);
      if (at > 0 && isOperand(all[at - 1], token)) expressions.push_back(token.text);
      if (token == "(" || token == "[" || token == "{") open.push_back({at, at + 1});
      if ((token == ")" || token == "]" || token == "}") && open.size() > 1) {
        const size_t first = open.back().bracket;
        open.pop_back();
        if (first > 1 && isOperand(all[first - 2], all[first - 1])) expressions.push_back(from(first - 1, at));
      }
      if (token == ";" || token == "}") {
        (open.size() == 1 ? declarations : statements).push_back(from(open.back().statement, at));
        open.back().statement = at + 1;
      }
    }
  }

  static bool isOperand(const syntax::Token& before, const syntax::Token& token) {
    return token.kind != syntax::TokenKind::Symbol &&
           (before == "return" || std::string_view("=(,+-*/?").find(before.text.back()) != std::string_view::npos);
  }

  Pieces tokens, words, expressions, statements, declarations;
};

class Mutator {
 public:
  Mutator(const uint8_t* data, size_t size, unsigned seed)
      : random_(seed), text_(subject({data, data + size})), outline_(text_) {}

  std::string mutated() {
    const Outline& it = outline_;
    switch (random_() % 16) {
      case 0: return replace(pick(it.tokens), "");
      case 1: return replace(pick(it.words), pick(it.words));
      case 2:
      case 3: return replace(pick(it.expressions), pick(it.expressions));
      case 4:
      case 5: return wrap(pick(it.expressions), kAroundExpressions);
      case 6:
      case 7: return wrap(pick(it.statements), kAroundStatements);
      case 8: return replace(pick(it.statements), "");
      case 9: return insertBefore(pick(it.statements), pick(it.statements));
      case 10: return insertBefore(pick(it.words), std::string(pick(alternatives(pick(kKinds)))) + " ");
      case 11: return random_() % 4 == 0 ? wrap(text_, kAroundFiles) : replace(pick(it.declarations), "");
      default: return withOneOfItsKind();
    }
  }

  std::string crossedWith(const Outline& other) {
    switch (random_() % 3) {
      case 0: return replace(pick(outline_.expressions), pick(other.expressions));
      case 1: return insertBefore(pick(outline_.statements), pick(other.statements));
      default: return insertBefore(pick(outline_.declarations), pick(other.declarations));
    }
  }

 private:
  /// The earlier a program was kept, the likelier it is, since mutations wear programs down.
  std::string subject(std::string given) {
    if (programs.empty() || random_() % 4 == 0) return given;
    const size_t earliest = 1 + random_() % programs.size();
    return programs[random_() % earliest];
  }

  /// With nothing to pick from, the end of the text.
  std::string_view pick(std::span<const std::string_view> pieces) {
    return pieces.empty() ? std::string_view(text_).substr(text_.size()) : pieces[random_() % pieces.size()];
  }

  std::string replace(std::string_view piece, std::string_view with) const {
    return std::string(text_).replace(piece.data() - text_.data(), piece.size(), with);
  }
  std::string insertBefore(std::string_view piece, std::string_view what) const {
    return replace(piece.substr(0, 0), what);
  }

  std::string wrap(std::string_view piece, std::string_view patterns) {
    std::string wrapped;
    for (const char each : pick(alternatives(patterns))) wrapped += each == '@' ? piece : std::string_view(&each, 1);
    return replace(piece, wrapped);
  }

  /// Changes one token, or every one that is spelt like it, which keeps types in agreement.
  std::string withOneOfItsKind() {
    const Pieces kind = alternatives(pick(kKinds));
    Pieces places = outline_.tokens;
    std::erase_if(places, [&](std::string_view token) { return std::ranges::count(kind, token) == 0; });
    if (places.empty()) return mutated();
    const std::string_view old = pick(places);
    const std::string_view with = pick(kind);
    if (random_() % 4 != 0) return replace(old, with);
    std::string result = text_;
    for (auto each = places.rbegin(); each != places.rend(); ++each)
      if (*each == old) result.replace(each->data() - text_.data(), old.size(), with);
    return result;
  }

  std::mt19937 random_;
  const std::string text_;
  const Outline outline_;
};

size_t copyOut(const std::string& text, uint8_t* to, size_t room) {
  return text.copy(reinterpret_cast<char*>(to), room);
}

}  // namespace

void keepProgram(const std::string& text) {
  constexpr size_t kMost = 20'000;
  if (programs.size() == kMost) programs.resize(kMost / 2);
  programs.push_back(text);
}

}  // namespace ombre::test

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t room, unsigned seed) {
  using namespace ombre::test;
  if (seed % 8 == 0) return LLVMFuzzerMutate(data, size, room);
  return copyOut(Mutator(data, size, seed).mutated(), data, room);
}

extern "C" size_t LLVMFuzzerCustomCrossOver(const uint8_t* data, size_t size, const uint8_t* otherData,
                                            size_t otherSize, uint8_t* out, size_t room, unsigned seed) {
  using namespace ombre::test;
  const std::string other(otherData, otherData + otherSize);
  return copyOut(Mutator(data, size, seed).crossedWith(Outline(other)), out, room);
}
