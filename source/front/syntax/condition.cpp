#include "front/syntax/condition.h"

#include <fmt/format.h>

#include "front/syntax/parser.h"

namespace ombre::syntax {
namespace {

Token truthToken(bool value, SourceLoc loc) {
  return {.text = value ? "1" : "0", .loc = loc, .kind = TokenKind::Number, .spaced = true, .expanded = true};
}

/// Replaces each `defined NAME` and `defined(NAME)` by 1 or 0.
std::vector<Token> answerDefined(Tokens tokens, const Macros& macros) {
  std::vector<Token> answered;
  for (size_t at = 0; at < tokens.size(); ++at) {
    const Tokens rest = tokens.subspan(at);
    if (rest[0] != "defined") {
      answered.push_back(rest[0]);
      continue;
    }
    const bool bracketed = rest.size() > 3 && rest[1] == "(" && rest[3] == ")";
    const size_t name = bracketed ? 2 : 1;
    if (name >= rest.size() || !rest[name].isWord()) throw Refusal(rest[0].loc, "write this as 'defined(NAME)'");
    answered.push_back(truthToken(macros.isDefined(rest[name].text), rest[0].loc));
    at += bracketed ? 3 : 1;
  }
  return answered;
}

int64_t valueOf(const Expr& expr);

[[noreturn]] void refuseInCondition(const Expr& expr) {
  throw Refusal(expr.loc, "a condition of the preprocessor may only use integers, macros and their operators");
}

int64_t wrappingNegative(int64_t value) { return static_cast<int64_t>(0 - static_cast<uint64_t>(value)); }

int64_t valueOf(const UnaryExpr& expr) {
  const int64_t a = valueOf(*expr.operand);
  switch (expr.op) {
    case Operator::Plus: return a;
    case Operator::Neg: return wrappingNegative(a);
    case Operator::Not: return static_cast<int64_t>(a == 0);
    case Operator::BitNot: return ~a;
    default: refuseInCondition(expr);
  }
}

int64_t valueOf(const BinaryExpr& expr) {
  const int64_t a = valueOf(*expr.left);
  if (expr.op == Operator::And && a == 0) return 0;
  if (expr.op == Operator::Or && a != 0) return 1;
  const int64_t b = valueOf(*expr.right);
  if (b == 0 && (expr.op == Operator::Div || expr.op == Operator::Rem))
    throw Refusal(expr.loc, "this condition divides by zero");
  const auto bits = static_cast<uint64_t>(a);
  switch (expr.op) {
    case Operator::Add: return static_cast<int64_t>(bits + b);
    case Operator::Sub: return static_cast<int64_t>(bits - b);
    case Operator::Mul: return static_cast<int64_t>(bits * b);
    case Operator::Div: return b == -1 ? wrappingNegative(a) : a / b;
    case Operator::Rem: return b == -1 ? 0 : a % b;
    case Operator::Shl: return a << (b & 63);
    case Operator::Shr: return a >> (b & 63);
    case Operator::BitAnd: return a & b;
    case Operator::BitOr: return a | b;
    case Operator::BitXor: return a ^ b;
    case Operator::And:
    case Operator::Or: return static_cast<int64_t>(b != 0);
    case Operator::Eq: return static_cast<int64_t>(a == b);
    case Operator::Ne: return static_cast<int64_t>(a != b);
    case Operator::Lt: return static_cast<int64_t>(a < b);
    case Operator::Le: return static_cast<int64_t>(a <= b);
    case Operator::Gt: return static_cast<int64_t>(a > b);
    case Operator::Ge: return static_cast<int64_t>(a >= b);
    default: refuseInCondition(expr);
  }
}

int64_t valueOf(const Expr& expr) {
  if (const auto* integer = expr.as<IntegerExpr>()) return static_cast<int64_t>(integer->value);
  if (const auto* unary = expr.as<UnaryExpr>()) return valueOf(*unary);
  if (const auto* binary = expr.as<BinaryExpr>()) return valueOf(*binary);
  if (const auto* choice = expr.as<ConditionalExpr>())
    return valueOf(valueOf(*choice->condition) != 0 ? *choice->whenTrue : *choice->whenFalse);
  if (expr.kind != ExprKind::Error) refuseInCondition(expr);
  return 0;
}

}  // namespace

bool evaluateCondition(Tokens condition, SourceLoc loc, Macros& macros, Diagnostics& diagnostics, Arena& arena) {
  try {
    std::vector<Token> tokens;
    macros.expand(answerDefined(condition, macros), tokens);
    tokens = answerDefined(tokens, macros);
    if (tokens.empty()) throw Refusal(loc, "write a condition here; to ask whether a macro exists, use #ifdef");
    for (Token& token : tokens) {
      if (!token.isWord()) continue;
      if (token != "true" && token != "false")
        diagnostics.warning(token.loc, "undefined-macro",
                            fmt::format("'{}' is not a macro, so it counts as 0; define it", token.text));
      token = truthToken(token == "true", token.loc);
    }
    return valueOf(*Parser(std::move(tokens), diagnostics, arena).wholeExpression()) != 0;
  } catch (const Refusal& refusal) {
    diagnostics.add(refusal.message);
    return false;
  }
}

}  // namespace ombre::syntax
