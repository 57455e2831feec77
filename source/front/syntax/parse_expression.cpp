#include <fmt/format.h>

#include <utility>

#include "front/syntax/literals.h"
#include "front/syntax/parser.h"

namespace ombre::syntax {
namespace {

struct Infix {
  std::string_view spelling;
  Operator op = Operator::None;
  int strength = 0;
};

constexpr int kRelational = 7;
constexpr Infix kShiftRight = {">>", Operator::Shr, 8};
constexpr Infix kInfixes[] = {{"*", Operator::Mul, 10},
                              {"/", Operator::Div, 10},
                              {"%", Operator::Rem, 10},
                              {"+", Operator::Add, 9},
                              {"-", Operator::Sub, 9},
                              {"<<", Operator::Shl, 8},
                              kShiftRight,
                              {"<", Operator::Lt, 7},
                              {"<=", Operator::Le, 7},
                              {">", Operator::Gt, 7},
                              {">=", Operator::Ge, 7},
                              {"==", Operator::Eq, 6},
                              {"!=", Operator::Ne, 6},
                              {"&", Operator::BitAnd, 5},
                              {"^", Operator::BitXor, 4},
                              {"|", Operator::BitOr, 3},
                              {"&&", Operator::And, 2},
                              {"||", Operator::Or, 1}};

constexpr std::pair<std::string_view, Operator> kPrefixes[] = {
    {"-", Operator::Neg},   {"!", Operator::Not},       {"~", Operator::BitNot},        {"+", Operator::Plus},
    {"*", Operator::Deref}, {"&", Operator::AddressOf}, {"++", Operator::PreIncrement}, {"--", Operator::PreDecrement}};

constexpr std::pair<std::string_view, Keyword> kCalledKeywords[] = {
    {"fwd_diff", Keyword::FwdDiff},   {"__fwd_diff", Keyword::FwdDiff}, {"bwd_diff", Keyword::BwdDiff},
    {"__bwd_diff", Keyword::BwdDiff}, {"sizeof", Keyword::SizeOf},      {"alignof", Keyword::AlignOf},
    {"countof", Keyword::CountOf}};

constexpr std::pair<std::string_view, Keyword> kPrefixKeywords[] = {
    {"no_diff", Keyword::NoDiff}, {"try", Keyword::Try}, {"each", Keyword::Each}, {"expand", Keyword::Expand}};

Infix infixSpelled(std::string_view text) {
  for (const Infix& infix : kInfixes)
    if (infix.spelling == text) return infix;
  return {};
}

/// The operator of `+=` and its like, or None for `=`.
std::optional<Operator> assignmentSpelled(const Token& token) {
  if (token.kind != TokenKind::Symbol || !token.text.ends_with('=') || infixSpelled(token.text).strength > 0) return {};
  return infixSpelled(token.text.substr(0, token.text.size() - 1)).op;
}

}  // namespace

const Expr* Parser::makeName(SourceLoc loc, std::string_view name) {
  auto& node = make<NameExpr>(loc);
  node.name = name;
  return &node;
}

const Expr* Parser::makeUnary(SourceLoc loc, Operator op, const Expr* operand) {
  return &make(loc, UnaryExpr{{}, op, operand});
}

const Expr* Parser::makeBinary(SourceLoc loc, Operator op, const Expr* left, const Expr* right) {
  return &make(loc, BinaryExpr{{}, op, left, right});
}

const Expr* Parser::expression() {
  Nested chain(*this, 0);
  const Expr* left = assignment();
  while (at(",")) {
    const SourceLoc loc = take().loc;
    left = makeBinary(loc, Operator::Comma, left, assignment());
    chain.wrap();
  }
  return left;
}

const Expr* Parser::assignment() {
  const Expr* target = conditional();
  const std::optional<Operator> op = assignmentSpelled(peek());
  if (!op) return target;
  const Nested nested(*this);
  const SourceLoc loc = take().loc;
  return &make(loc, AssignExpr{{}, *op, target, assignment()});
}

const Expr* Parser::conditional() {
  const Expr* test = binary(1);
  if (!at("?")) return test;
  const Nested nested(*this);
  const SourceLoc loc = take().loc;
  const Expr* whenTrue = expression();
  expect(":");
  return &make(loc, ConditionalExpr{{}, test, whenTrue, assignment()});
}

const Expr* Parser::binary(int weakest) {
  Nested chain(*this, 0);
  for (const Expr* left = unary();; chain.wrap()) {
    if (weakest <= kRelational && atAny({"is", "as"})) {
      const Token& word = take();
      left = &make(word.loc, TypeTestExpr{{}, word == "as", left, type()});
      continue;
    }
    if (inAngles_ && at(">")) return left;
    const Infix infix = atShiftRight() ? kShiftRight : infixSpelled(peek().text);
    if (infix.strength < weakest) return left;
    const SourceLoc loc = take().loc;
    if (infix.op == Operator::Shr) take();
    left = makeBinary(loc, infix.op, left, binary(infix.strength + 1));
  }
}

const Expr* Parser::unary() {
  const Nested nested(*this);
  const SourceLoc loc = here();
  if (peek().isWord()) {
    if (at("new") && peek(1).isWord()) take();
    for (const auto& [word, keyword] : kPrefixKeywords) {
      if (!at(word) || !atPrefixKeyword()) continue;
      take();
      return &make(loc, KeywordExpr{{}, keyword, keyword == Keyword::Expand ? assignment() : unary()});
    }
  } else if (at("(") && atCast()) {
    take();
    const Expr* target = type();
    expect(")");
    return &make(loc, CastExpr{{}, target, unary()});
  } else {
    if (at("-") && peek(1).kind == TokenKind::Number && !at(".", 2)) {
      take();
      return makeUnary(loc, Operator::Neg, number(true));
    }
    for (const auto& [symbol, op] : kPrefixes)
      if (accept(symbol)) return makeUnary(loc, op, unary());
  }
  return postfix();
}

const Expr* Parser::postfix() {
  Nested chain(*this, 0);
  for (const Expr* base = primary();; chain.wrap()) {
    const SourceLoc loc = here();
    if (at("("))
      base = call(base);
    else if (at("["))
      base = index(base);
    else if (accept(".") || accept("::"))
      base = member(base);
    else if (accept("->"))
      base = member(makeUnary(loc, Operator::Deref, base));
    else if (atAny({"++", "--"}))
      base = makeUnary(loc, take() == "++" ? Operator::PostIncrement : Operator::PostDecrement, base);
    else if (atGenericArguments())
      base = genericArguments(base);
    else if (atPointerSuffix())
      base = pointerTo(base);
    else
      return base;
  }
}

const Expr* Parser::call(const Expr* callee) {
  // A message about a call reads best with its caret on the function's name.
  const SourceLoc loc = callee->kind == ExprKind::Name || callee->kind == ExprKind::Member ? callee->loc : here();
  expect("(");
  return &make(loc, CallExpr{{}, callee, expressionsUntil(")")});
}

const Expr* Parser::index(const Expr* base) {
  const SourceLoc loc = expect("[").loc;
  return &make(loc, IndexExpr{{}, base, expressionsUntil("]")});
}

const Expr* Parser::member(const Expr* base) {
  const SourceLoc loc = here();
  return &make(loc, MemberExpr{{}, base, wordOrOperator("the name of a member")});
}

List<Expr> Parser::expressionsUntil(std::string_view closer) {
  const bool outer = std::exchange(inAngles_, false);
  const List<Expr> items = listUntil(closer, &Parser::assignment);
  inAngles_ = outer;
  return items;
}

const Expr* Parser::primary() {
  switch (peek().kind) {
    case TokenKind::Word: return wordExpression();
    case TokenKind::Number: return number();
    case TokenKind::String:
    case TokenKind::Character: return quoted();
    default: break;
  }
  if (at("(")) return bracketed();
  if (at("::")) return name();
  if (!at("{")) failExpected("an expression");
  const SourceLoc loc = take().loc;
  return &make(loc, BracesExpr{{}, expressionsUntil("}")});
}

const Expr* Parser::wordExpression() {
  const SourceLoc loc = here();
  if (atAny({"true", "false"})) return &make(loc, BoolExpr{{}, take() == "true"});
  if (accept("nullptr")) return &make<NullExpr>(loc);
  if (at("none") && meaningOf("none") == Meaning::Unknown) return &make<NoneExpr>(take().loc);
  if (at("spirv_asm")) return assembly();
  if (atAny({"if", "else", "for", "while", "do", "return", "break", "continue", "switch", "case", "struct"}))
    failExpected("an expression");
  if (at("(", 1))
    for (const auto& [word, keyword] : kCalledKeywords)
      if (at(word)) return keywordExpression(keyword);
  return name();
}

const Expr* Parser::keywordExpression(Keyword keyword) {
  const SourceLoc loc = take().loc;
  expect("(");
  const bool outer = std::exchange(inAngles_, false);
  auto& node = make(loc, KeywordExpr{{}, keyword, typeOrValue()});
  if ((keyword == Keyword::SizeOf || keyword == Keyword::AlignOf) && accept(",")) node.layout = type();
  inAngles_ = outer;
  expect(")");
  return &node;
}

const Expr* Parser::name() {
  const bool global = accept("::");
  const SourceLoc loc = here();
  if (atAny({"unsigned", "signed"})) {
    const bool isUnsigned = take() == "unsigned";
    accept("int");
    return makeName(loc, isUnsigned ? "uint" : "int");
  }
  return &make(loc, NameExpr{{}, wordOrOperator("a name"), global});
}

std::string_view Parser::wordOrOperator(std::string_view what) {
  const std::string_view word = expectWord(what).text;
  if (word != "operator" || peek().kind != TokenKind::Symbol) return word;
  const bool twoTokens = atShiftRight() || atAny({"(", "[", "?"});
  std::string spelled = fmt::format("operator{}", take().text);
  if (twoTokens) spelled += take().text;
  return arena_.keepText(spelled);
}

const Expr* Parser::bracketed() {
  if (const size_t after = pastBrackets(0); after > 0 && at("=>", after)) return lambda();
  const SourceLoc loc = take().loc;
  const List<Expr> elements = expressionsUntil(")");
  return elements.size() == 1 ? elements[0] : &make(loc, TupleExpr{{}, elements});
}

const Expr* Parser::lambda() {
  auto& function = make<FunctionDecl>(here());
  function.parameters = parameters();
  expect("=>");
  if (at("{")) {
    function.body = &block();
  } else {
    const SourceLoc loc = here();
    const std::vector<const Stmt*> only = {&make(loc, ReturnStmt{{}, assignment()})};
    function.body = &make(loc, BlockStmt{{}, arena_.keepAll(only), previous().end()});
  }
  return &make(function.loc, LambdaExpr{{}, &function});
}

const Expr* Parser::number(bool negated) {
  const Token& token = take();
  if (isFloatLiteral(token.text)) {
    if (const std::optional<FloatExpr> literal = floatLiteral(token.text)) return &make(token.loc, *literal);
  } else if (const std::optional<IntegerExpr> literal = integerLiteral(token.text, negated)) {
    return &make(token.loc, *literal);
  }
  report(token.loc, fmt::format("'{}' is not a number of 64 bits or fewer; check its digits and suffix", token.text));
  return &make<ErrorExpr>(token.loc);
}

const Expr* Parser::quoted() {
  const Token& first = peek();
  if (const std::optional<uint32_t> code = numberedCharacter(first.text))
    return &make(take().loc, IntegerExpr{{}, *code, LiteralType::UInt});
  std::string text;
  do {
    const Token& token = take();
    const std::optional<std::string> piece = quotedText(token.text);
    if (!piece) report(token.loc, R"(this has an unknown escape; write '\\' for a backslash)");
    text += piece.value_or("?");
  } while (first.kind == TokenKind::String && peek().kind == TokenKind::String);
  if (first.kind == TokenKind::String) return &make(first.loc, StringExpr{{}, arena_.keepText(text)});
  const std::optional<uint32_t> code = onlyCharacter(text);
  if (!code) report(first.loc, "single quotes hold one character; put a string in double quotes");
  return &make(first.loc, IntegerExpr{{}, code.value_or(0), LiteralType::UInt});
}

}  // namespace ombre::syntax
