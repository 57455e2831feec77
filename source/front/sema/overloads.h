#pragma once

#include "front/sema/context.h"

// Overload resolution.
namespace ombre::sema {

/// How one overload fits a call.
struct Match {
  const Candidate* candidate = nullptr;
  DeclRef ref;
  Signature signature;  // With the generic arguments put in.
  Exprs arguments;      // One for each parameter from `firstParameter`, but for those left to their defaults.
  size_t firstParameter = 0;
  Type shape = nullptr;
  Cost cost = cost::kImpossible;
  Cost genericCost = cost::kExact;  // Of its generic arguments, beside that of converting the others.
  std::string problem;              // Why it does not fit, where that was asked for.
};

void inferFromArgument(Context& context, Type pattern, const Expr* argument, Bindings& bindings);
std::optional<Match> bestMatch(Context& context, const Meaning& callee, const Exprs& arguments);
[[noreturn]] void failToMatch(Context& context, const Meaning& callee, const Exprs& arguments);

}  // namespace ombre::sema
