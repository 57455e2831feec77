#include <fmt/format.h>

#include "front/syntax/parser.h"
#include "front/syntax/vocabulary.h"

namespace ombre::syntax {
namespace {

using Spelling = std::pair<std::string_view, Modifier>;

#define OMBRE_SYNTAX_ENTRY(name, spelling) {spelling, Modifier::name},
constexpr Spelling kModifiers[] = {OMBRE_SYNTAX_MODIFIERS(OMBRE_SYNTAX_ENTRY){"coherent", Modifier::Coherent}};
constexpr Spelling kStageModifiers[] = {OMBRE_SYNTAX_STAGE_MODIFIERS(OMBRE_SYNTAX_ENTRY)};
#undef OMBRE_SYNTAX_ENTRY

constexpr std::string_view kKeywordAttributes[] = {"__intrinsic_op",   "__target_intrinsic", "__specialized_for_target",
                                                   "__glsl_extension", "__glsl_version",     "__spirv_version",
                                                   "__wgsl_extension", "__cuda_sm_version",  "__implicit_conversion",
                                                   "__intrinsic_type", "__magic_type"};

std::optional<Modifier> modifierSpelled(std::string_view word, std::span<const Spelling> among = kModifiers) {
  for (const auto& [spelling, modifier] : among)
    if (spelling == word) return modifier;
  return std::nullopt;
}

bool isAmong(std::string_view word, std::span<const std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

/// Such as `rgba8` or `r32f`.
bool isImageFormat(std::string_view word) {
  const size_t bits = word.find_first_not_of("rgba");
  return word.starts_with('r') && bits != std::string_view::npos && word[bits] >= '1' && word[bits] <= '9';
}

}  // namespace

/// Modifiers are not reserved: `out` and `sample` make good names.
bool Parser::atModifier(size_t ahead) const {
  const Token& word = peek(ahead);
  if (!word.isWord() || !(peek(ahead + 1).isWord() || at("::", ahead + 1))) return false;
  if (modifierSpelled(word.text)) return true;
  return !atAny({";", ",", ")", "=", ":"}, ahead + 2) && findWord(Word::Form::Modifier, word.text) != nullptr;
}

void Parser::keywordModifier(Modifiers& modifiers) {
  const std::string_view word = take().text;
  if ((word == "in" && accept("out")) || (word == "out" && accept("in")))
    modifiers.add(Modifier::InOut);
  else if (const std::optional<Modifier> modifier = modifierSpelled(word))
    modifiers.add(*modifier);
  else if (const std::optional<Modifier> ofStage = modifierSpelled(word, kStageModifiers))
    modifiers.add(*ofStage);
}

Attribute Parser::attributeNamed(SourceLoc loc, std::string_view name) {
  return {loc, name, accept("(") ? expressionsUntil(")") : List<Expr>()};
}

void Parser::attributeList(std::vector<Attribute>& attributes) {
  expect("[");
  const bool doubled = accept("[");
  do {
    const SourceLoc loc = here();
    accept("::");
    std::string name(expectWord("the name of an attribute").text);
    if (name.starts_with("vk_") || name.starts_with("gl_")) name.replace(2, 1, "::");
    if (name == "Shader") name = "shader";
    while (accept("::")) name.append("::").append(expectWord("the name of an attribute").text);
    attributes.push_back(attributeNamed(loc, arena_.keepText(name)));
  } while (accept(",") || peek().isWord());
  expect("]");
  if (doubled) expect("]");
}

void Parser::layoutItems(std::vector<Attribute>& attributes) {
  expect("layout");
  expect("(");
  do {
    const Token& item = expectWord("a layout qualifier");
    std::vector<const Expr*> value;
    if (accept("=")) value.push_back(conditional());
    const bool isFormat = isImageFormat(item.text);
    if (isFormat) value = {&make(item.loc, StringExpr{{}, item.text})};
    attributes.push_back(
        {item.loc, isFormat ? "format" : arena_.keepText(fmt::format("layout::{}", item.text)), arena_.keepAll(value)});
  } while (accept(","));
  expect(")");
}

/// What stands before a declaration proper.
Decl Parser::prefix(std::span<const Attribute> earlier) {
  Decl head;
  std::vector<Attribute> attributes(earlier.begin(), earlier.end());
  while (true) {
    if (at("[")) {
      attributeList(attributes);
    } else if (atModifier() || (at("[", 1) && modifierSpelled(peek().text)) ||
               (at("[", 1) && at("[", 2) && modifierSpelled(peek().text, kStageModifiers))) {
      if (!modifierSpelled(peek().text) && !modifierSpelled(peek().text, kStageModifiers))
        attributes.push_back({here(), peek().text});
      keywordModifier(head.modifiers);
    } else if (at("layout") && at("(", 1)) {
      layoutItems(attributes);
    } else if (accept("__generic")) {
      genericParameters(head);
    } else if (isAmong(peek().text, kKeywordAttributes)) {
      const Token& word = take();
      attributes.push_back(attributeNamed(word.loc, word.text));
    } else {
      head.attributes = arena_.keepAll(attributes);
      return head;
    }
  }
}

void Parser::addAttribute(Decl& decl, const Attribute& attribute) {
  if (decl.attribute(attribute.name) != nullptr) return;
  std::vector<Attribute> all(decl.attributes.begin(), decl.attributes.end());
  all.push_back(attribute);
  decl.attributes = arena_.keepAll(all);
}

/// Gives the semantic among `: NAME : register(...)`, and adds the rest to the attributes of `decl`.
std::string_view Parser::semantics(Decl& decl) {
  std::string_view semantic;
  while (accept(":")) {
    const Token& word = expectWord("a semantic");
    const Attribute attribute = attributeNamed(word.loc, word.text);
    if (word == "register" || word == "packoffset")
      addAttribute(decl, attribute);
    else if (attribute.arguments.empty())  // A payload's `read(caller)` and `write(miss)` are hints.
      semantic = word.text;
  }
  return semantic;
}

}  // namespace ombre::syntax
