#pragma once

#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "front/sema/solver.h"

namespace ombre::sema {

class Scope;

/// A `catch`: to throw is to fill `variable` and leave `block`.
struct Handler {
  Decl* variable;
  Stmt* block;
  const Handler* outer;
};

struct JumpTarget {
  Stmt* statement;
  std::string_view label;
  bool takesPlainBreak;
  const JumpTarget* outer;
};

/// What belongs to the innermost function or lambda.
struct FunctionState {
  Decl* decl = nullptr;
  const JumpTarget* target = nullptr;
  const Handler* handler = nullptr;
  bool inTry = false;
  bool inDefer = false;
};

/// An `expand`. Over a pack whose length is known, its pattern is checked once for each element.
struct Expansion {
  Types packs;
  size_t element = 0;
  std::optional<size_t> length;
};

/// What the open scopes have declared, innermost last.
struct Locals {
  const Scope* scope = nullptr;
  Decls all;
  Decls usings;
  std::unordered_map<std::string_view, std::vector<size_t>> byName;  // Places in `all`.
};

/// The state of checking one declaration. The work is done by the free functions of this folder, a header for each
/// job, which turn syntax into types and checked trees. They give up on an error by throwing, and take up again at
/// the next operand, statement or declaration.
class Context : public Solver {
 public:
  using Solver::Solver;

  SemanticModel& model() const { return model_; }
  TypeTable& types() const { return types_; }
  /// The declaration that is being checked.
  Decl* decl() const { return context_; }
  /// Moves to a declaration within that one, for as long as the result lasts.
  [[nodiscard]] Override<Decl*> enter(Decl* inner) { return {context_, inner}; }

  Expr* make(ExprKind kind, Type type, SourceLoc loc, Exprs operands = {}) {
    return model_.add(Expr{kind, loc, reduce(type), std::move(operands)});
  }
  Stmt* make(StmtKind kind, SourceLoc loc, Expr* expr = nullptr, Stmts body = {}) {
    return model_.add(Stmt{kind, loc, expr, std::move(body)});
  }

  FunctionState function;
  Locals locals;
  Expansion* expansion = nullptr;
  bool admitsSpecialisation = false;  // Whether a specialisation constant counts as known at compile time.
};

}  // namespace ombre::sema
