// Slang's grammar is ambiguous without knowing what names mean. These choose from the shape of the tokens ahead.

#include "front/syntax/parser.h"

namespace ombre::syntax {
namespace {

bool isBuiltInTypeName(std::string_view name) {
  static constexpr std::string_view kScalars[] = {"bool",  "int",    "uint",   "half",
                                                  "float", "double", "intptr", "uintptr"};
  return std::ranges::any_of(kScalars, [&](std::string_view scalar) {
    if (!name.starts_with(scalar)) return false;
    const std::string_view rest = name.substr(scalar.size());
    return rest.empty() || rest == "_t" ||
           (rest[0] >= '1' && rest[0] <= '8' && rest.find_first_not_of("123468_tx") == std::string_view::npos);
  });
}

bool isSwizzle(std::string_view name) {
  const auto within = [&](std::string_view letters) {
    return name.find_first_not_of(letters) == std::string_view::npos;
  };
  return name.size() <= 4 && (within("xyzw") || within("rgba"));
}

}  // namespace

/// Types may be used before they are declared.
void Parser::noteTypeNames() {
  for (size_t ahead = 0; peek(ahead).kind != TokenKind::End; ++ahead)
    if (peek(ahead).isWord() && peek(ahead + 1).isWord() && atAny({"struct", "enum", "class", "typealias"}, ahead))
      meanings_[peek(ahead + 1).text] = Meaning::Type;
}

Parser::Meaning Parser::meaningOf(std::string_view name) const {
  if (const auto known = meanings_.find(name); known != meanings_.end()) return known->second;
  return name == "This" || isBuiltInTypeName(name) ? Meaning::Type : Meaning::Unknown;
}

/// The lookahead just past what could be a type at `ahead`, or 0.
size_t Parser::pastType(size_t ahead) const {
  while (atModifier(ahead) || (atAny({"unsigned", "signed"}, ahead) && peek(ahead + 1).isWord())) ++ahead;
  if (at("::", ahead)) ++ahead;
  if (!peek(ahead).isWord()) return 0;
  for (++ahead; ahead != 0;) {
    if (atAny({".", "::"}, ahead) && peek(ahead + 1).isWord())
      ahead += 2;
    else if (atAny({"<", "["}, ahead))
      ahead = pastBrackets(ahead);
    else if (at("*", ahead))
      ++ahead;
    else
      break;
  }
  return ahead;
}

size_t Parser::pastStars(size_t ahead) const {
  while (at("*", ahead)) ++ahead;
  return ahead;
}

/// Whether the token can start an operand but cannot follow one.
bool Parser::startsOperand(size_t ahead) const {
  switch (peek(ahead).kind) {
    case TokenKind::Word: return !atAny({"is", "as"}, ahead);
    case TokenKind::Number:
    case TokenKind::String:
    case TokenKind::Character: return true;
    default: return atAny({"!", "~"}, ahead);
  }
}

/// At a `<` within an expression.
bool Parser::atGenericArguments() const {
  const size_t after = at("<") && previous().isWord() ? pastBrackets(0) : 0;
  if (after == 0) return false;
  if (inAngles_ || (meaningOf(peek(1).text) == Meaning::Type && atAny({",", ">"}, 2))) return true;
  if (startsOperand(after) || at(">", after)) return false;
  const Meaning meaning = meaningOf(previous().text);
  if (at("(", after)) {
    const bool swizzles = meaning != Meaning::GenericFunction && previous(2) == "." && isSwizzle(previous().text);
    if (meaning != Meaning::Value && !swizzles) return true;
    // Nobody writes `a < b > (c)`, but two comparisons may have an operator or a comma between them.
    return after <= 3;
  }
  return meaning == Meaning::Type || !atAny({"+", "-", "++", "--", "&", "*"}, after) || at(")", pastStars(after));
}

/// At `no_diff`, `try`, `expand` or `each`, of which only the first cannot also be a name.
bool Parser::atPrefixKeyword() const {
  if (at("no_diff") || (peek(1).isWord() && startsOperand(1))) return true;
  if (!at("(", 1)) return false;
  if (!at("expand")) return !at("each") || hasPacks_;
  for (size_t ahead = 2; ahead < pastBrackets(1); ++ahead)
    if (at("each", ahead)) return true;
  return false;
}

/// At a `*` within an expression.
bool Parser::atPointerSuffix() const { return at("*") && atAny({")", ",", ">", "["}, pastStars(0)); }

/// At a `(`.
bool Parser::atCast() const {
  const size_t closer = pastType(1);
  if (closer == 0 || !at(")", closer)) return false;
  const size_t after = closer + 1;
  if (startsOperand(after) || at("{", after)) return true;
  if (!atAny({"(", "+", "-", "++", "--", "&", "*"}, after)) return false;
  if (atAny({"*", ">"}, closer - 1)) return true;
  // A field may have the name of a type.
  if (at(".", 2) && (at("this", 1) || meaningOf(peek(1).text) == Meaning::Value)) return false;
  const Meaning meaning = meaningOf(peek(at("]", closer - 1) ? 1 : closer - 1).text);
  return meaning == Meaning::Type || (at("(", after) && (meaning == Meaning::Unknown || closer > 2));
}

/// At the start of a statement.
bool Parser::atLocalDeclaration() const {
  size_t ahead = 0;
  while (atModifier(ahead)) ++ahead;
  if (!peek(ahead).isWord() && !at("::", ahead)) return false;
  if (atAny({"struct", "class", "enum", "typedef", "functype"}, ahead)) return true;
  if (atAny({"try", "expand", "each", "new"}, ahead)) return false;
  const size_t name = pastType(ahead);
  if (name == 0 || !peek(name).isWord()) return false;
  // Two words with a line between them are more often a forgotten semicolon.
  const bool doubtful = at("*", name - 1) || atAny({"is", "as"}, name) ||
                        (peek(name).startsLine && meaningOf(peek(ahead).text) == Meaning::Value);
  return !doubtful || (atAny({"=", ";", ",", "["}, name + 1) && meaningOf(peek(ahead).text) != Meaning::Value);
}

}  // namespace ombre::syntax
