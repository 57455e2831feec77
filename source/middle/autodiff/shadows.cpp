#include "middle/autodiff/shadows.h"

#include "ir/effects.h"
#include "middle/autodiff/activity.h"

namespace ombre::autodiff {

using ir::Value;

Value makeArray(ir::FlowBuilder& b, ir::TypeId element, uint32_t count) {
  return b.variable(b.types().array(element, count));
}

Value makeShadow(ir::FlowBuilder& b, const ir::Body& old, Value var) {
  const ir::TypeId held = b.types()[old.type(var)].element;
  const Value shadow = b.variable(held);
  const Value zero = b.zero(ir::elementType(b.types(), old, var));
  b.repeat(ir::elementCount(b.types(), old, var),
           [&](Value at) { b.store(ir::isScalar(held) ? shadow : b.access(shadow, at), zero); });
  return shadow;
}

Value makeSharedShadow(ir::FlowBuilder& b, const ir::Body& old, Value global) {
  ir::Global shadow = b.module().globals[ir::GlobalId(old[global].imm)];
  shadow.name += ".d";
  return b.global(b.module().globals.add(std::move(shadow)));
}

Value addressIn(ir::Rewriter& rewriter, Value shadow, Value address) {
  const ir::Body& old = rewriter.old;
  if (old.op(address) != ir::Op::Access && old.op(address) != ir::Op::Offset) return shadow;
  return rewriter.b.emit(old.op(address), old.type(address),
                         {addressIn(rewriter, shadow, old.operand(address, 0)), rewriter.map(old.operand(address, 1))});
}

void showBeside(ir::Rewriter& rewriter, Value watch, ir::Watched::What what, Value derivative) {
  std::vector<Value> operands{derivative};
  for (const Value number : rewriter.old.operands(watch).subspan(1)) operands.push_back(rewriter.map(number));
  rewriter.b.emit(ir::Op::Watch, rewriter.b.type(derivative), operands,
                  ir::Watched{ir::Watched::unpack(rewriter.old[watch].imm).site, what}.pack());
}

void writeAs(ir::Rewriter& rewriter, Value marker, Value address, Value value) {
  if (!addsTo(rewriter.old, marker)) return rewriter.b.store(address, value);
  if (!rewriter.b.isZero(value)) rewriter.b.emit(ir::Op::AtomicAdd, rewriter.b.type(value), {address, value});
}

Primal primalOf(ir::Rewriter& rewriter, Value value) {
  Primal primal{rewriter.old.op(value), {}, rewriter.map(value)};
  for (uint32_t i = 0; i < rewriter.old[value].operandCount; ++i)
    primal.operands[i] = rewriter.map(rewriter.old.operand(value, i));
  return primal;
}

}  // namespace ombre::autodiff
