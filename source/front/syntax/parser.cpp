#include "front/syntax/parser.h"

#include <fmt/format.h>

#include <utility>

#include "base/limits.h"

namespace ombre::syntax {

Parser::Nested::Nested(Parser& parser, uint32_t levels)
    : parser_(parser), outerDepth_(parser.depth_), outerDeepest_(parser.deepest_) {
  parser.depth_ += levels;
  parser.deepest_ = parser.depth_;
  check();
}

Parser::Nested::~Nested() {
  parser_.depth_ = outerDepth_;
  parser_.deepest_ = std::max(parser_.deepest_, outerDeepest_);
}

void Parser::Nested::wrap() {
  ++parser_.deepest_;
  check();
}

void Parser::Nested::check() const {
  if (parser_.deepest_ > limits::kNesting)
    throw Refusal(parser_.here(), fmt::format("brackets, blocks and operators nest past the limit of {} levels; move "
                                              "parts of this into variables or functions",
                                              limits::kNesting));
}

Parser::Scope::~Scope() {
  for (auto& hidden = parser_.hidden_; hidden.size() > outerHidden_; hidden.pop_back())
    *hidden.back().first = hidden.back().second;
}

Parser::Parser(std::vector<Token> tokens, Diagnostics& diagnostics, Arena& arena)
    : Cursor(std::move(tokens), diagnostics), arena_(arena) {}

List<Decl> Parser::wholeFile() {
  noteTypeNames();
  Decls decls;
  while (!atEnd()) {
    if (at("}"))
      report(take().loc, "this '}' closes nothing; remove it, or add the '{' that it should close");
    else
      recovering([&] { declaration(decls); });
  }
  return arena_.keepAll(decls);
}

const Expr* Parser::wholeExpression() {
  try {
    const Expr* whole = expression();
    if (!atEnd()) failExpected("an operator");
    return whole;
  } catch (const SyntaxError&) {
    return &make<ErrorExpr>(here());
  }
}

/// Moves to the end of the statement or declaration that began at `start`, and has an error at the current token.
void Parser::skipFaulty(size_t start) {
  const size_t fault = position();
  inAngles_ = false;
  bool inIf = false;
  for (moveTo(start); !atEnd() && !(at("}") && position() >= fault);) {
    const size_t past = at("<") ? 0 : pastBrackets(0);
    inIf = inIf || at("if");
    const bool braces = at("{") && past > 0;
    const bool ends = braces || at(";");
    if (braces && position() > start && position() >= fault && previous() == ")") {
      const Nested nested(*this);
      block();  // A body has errors of its own, whatever is wrong with its heading.
    } else {
      moveTo(position() + std::max<size_t>(past, 1));
    }
    if (ends && position() > fault && !atAny({";", ","}) && !(inIf && at("else"))) return;
  }
}

/// Whether more follows within the braces that were opened at `opener`. If not, moves past their end.
bool Parser::blockGoesOn(SourceLoc opener) {
  if (!atEnd()) return !accept("}");
  report(opener, "this '{' is never closed; add '}'");
  return false;
}

}  // namespace ombre::syntax
