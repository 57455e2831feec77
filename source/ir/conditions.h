#pragma once

#include <optional>

#include "ir/function.h"

// What follows from knowing a condition. `truthOf` gives what is known of a bool, if anything.

namespace ombre::ir {

/// Gives `learn` each bool that must be so for `condition` to have this truth.
template <class TruthOf, class Learn>
void forEachImplied(const Body& body, Value condition, bool truth, const TruthOf& truthOf, const Learn& learn) {
  const Op op = body.op(condition);
  if (op == Op::Not) learn(body.operand(condition, 0), !truth);
  if (op == (truth ? Op::And : Op::Or))
    for (const Value part : body.operands(condition)) learn(part, truth);
  if (op != Op::Result || body.op(body.owner(condition)) != Op::If) return;
  // One side of an If gives the opposite, so the other was taken.
  const Value owner = body.owner(condition);
  for (const int side : {0, 1}) {
    if (truthOf(body.block(owner, 1 - side).yields[body[condition].imm]) != !truth) continue;
    learn(body.operand(owner, 0), side == 0);
    return learn(body.block(owner, side).yields[body[condition].imm], truth);
  }
}

/// What a Select, or a result of an If, has chosen; or none.
template <class TruthOf>
Value choiceOf(const Body& body, Value value, const TruthOf& truthOf) {
  const bool isResult = body.op(value) == Op::Result;
  const Value chooser = isResult ? body.owner(value) : value;
  if (body.op(chooser) != (isResult ? Op::If : Op::Select)) return {};
  const std::optional<bool> truth = truthOf(body.operand(chooser, 0));
  if (!truth) return {};
  return isResult ? body.block(chooser, *truth ? 0 : 1).yields[body[value].imm] : body.operand(value, *truth ? 1 : 2);
}

}  // namespace ombre::ir
