#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "front/sema/tree.h"

namespace ombre::sema {

/// A declaration that a name may stand for.
struct Candidate {
  DeclRef ref;           // With the arguments of what is around it, but not yet its own.
  uint32_t rank = 0;     // Of two that fit equally, the lower wins.
  Type owner = nullptr;  // The type, or the base of the type, that it is a member of.
};
using Candidates = std::vector<Candidate>;

/// What a piece of syntax turns out to be: one of a value, a type, a namespace, or some functions or generics.
struct Meaning {
  SourceLoc loc;
  std::string_view name;
  Expr* value = nullptr;
  Type type = nullptr;
  Decl* space = nullptr;
  Candidates candidates;

  Expr* receiver = nullptr;  // The value of which it is a member.
  std::optional<Types> genericArguments;
  std::vector<Mode> modes;  // The derivatives asked of it.

  bool isFunction() const { return !candidates.empty() && candidates[0].ref.decl->isCallable(); }
};

}  // namespace ombre::sema
