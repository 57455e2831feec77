// Declarations of things that have a type: variables, parameters, functions and properties.

#include <fmt/format.h>

#include "front/syntax/parser.h"

namespace ombre::syntax {

void Parser::declareName(Decl& decl, Meaning meaning) {
  decl.loc = here();
  if (atAny({"if", "else", "for", "while", "do", "return", "struct", "true", "false"})) failExpected("a name");
  decl.name = wordOrOperator("a name");
  if (named_ == nullptr && decl.kind != DeclKind::GenericParameter) named_ = &decl;
  if (meaning == Meaning::Unknown) return;
  const Meaning outer = meaningOf(decl.name);
  Meaning& current = meanings_[decl.name] = meaning;
  if (outer != Meaning::Unknown || decl.kind == DeclKind::GenericParameter) hidden_.emplace_back(&current, outer);
}

/// A declaration in the style of C, which starts with a type or with the definition of one.
void Parser::typedDeclaration(Decl head, Decls& decls) {
  const bool isTypedef = accept("typedef");
  const Expr* base = nullptr;
  if (atAny({"struct", "class", "enum"})) {
    Decl& defined = take() == "enum" ? enumDeclaration(head) : structDeclaration(head);
    defined.end = at(";") ? peek().end() : previous().end();
    decls.push_back(&defined);
    // The semicolon after a definition may be left out, so the next word may start another declaration.
    const bool declares = peek().isWord() && (atAny({";", ",", "=", ":"}, 1) || (at("[", 1) && !peek().startsLine));
    if (!declares) {
      accept(";");
      return;
    }
    base = makeName(defined.loc, defined.name);
    defined.modifiers = {};
    if (head.modifiers.has(Modifier::Public)) defined.modifiers.add(Modifier::Public);
  } else {
    if (!peek().isWord() && !atAny({"::", "("})) failExpected("a declaration");
    base = type();
  }

  if (isTypedef) {
    do {
      auto& alias = declare<AliasDecl>(head);
      alias.type = declarator(alias, base, Meaning::Type);
      alias.end = peek().end();
      decls.push_back(&alias);
    } while (accept(","));
    if (at(";") || !(peek().startsLine || at("typedef") || at("}"))) expectSemicolon();  // slangc lets it be left out.
  } else if (at("operator") || (peek().isWord() && atAny({"(", "<"}, 1))) {
    auto& decl = declare<FunctionDecl>(head);
    decl.result = base;
    declareName(decl, Meaning::Unknown);
    decls.push_back(&function(decl));
  } else {
    variables(head, base, decls);
  }
}

void Parser::variables(const Decl& head, const Expr* type, Decls& decls) {
  do {
    auto& variable = declare<VariableDecl>(head);
    variable.type = declarator(variable, type, Meaning::Value);
    decls.push_back(&variable);
    variableTail(variable);
    variable.end = peek().end();
  } while (accept(","));
  expectSemicolon();
}

/// `*name[2]`: names `decl`, and gives its whole type.
const Expr* Parser::declarator(Decl& decl, const Expr* type, Meaning meaning) {
  // An imported type is known only by such uses.
  if (const auto* named = type->as<NameExpr>(); named != nullptr && meaningOf(named->name) == Meaning::Unknown)
    meanings_[named->name] = Meaning::Type;
  for (Nested chain(*this, 0); at("*"); chain.wrap()) type = pointerTo(type);
  declareName(decl, meaning);
  return arraySuffixes(type);
}

void Parser::variableTail(VariableDecl& variable) {
  if (at(":") && !peek(1).isWord()) {
    take();
    variable.bitWidth = conditional();
  }
  variable.semantic = semantics(variable);
  if (!accept("=")) return;
  variable.value = &make<ErrorExpr>(here());  // What stays if the next line throws.
  variable.value = assignment();
}

Decl& Parser::modernVariable(const Decl& head) {
  auto& variable = declare<VariableDecl>(head);
  variable.isLet = previous() == "let";
  declareName(variable, Meaning::Value);
  if (accept(":")) variable.type = typeOf(variable);
  variableTail(variable);
  expectSemicolon();
  return variable;
}

const VariableDecl* Parser::parameter() {
  auto& variable = declare<VariableDecl>(prefix());
  if (peek().isWord() && at(":", 1)) {
    declareName(variable, Meaning::Value);
    take();
    variable.type = typeOf(variable);
  } else {
    variable.loc = here();
    variable.type = type();
    if (!atAny({",", ")"})) variable.type = declarator(variable, variable.type, Meaning::Value);
  }
  variableTail(variable);
  return &variable;
}

List<VariableDecl> Parser::parameters() {
  expect("(");
  if (at(")", 1)) accept("void");
  return listUntil(")", &Parser::parameter);
}

/// All that follows the name of a function.
Decl& Parser::function(FunctionDecl& function) {
  if (at("<") && meaningOf(function.name) != Meaning::Type) meanings_[function.name] = Meaning::GenericFunction;
  const Scope scope(*this);

  genericParameters(function);
  function.parameters = parameters();
  if (accept("throws")) function.throws = type();
  if (function.result == nullptr && accept("->")) function.result = typeOf(function);
  function.semantic = semantics(function);
  if (at("const")) fail(here(), "a method leaves 'this' unchanged unless it is [mutating]; remove 'const'");
  whereClauses(function);
  if (at("{"))
    function.body = &block();
  else if (!accept(";"))
    failExpected("'{' or ';'");
  function.end = previous().end();
  return function;
}

Decl& Parser::modernFunction(const Decl& head) {
  auto& decl = declare<FunctionDecl>(head);
  declareName(decl, Meaning::Unknown);
  return function(decl);
}

/// `__func_extension fwd_diff(f)(parameters) { ... }` is a function without a name that is marked as the rule of `f`.
Decl& Parser::functionExtension(const Decl& head) {
  auto& decl = declare<FunctionDecl>(head);
  const Scope scope(*this);
  genericParameters(decl);
  if (!atAny({"fwd_diff", "bwd_diff", "__fwd_diff", "__bwd_diff"}))
    fail(here(), "'__func_extension' is supported for 'fwd_diff' and 'bwd_diff' alone");
  decl.name = arena_.keepText(fmt::format("({} {})", peek().text, here().index + position()));
  const Token& mode = take();
  addAttribute(
      decl, attributeNamed(mode.loc, mode.text.ends_with("fwd_diff") ? "ForwardDerivativeOf" : "BackwardDerivativeOf"));
  return function(decl);
}

Decl& Parser::constructor(const Decl& head) {
  auto& decl = declare<FunctionDecl>(head);
  decl.name = previous().text;
  return function(decl);
}

Decl& Parser::property(const Decl& head) {
  auto& decl = declare<PropertyDecl>(head);
  if (at(":", 1)) {
    declareName(decl, Meaning::Value);
    take();
    decl.type = typeOf(decl);
  } else {
    decl.type = declarator(decl, typeOf(decl), Meaning::Value);
  }
  decl.accessors = accessors();
  return decl;
}

Decl& Parser::subscript(const Decl& head) {
  auto& decl = declare<PropertyDecl>(head);
  decl.name = previous().text;
  const Scope scope(*this);
  genericParameters(decl);
  decl.parameters = parameters();
  expect("->");
  decl.type = typeOf(decl);
  whereClauses(decl);
  decl.accessors = accessors();
  return decl;
}

List<FunctionDecl> Parser::accessors() {
  std::vector<const FunctionDecl*> all;
  if (accept(";")) {
    auto& getter = make<FunctionDecl>(previous().loc);
    getter.name = "get";
    all.push_back(&getter);
    return arena_.keepAll(all);
  }
  for (const SourceLoc opener = expect("{").loc; blockGoesOn(opener);) {
    recovering([&] {
      auto& accessor = declare<FunctionDecl>(prefix());
      if (!atAny({"get", "set", "ref"})) failExpected("an accessor, which is 'get', 'set' or 'ref'");
      declareName(accessor, Meaning::Unknown);
      if (at("(")) accessor.parameters = parameters();
      if (at("{"))
        accessor.body = &block();
      else
        expectSemicolon();
      accept(";");
      all.push_back(&accessor);
    });
  }
  return arena_.keepAll(all);
}

}  // namespace ombre::syntax
