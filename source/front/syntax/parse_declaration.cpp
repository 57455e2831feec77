// Declarations that start with a keyword: modules, namespaces and types.

#include <fmt/format.h>

#include <utility>

#include "front/syntax/parser.h"

namespace ombre::syntax {

void Parser::declaration(Decls& decls, std::span<const Attribute> attributes) {
  const Nested nested(*this);
  const Decl head = prefix(attributes);
  const size_t before = decls.size();
  const Decl* outer = std::exchange(named_, nullptr);
  try {
    declarationProper(head, decls);
    named_ = outer;
  } catch (const SyntaxError&) {
    const Decl* lost = std::exchange(named_, outer);
    if (lost != nullptr && decls.size() == before) decls.push_back(placeholderFor(*lost));
    throw;
  }
}

/// Keeps the name of a faulty declaration, so that its uses are not errors too.
const Decl* Parser::placeholderFor(const Decl& lost) {
  const Expr* error = &make<ErrorExpr>(lost.loc);
  Decl* kept = nullptr;
  if (lost.kind == DeclKind::Function)
    kept = &make(lost.loc, FunctionDecl{{}, {}, error});
  else if (meaningOf(lost.name) == Meaning::Type)
    kept = &make(lost.loc, AliasDecl{{}, error});
  else
    kept = &make(lost.loc, VariableDecl{{}, error});
  kept->name = lost.name;
  kept->modifiers = lost.modifiers;
  return kept;
}

void Parser::declarationProper(const Decl& head, Decls& decls) {
  if (accept(";")) return;
  if (accept("__require_capability")) {
    expressionsUntil(";");
  } else if (Decl* decl = keywordDeclaration(head)) {
    decl->end = previous().end();
    decls.push_back(decl);
  } else {
    typedDeclaration(head, decls);
  }
}

Decl* Parser::keywordDeclaration(const Decl& head) {
  static constexpr std::pair<std::string_view, Decl& (Parser::*)(const Decl&)> kDeclarations[] = {
      {"let", &Parser::modernVariable},
      {"var", &Parser::modernVariable},
      {"func", &Parser::modernFunction},
      {"__func_extension", &Parser::functionExtension},
      {"__init", &Parser::constructor},
      {"property", &Parser::property},
      {"__subscript", &Parser::subscript},
      {"module", &Parser::moduleDeclaration},
      {"implementing", &Parser::moduleDeclaration},
      {"import", &Parser::importDeclaration},
      {"__import", &Parser::importDeclaration},
      {"__include", &Parser::importDeclaration},
      {"namespace", &Parser::namespaceDeclaration},
      {"using", &Parser::usingDeclaration},
      {"interface", &Parser::interfaceDeclaration},
      {"extension", &Parser::extensionDeclaration},
      {"__extension", &Parser::extensionDeclaration},
      {"typealias", &Parser::aliasDeclaration},
      {"associatedtype", &Parser::associatedType},
      {"type_param", &Parser::globalGenericParameter},
      {"__generic_value_param", &Parser::globalGenericParameter},
      {"cbuffer", &Parser::bufferDeclaration}};
  for (const auto& [word, parse] : kDeclarations)
    if (accept(word)) return &(this->*parse)(head);
  if (at("template")) fail(here(), "Slang has no templates; write a generic, such as 'T f<T>(T x)'");
  if (atAny({"tbuffer", "syntax", "attribute_syntax", "__associatedfunc", "__constraint"}))
    fail(here(), fmt::format("'{}' declarations are not supported", peek().text));
  return nullptr;
}

List<Decl> Parser::members() {
  const SourceLoc opener = expect("{").loc;
  Decls decls;
  while (blockGoesOn(opener)) recovering([&] { declaration(decls); });
  return arena_.keepAll(decls);
}

std::string_view Parser::modulePath() {
  if (peek().text.starts_with('"') && peek().kind == TokenKind::String) {
    const std::string_view literal = take().text;
    return literal.substr(1, literal.size() - 2);
  }
  std::string path(expectWord("the name of a module").text);
  while (accept(".")) path.append("/").append(expectWord("the name of a module").text);
  return arena_.keepText(path);
}

Decl& Parser::moduleDeclaration(const Decl& head) {
  auto& decl = declare<ModuleDecl>(head);
  decl.implementing = previous() == "implementing";
  decl.loc = here();
  if (!at(";")) decl.name = modulePath();
  expectSemicolon();
  return decl;
}

Decl& Parser::importDeclaration(const Decl& head) {
  auto& decl = declare<ImportDecl>(head);
  decl.includes = previous() == "__include";
  decl.quoted = peek().kind == TokenKind::String;
  decl.loc = here();
  decl.name = modulePath();
  expectSemicolon();
  return decl;
}

Decl& Parser::namespaceDeclaration(const Decl& head) {
  const Nested nested(*this);
  auto& decl = declare<NamespaceDecl>(head);
  declareName(decl, Meaning::Unknown);
  decl.members = accept(".") || accept("::") ? arena_.keepAll(Decls{&namespaceDeclaration(head)}) : members();
  return decl;
}

Decl& Parser::usingDeclaration(const Decl& head) {
  auto& decl = declare<UsingDecl>(head);
  accept("namespace");
  decl.target = type();
  if (at("=")) fail(decl.loc, "'using' only opens a namespace; write 'typealias A = B;' to name a type");
  expectSemicolon();
  return decl;
}

/// A type without a name gets one that no source can spell.
void Parser::typeName(Decl& decl) {
  if (atAny({"{", ":"}))
    decl.name = arena_.keepText(fmt::format("(unnamed {})", here().index + position()));
  else
    declareName(decl, Meaning::Type);
}

Decl& Parser::structDeclaration(const Decl& head) {
  auto& decl = declare<StructDecl>(head);
  if (at("[")) decl.attributes = prefix(head.attributes).attributes;
  typeName(decl);
  const Scope scope(*this);
  genericParameters(decl);
  decl.bases = bases();
  whereClauses(decl);
  if (accept("=")) decl.alias = type();
  decl.hasBody = decl.alias == nullptr && !at(";");
  if (decl.hasBody) decl.members = members();
  return decl;
}

Decl& Parser::interfaceDeclaration(const Decl& head) {
  auto& decl = declare<InterfaceDecl>(head);
  typeName(decl);
  const Scope scope(*this);
  genericParameters(decl);
  decl.bases = bases();
  whereClauses(decl);
  decl.members = members();
  return decl;
}

Decl& Parser::extensionDeclaration(const Decl& head) {
  auto& decl = declare<ExtensionDecl>(head);
  const Scope scope(*this);
  genericParameters(decl);
  decl.target = type();
  decl.bases = bases();
  whereClauses(decl);
  decl.members = members();
  return decl;
}

Decl& Parser::enumDeclaration(const Decl& head) {
  auto& decl = declare<EnumDecl>(head);
  decl.isClass = accept("class");
  if (!peek().isWord()) addAttribute(decl, {decl.loc, "UnscopedEnum"});
  typeName(decl);
  const Scope scope(*this);
  genericParameters(decl);
  decl.bases = bases();
  whereClauses(decl);
  expect("{");
  decl.members = listUntil("}", &Parser::enumerator);
  return decl;
}

const Decl* Parser::enumerator() {
  auto& decl = declare<VariableDecl>(prefix());
  declareName(decl, Meaning::Unknown);
  if (accept("=")) decl.value = conditional();
  return &decl;
}

Decl& Parser::aliasDeclaration(const Decl& head) {
  auto& decl = declare<AliasDecl>(head);
  declareName(decl, Meaning::Type);
  const Scope scope(*this);
  genericParameters(decl);
  whereClauses(decl);
  expect("=");
  decl.type = type();
  expectSemicolon();
  return decl;
}

Decl& Parser::associatedType(const Decl& head) {
  auto& decl = declare<AssociatedTypeDecl>(head);
  declareName(decl, Meaning::Type);
  const Scope scope(*this);
  genericParameters(decl);
  decl.bases = bases();
  whereClauses(decl);
  expectSemicolon();
  return decl;
}

Decl& Parser::globalGenericParameter(const Decl& head) {
  auto& decl = declare<GenericParameterDecl>(head);
  decl.isValue = previous() != "type_param";
  declareName(decl, decl.isValue ? Meaning::Value : Meaning::Type);
  if (accept(":")) decl.type = type();
  if (accept("=")) decl.defaultValue = typeOrValue();
  expectSemicolon();
  return decl;
}

Decl& Parser::bufferDeclaration(const Decl& head) {
  auto& decl = declare<BufferDecl>(head);
  declareName(decl, Meaning::Unknown);
  semantics(decl);
  decl.members = members();
  if (peek().isWord() && at(";", 1)) decl.instance = take().text;
  return decl;
}

}  // namespace ombre::syntax
