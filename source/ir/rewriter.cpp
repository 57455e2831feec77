#include "ir/rewriter.h"

#include "base/diagnostics.h"

namespace ombre::ir {

Body Rewriter::run() {
  mapping_.made.insts.reserve(old.insts.size());
  mapping_.made.operandPool.reserve(old.operandPool.size());
  rewrite(old.entry);
  return std::move(mapping_.made);
}

Value Rewriter::map(Value value) {
  Value& mapped = mapping_.values[value];
  if (mapped) return mapped;
  const Inst& inst = old[value];
  if (inst.op == Op::Const) return mapped = b.constant({inst.type, inst.imm});
  if (inst.op == Op::Global) return mapped = b.global(GlobalId(inst.imm));
  if (inst.op == Op::Poison) throw InternalError("a value that was judged unneeded is used", b.origin.loc);
  throw InternalError("a value is used before it is made", inst.origin.loc);
}

void Rewriter::rewrite(BlockId block) {
  for (const Value value : old[block].insts) {
    standAt(value);
    rewrite(value);
  }
  b.precise = false;
}

void Rewriter::standAt(Value value) {
  b.origin = old[value].origin;
  b.precise = old[value].precise;
}

void Rewriter::copy(Value value) {
  const Inst& inst = old[value];
  if (inst.op == Op::If) return copyIf(value, [&](BlockId side) { rewrite(side); });
  if (inst.op == Op::Loop) return copyLoop(value, [&] { rewrite(inst.blocks[0]); });
  operands_.clear();
  for (const Value operand : old.operands(value)) operands_.push_back(map(operand));
  if (!inst.blocks[0]) return bind(value, b.emit(inst.op, inst.type, operands_, inst.imm));
  const Cells results = declareResults(value);
  b.region(inst.op, std::vector(operands_), inst.imm, [&] {
    rewrite(inst.blocks[0]);
    yield(inst.blocks[0], results);
  });
  bindResults(value, results);
}

void Rewriter::copyIf(Value value, Callback<void(BlockId)> side) {
  const Cells results = declareResults(value);
  const auto take = [&](int which) {
    side(old[value].blocks[which]);
    yield(old[value].blocks[which], results);
  };
  b.branch(
      map(old.operand(value, 0)), [&] { take(0); }, [&] { take(1); });
  bindResults(value, results);
}

void Rewriter::copyLoop(Value loop, Callback<void()> iteration) {
  const LoopFacts facts(old, loop);
  const Cells state = declareResults(loop);
  b.loop(LoopHints::unpack(old[loop].imm), [&] {
    bindParams(loop, facts, state);
    iteration();
    yield(old[loop].blocks[0], state);
    return map(old.block(loop).yields[0]);
  });
  bindResults(loop, state);
}

Rewriter::Cells Rewriter::declareResults(Value owner) {
  Cells cells(old.resultCount(owner));
  for (uint32_t i = 0; i < cells.size(); ++i)
    cells[i] =
        b.declare(old.op(owner) == Op::Loop ? map(old.operand(owner, i)) : b.zero(old.type(Body::result(owner, i))));
  return cells;
}

void Rewriter::yield(BlockId block, const Cells& cells) {
  const Values yields = Values(old[block].yields).last(cells.size());
  for (size_t i = 0; i < cells.size(); ++i) b.set(cells[i], map(yields[i]));
}

void Rewriter::bindParams(Value loop, const LoopFacts& facts, const Cells& cells) {
  for (uint32_t i = 0; i < cells.size(); ++i)
    bind(old.block(loop).params[i], facts.isInvariant(i) ? map(old.operand(loop, i)) : b.get(cells[i]));
}

void Rewriter::bindResults(Value owner, const Cells& cells) {
  for (size_t i = 0; i < cells.size(); ++i) bind(Body::result(owner, i), b.get(cells[i]));
}

void Rewriter::takeResults(Value owner, const Cells& cells) {
  for (size_t i = 0; i < cells.size(); ++i) b.set(cells[i], map(Body::result(owner, i)));
}

void Rewriter::bindCounters(Value loop, const LoopFacts& facts, Value iteration) {
  for (uint32_t i = 0; i < old[loop].operandCount; ++i) {
    if (const std::optional<Scalar> step = facts.step(i))
      bind(old.block(loop).params[i],
           b.add(map(old.operand(loop, i)), b.mul(b.convert(step->type, iteration), b.constant(*step))));
  }
}

}  // namespace ombre::ir
