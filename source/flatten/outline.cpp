#include "flatten/outline.h"

#include "ir/effects.h"
#include "ir/nesting.h"

namespace ombre::flatten {

Outline::Outline(const ir::Body& body, Callback<bool(ir::Value call, size_t argument)> onlyReads)
    : assignedOnce(body.insts.size()), exited(body.blocks.size()) {
  const ir::Nesting nesting(body);
  Table<ir::Value, bool> used(body.insts.size());
  ir::forEachInst(body, body.entry, [&](ir::Value value) {
    const ir::Op op = body.op(value);
    if (op == ir::Op::Exit) exited[ir::BlockId(body[value].imm)] = true;
    if (op == ir::Op::Return && nesting.blockOf(value) != body.entry) returnsEarly = true;
    const ir::Values operands = body.operands(value);
    for (size_t i = 0; i < operands.size(); ++i) {
      const ir::Value var = ir::varOf(body, operands[i]);
      if (!var) continue;
      if (!used[var]) {
        used[var] = true;
        assignedOnce[var] = op == ir::Op::Store && var == operands[0] && nesting.blockOf(value) == nesting.blockOf(var);
      } else if (op != ir::Op::Load && op != ir::Op::Access && !(op == ir::Op::Call && onlyReads(value, i))) {
        assignedOnce[var] = false;
      }
    }
  });
}

}  // namespace ombre::flatten
