#include "middle/flatten/function_summary.h"

#include <algorithm>

#include "ir/effects.h"
#include "ir/nesting.h"

namespace ombre::flatten {

namespace {

/// The position of each value's last use. A Store that fills a Var for good stands for that Var.
Table<ir::Value, uint32_t> findLastUses(const ir::Body& body, const ir::Nesting& nesting,
                                        const FunctionSummary& summary) {
  Table<ir::Value, uint32_t> last(body.insts.size());
  const auto use = [&](ir::Values values, uint32_t position) {
    for (const ir::Value value : values) last[value] = std::max(last[value], position);
  };
  ir::forEachInst(body, body.entry, [&](ir::Value value) {
    use(body.operands(value), nesting.position(value));
    if (body.op(value) == ir::Op::Loop) use(body.block(value).yields, nesting.end(body[value].blocks[0]) - 1);
  });
  ir::forEachInst(body, body.entry, [&](ir::Value value) {
    if (body.op(value) == ir::Op::Store && summary.assignedOnce[body.operand(value, 0)])
      last[value] = last[body.operand(value, 0)];
  });
  return last;
}

void measurePieces(const ir::Body& body, const ir::Nesting& nesting, FunctionSummary& summary) {
  const Table<ir::Value, uint32_t> lastUses = findLastUses(body, nesting, summary);
  summary.pieceLength.resize(body.insts.size());
  for (const ir::Block& block : body.blocks) {
    const std::vector<ir::Value>& insts = block.insts;
    for (size_t first = insts.size(); first-- > 0;) {
      const uint32_t reach = lastUses[insts[first]];
      size_t end = first + 1;
      while (end < insts.size() && (nesting.position(insts[end]) <= reach || !body[insts[end - 1]].blocks[0]))
        end += summary.pieceLength[insts[end]];
      summary.pieceLength[insts[first]] = static_cast<uint32_t>(end - first);
    }
  }
}

}  // namespace

FunctionSummary::FunctionSummary(const ir::Body& body, Callback<bool(ir::Value call, size_t argument)> onlyReads)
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
  if (returnsEarly || std::ranges::count(exited, true) != 0) measurePieces(body, nesting, *this);
}

}  // namespace ombre::flatten
