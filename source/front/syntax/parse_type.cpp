#include <utility>

#include "front/syntax/parser.h"

namespace ombre::syntax {

const Expr* Parser::type() {
  Nested chain(*this, 0);
  const Expr* left = singleType();
  while (at("&") && peek(1).isWord()) {
    const SourceLoc loc = take().loc;
    left = makeBinary(loc, Operator::BitAnd, left, singleType());
    chain.wrap();
  }
  return left;
}

const Expr* Parser::singleType() {
  Nested chain(*this);
  const SourceLoc loc = here();
  if (atModifier()) {
    Modifiers modifiers;
    while (atModifier()) keywordModifier(modifiers);
    return &make(loc, ModifiedTypeExpr{{}, modifiers, singleType()});
  }
  if (atAny({"expand", "each"}) && (peek(1).isWord() || at("(", 1)))
    return &make(loc, KeywordExpr{{}, take() == "each" ? Keyword::Each : Keyword::Expand, singleType()});
  if (at("functype")) return functionType();
  if (at("countof") && at("(", 1)) return keywordExpression(Keyword::CountOf);
  for (const Expr* base = namedType();; chain.wrap()) {
    if (accept(".") || accept("::"))
      base = member(base);
    else if (at("<"))
      base = genericArguments(base);
    else if (at("["))
      base = index(base);
    else if (at("*"))
      base = pointerTo(base);
    else
      return base;
  }
}

const Expr* Parser::namedType() {
  if (peek().isWord() || at("::")) return name();
  const SourceLoc loc = here();
  if (!accept("(")) failExpected("a type");
  const List<Expr> elements = listUntil(")", &Parser::type);
  return elements.size() == 1 ? elements[0] : &make(loc, TupleExpr{{}, elements});
}

const Expr* Parser::functionType() {
  const SourceLoc loc = take().loc;
  expect("(");
  const List<Expr> parameters = listUntil(")", &Parser::type);
  expect("->");
  return &make(loc, FunctionTypeExpr{{}, parameters, type()});
}

const Expr* Parser::pointerTo(const Expr* pointee) { return &make(expect("*").loc, PointerTypeExpr{{}, pointee}); }

const Expr* Parser::typeOrValue() { return atModifier() || at("functype") ? type() : conditional(); }

const Expr* Parser::genericArgument() {
  const bool outer = std::exchange(inAngles_, true);
  const Expr* argument = typeOrValue();
  inAngles_ = outer;
  return argument;
}

const Expr* Parser::genericArguments(const Expr* base) {
  expect("<");
  return &make(base->loc, GenericExpr{{}, base, listUntil(">", &Parser::genericArgument)});
}

/// The brackets after a declared name, of which the first is the outermost array.
const Expr* Parser::arraySuffixes(const Expr* element) {
  if (!at("[")) return element;
  const Nested nested(*this);
  const SourceLoc loc = take().loc;
  const List<Expr> size = expressionsUntil("]");
  return &make(loc, IndexExpr{{}, arraySuffixes(element), size});
}

/// A type that follows the name of `decl`, which takes its modifiers.
const Expr* Parser::typeOf(Decl& decl) {
  while (atModifier()) keywordModifier(decl.modifiers);
  return type();
}

List<Expr> Parser::bases() {
  std::vector<const Expr*> types;
  for (bool more = accept(":"); more; more = accept(",")) types.push_back(type());
  return arena_.keepAll(types);
}

void Parser::genericParameters(Decl& decl) {
  if (!accept("<")) return;
  std::vector<const GenericParameterDecl*> all(decl.generics.begin(), decl.generics.end());
  for (const GenericParameterDecl* each : listUntil(">", &Parser::genericParameter)) all.push_back(each);
  decl.generics = arena_.keepAll(all);
}

const GenericParameterDecl* Parser::genericParameter() {
  auto& parameter = make<GenericParameterDecl>(here());
  accept("typename");
  parameter.isValue = accept("let");
  parameter.isPack = peek(1).isWord() && accept("each");
  hasPacks_ = hasPacks_ || parameter.isPack;
  if (const size_t name = pastType(0); !parameter.isValue && name > 0 && peek(name).isWord()) {
    parameter.isValue = true;
    parameter.type = type();
  }
  declareName(parameter, parameter.isValue ? Meaning::Value : Meaning::Type);
  if (accept(":")) parameter.type = type();
  if (accept("=")) parameter.defaultValue = genericArgument();
  return &parameter;
}

void Parser::whereClauses(Decl& decl) {
  std::vector<Constraint> all(decl.constraints.begin(), decl.constraints.end());
  while (accept("where")) {
    Constraint constraint{.loc = here(), .optional = peek(1).isWord() && accept("optional")};
    const bool nonEmpty = at("nonempty") && at("(", 1);
    const Expr* first = type();
    if (accept("(")) {
      constraint.kind = nonEmpty ? Constraint::Kind::NonEmpty : Constraint::Kind::Converts;
      constraint.bound = nonEmpty ? nullptr : first;
      constraint.subject = type();
      expect(")");
      constraint.implicit = accept("implicit");
      all.push_back(constraint);
      continue;
    }
    constraint.subject = first;
    if (accept("=="))
      constraint.kind = Constraint::Kind::Equals;
    else
      expect(":");
    do {
      constraint.bound = peek().kind == TokenKind::Number ? number() : type();
      all.push_back(constraint);
    } while (accept(","));
  }
  decl.constraints = arena_.keepAll(all);
}

}  // namespace ombre::syntax
