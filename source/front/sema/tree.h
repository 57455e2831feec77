#pragma once

#include <vector>

#include "front/sema/decl.h"
#include "ir/module.h"

// The checked tree. Names are resolved, conversions are explicit, and types may mention generic parameters.

namespace ombre::sema {

using Exprs = std::vector<Expr*>;
using Stmts = std::vector<Stmt*>;

enum class ExprKind : uint8_t {
  Constant,  // `term`
  Zero,      // Of any type: `nullptr` and `none` too.
  String,    // `text`
  Initial,   // The initialiser of `ref`, given the `this` that it needs.

  // Places.
  Local,     // `ref.decl`
  Global,    // `ref`
  Field,     // (struct, tuple or pack): part `index`. Of a struct, that is the field `ref.decl`.
  BitField,  // (storage): `ref.decl`
  Index,     // (array, vector or matrix, index)
  Swizzle,   // (vector, matrix or tuple): `components`, which count along a matrix's rows in fours.
  Deref,     // (pointer or constant buffer)
  Accessor,  // (arguments of its getter): the property or subscript `ref`.

  Operation,    // `op` on (operands of one shape).
  Convert,      // (number, enum or pointer): by value, and to another shape.
  Recast,       // (value): into or out of an interface.
  Construct,    // (parts). A vector's or matrix's are any that hold its scalars in order. Missing elements are zero.
  Repeat,       // (element): an array.
  AddressOf,    // (place)
  Offset,       // (pointer, count)
  Call,         // (arguments): `ref`, or a derivative of it.
  NoDiff,       // (value)
  Holds,        // (value): whether it is of the type `term`, at run time.
  Conditional,  // (condition, value, value): only one is evaluated.
  Assign,       // (place, value): gives the value.
  Sequence,     // (expressions): gives the last.
  Alias,        // (place, expression): within it, the local `ref.decl` is that place.
  Let,          // (value, expression): within it, the local `ref.decl` is a copy.
  Run,          // `statement`
  Expand,       // (pattern): a pack as long as `term`.
  Each,         // (pack)
  Slice,        // (pack): the part of it that the Query `index` names.
  Asm,          // (operands): `assembly`.

  Braces,  // (elements): gone once a type is asked of it.
};

enum class Mode : uint8_t { Forward, Backward, BackwardWithValue };

/// The types of an ir::Assembly's operands wait here for their generic arguments, and so do its constants.
struct Assembly {
  ir::Assembly code;
  Types terms;                      // By AsmOperand::type's index.
  std::vector<uint32_t> addresses;  // The operands that are passed by address.
};

struct Expr {
  ExprKind kind = ExprKind::Zero;
  SourceLoc loc;
  Type type = nullptr;
  Exprs operands;
  bool assignable = false;
  bool literal = false;
  bool swapped = false;  // Of an operation: it takes its two operands the other way round.

  DeclRef ref;
  Type term = nullptr;
  ir::Op op = ir::Op::Const;
  uint32_t index = 0;
  std::vector<uint32_t> components;
  std::string_view text;
  const Assembly* assembly = nullptr;
  Stmt* statement = nullptr;

  // Of a call.
  std::vector<Mode> modes;  // Innermost first.
  Type shape = nullptr;     // The vector or matrix on whose components an elementwise function works.
  Expr* subject = nullptr;  // The value through which a static member was named.
  bool direct = false;      // To an interface's default, whatever the conforming type has.

  bool is(ExprKind which) const { return kind == which; }
  Expr* operand() const { return operands.front(); }
};

enum class StmtKind : uint8_t {
  Block,     // `body`
  Expr,      // `expr`
  Declare,   // `variable`, with its value if it has one.
  If,        // The first of `arms` whose condition holds. The last may have none.
  Loop,      // While `expr`, if any: `body`, then `step`.
  Range,     // `body` for each constant `variable` from `expr` up to `step`.
  Switch,    // `expr`, among `arms`.
  Break,     // Out of `target`, which is a loop, a switch or a block.
  Continue,  // With `target`.
  Return,    // `expr`, if any.
  Defer,     // `body`, when its block is left.
};

struct Arm {
  Exprs tests;  // A condition, or the values of a case.
  bool isDefault = false;
  Stmts body;
};

struct Stmt {
  StmtKind kind = StmtKind::Block;
  SourceLoc loc;
  Expr* expr = nullptr;
  Stmts body;
  Expr* step = nullptr;
  Decl* variable = nullptr;
  std::vector<Arm> arms;
  Stmt* target = nullptr;
  bool isBroken = false;
  bool isContinued = false;
  bool testsAfter = false;
  ir::Unroll unroll = ir::Unroll::Auto;
  Type maxIters = nullptr;
};

/// Whether control can reach what follows these statements.
bool fallsThrough(const Stmts& statements);

}  // namespace ombre::sema
