#include <fmt/format.h>

#include "front/syntax/parser.h"

namespace ombre::syntax {

const Stmt* Parser::statement() {
  const Nested nested(*this);
  std::vector<Attribute> attributes;
  std::string_view label;
  while (true) {
    if (at("[")) {
      attributeList(attributes);
    } else if (peek().isWord() && at(":", 1) && !at("default")) {
      label = take().text;
      take();
    } else {
      break;
    }
  }
  const std::span<const Attribute> kept = arena_.keepAll(attributes);
  Stmt& node = bareStatement(kept);
  if (node.kind != StmtKind::Decl) node.attributes = kept;
  node.label = label;
  return &node;
}

Stmt& Parser::bareStatement(std::span<const Attribute> attributes) {
  const SourceLoc loc = here();
  if (at("{")) return block();
  if (accept(";")) return make(loc, BlockStmt{{}, {}, loc});
  if (accept("$")) return rangeStatement(loc);
  if (at("else")) fail(loc, "this 'else' has no 'if'; check the braces and semicolons before it");
  if (atAny({"case", "default"})) fail(loc, fmt::format("'{}' must stand directly within a switch", peek().text));
  Stmt* keyworded = keywordStatement();
  return keyworded != nullptr ? *keyworded : simpleStatement(attributes);
}

Stmt* Parser::keywordStatement() {
  static constexpr std::pair<std::string_view, Stmt& (Parser::*)(SourceLoc)> kStatements[] = {
      {"if", &Parser::ifStatement},
      {"for", &Parser::forStatement},
      {"return", &Parser::returnStatement},
      {"while", &Parser::whileStatement},
      {"do", &Parser::doStatement},
      {"switch", &Parser::switchStatement},
      {"break", &Parser::breakStatement},
      {"__target_switch", &Parser::targetSwitch},
      {"__stage_switch", &Parser::targetSwitch},
      {"__intrinsic_asm", &Parser::intrinsicAsm}};
  const SourceLoc loc = here();
  for (const auto& [word, parse] : kStatements)
    if (accept(word)) return &(this->*parse)(loc);
  if (accept("defer")) return &make(loc, DeferStmt{{}, statement()});

  Stmt* node = nullptr;
  if (accept("continue"))
    node = &make<ContinueStmt>(loc);
  else if (accept("discard"))
    node = &make<DiscardStmt>(loc);
  else if (accept("throw"))
    node = &make(loc, ThrowStmt{{}, expression()});
  if (node != nullptr) expectSemicolon();
  return node;
}

/// A declaration or an expression, with its semicolon.
Stmt& Parser::simpleStatement(std::span<const Attribute> attributes) {
  const SourceLoc loc = here();
  if (atLocalDeclaration()) {
    Decls decls;
    recovering([&] { declaration(decls, attributes); });
    return make(loc, DeclStmt{{}, arena_.keepAll(decls)});
  }
  auto& node = make(loc, ExprStmt{{}, expression()});
  expectSemicolon();
  return node;
}

void Parser::addStatement(std::vector<const Stmt*>& statements) {
  const SourceLoc loc = here();
  if (!recovering([&] { statements.push_back(statement()); }))
    statements.push_back(&make(loc, ExprStmt{{}, &make<ErrorExpr>(loc)}));
}

BlockStmt& Parser::block() {
  const Scope scope(*this);

  const SourceLoc loc = expect("{").loc;
  std::vector<const Stmt*> statements;
  while (blockGoesOn(loc)) addStatement(statements);
  return make(loc, BlockStmt{{}, arena_.keepAll(statements), previous().loc});
}

const Expr* Parser::condition() {
  expect("(");
  const Expr* test = expression();
  expect(")");
  return test;
}

Stmt& Parser::ifStatement(SourceLoc loc) {
  std::vector<Branch> branches;
  const Stmt* otherwise = nullptr;
  while (true) {
    Branch branch{previous().loc};
    expect("(");
    if (peek(1).isWord() && accept("let")) {
      branch.binding = take().text;
      expect("=");
    }
    branch.condition = expression();
    expect(")");
    branch.body = statement();
    branches.push_back(branch);
    if (!accept("else")) break;
    if (accept("if")) continue;
    otherwise = statement();
    break;
  }
  return make(loc, IfStmt{{}, arena_.keepAll(branches), otherwise});
}

Stmt& Parser::forStatement(SourceLoc loc) {
  auto& loop = make<LoopStmt>(loc);
  expect("(");
  if (!accept(";")) loop.init = &simpleStatement();
  if (!at(";")) loop.condition = expression();
  expect(";");
  if (!at(")")) loop.step = expression();
  expect(")");
  loop.body = statement();
  return loop;
}

Stmt& Parser::whileStatement(SourceLoc loc) {
  auto& loop = make<LoopStmt>(loc);
  loop.condition = condition();
  loop.body = statement();
  return loop;
}

Stmt& Parser::doStatement(SourceLoc loc) {
  const Stmt* body = statement();
  if (at("catch")) return catchClauses(body);
  expect("while");
  auto& loop = make(loc, LoopStmt{{}, nullptr, condition(), nullptr, body, true});
  expectSemicolon();
  return loop;
}

Stmt& Parser::catchClauses(const Stmt* body) {
  const Nested nested(*this);
  auto& node = make(expect("catch").loc, CatchStmt{{}, body});
  if (accept("(")) {
    node.error = parameter();
    expect(")");
  }
  node.handler = statement();
  return at("catch") ? catchClauses(&node) : node;
}

Stmt& Parser::rangeStatement(SourceLoc loc) {
  auto& counter = make<VariableDecl>(loc);
  counter.isLet = true;
  auto& range = make(loc, RangeStmt{{}, &counter});
  expect("for");
  expect("(");
  declareName(counter, Meaning::Value);
  expect("in");
  expect("Range");
  expect("(");
  range.end = assignment();
  if (accept(",")) {
    range.begin = range.end;
    range.end = assignment();
  }
  expect(")");
  expect(")");
  range.body = statement();
  return range;
}

Stmt& Parser::switchStatement(SourceLoc loc) { return make(loc, SwitchStmt{{}, condition(), cases()}); }

Stmt& Parser::targetSwitch(SourceLoc loc) {
  return make(loc, TargetSwitchStmt{{}, previous() == "__stage_switch", cases()});
}

std::span<const Case> Parser::cases() {
  const SourceLoc opener = expect("{").loc;
  const auto atLabel = [&] { return at("case") || at("default"); };
  std::vector<Case> all;
  while (blockGoesOn(opener)) {
    Case next{here()};
    std::vector<const Expr*> values;
    while (atLabel()) {
      recovering([&] {
        if (take() == "case")
          values.push_back(conditional());
        else
          next.isDefault = true;
        expect(":");
      });
    }
    std::vector<const Stmt*> statements;
    while (!atLabel() && !at("}") && !atEnd()) addStatement(statements);
    next.values = arena_.keepAll(values);
    next.statements = arena_.keepAll(statements);
    all.push_back(next);
  }
  return arena_.keepAll(all);
}

Stmt& Parser::breakStatement(SourceLoc loc) {
  auto& node = make<BreakStmt>(loc);
  if (peek().isWord() && at(";", 1)) node.target = take().text;
  expectSemicolon();
  return node;
}

Stmt& Parser::returnStatement(SourceLoc loc) {
  auto& node = make(loc, ReturnStmt{{}, atAny({";", "}"}) ? nullptr : expression()});
  expectSemicolon();
  return node;
}

Stmt& Parser::intrinsicAsm(SourceLoc loc) {
  const Expr* callee = makeName(loc, previous().text);
  return make(loc, ReturnStmt{{}, &make(loc, CallExpr{{}, callee, expressionsUntil(";")})});
}

}  // namespace ombre::syntax
