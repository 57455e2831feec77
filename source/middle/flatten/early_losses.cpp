// A static gets its first value before any derivative begins, so no marker shows what that loses. This follows the
// values of its initialiser in source form instead.

#include <utility>

#include "ir/effects.h"
#include "ir/nesting.h"
#include "middle/flatten/memory_uses.h"

namespace ombre::flatten {

using ir::Cut;
using ir::Op;
using ir::Value;

namespace {

Cut worseOf(Cut one, Cut other) { return one == Cut::EarlyBuffer || other == Cut::Stated ? one : other; }

bool isStatedConstant(const ir::Module& module, const ir::Body& body, Value value) {
  if (body.op(value) == Op::Detach) return ir::Marker::unpack(body[value].imm).cut == Cut::Stated;
  return body.op(value) == Op::Call &&
         module[ir::FunctionId(body[value].imm)].differentiability == ir::Differentiability::Constant;
}

}  // namespace

Cut MemoryUses::lossInInitialiser(ir::GlobalId id) {
  const ir::FunctionId initialiser = module_.globals[id].initialiser;
  return initialiser ? lossIn(initialiser) : Cut::Stated;
}

/// Of what a function gives, or writes through its parameters.
Cut MemoryUses::lossIn(ir::FunctionId id) {
  if (const auto [known, isNew] = losses_.try_emplace(id, Cut::Stated); !isNew) return known->second;
  const ir::Body& body = module_[id].body;
  Table<Value, Cut> losses;
  for (const ir::Inst& inst : body.insts)
    losses.add(inst.op == Op::Global ? lossInInitialiser(ir::GlobalId(inst.imm)) : Cut::Stated);
  const bool namesValues = ir::anyInst(body, body.entry, [&](Value value) {
    return body.op(value) == Op::WithGradients && body.isZero(body.operand(value, 2));
  });
  const auto lossAt = [&](Value value) {
    const Op op = body.op(value);
    if (op == Op::Call) return lossIn(ir::FunctionId(body[value].imm));
    return op == Op::DiffIn || (op == Op::Contents && namesValues) ? Cut::EarlyBuffer : Cut::Stated;
  };
  Cut result = hasCollectingRule(id) ? Cut::EarlyRule : Cut::Stated;
  for (bool grows = true; std::exchange(grows, false);) {
    const auto give = [&](Value to, Cut loss) {
      grows = grows || worseOf(losses[to], loss) != losses[to];
      losses[to] = worseOf(losses[to], loss);
    };
    ir::forEachInst(body, body.entry, [&](Value value) {
      if (isStatedConstant(module_, body, value)) return;
      Cut loss = lossAt(value);
      for (const Value operand : body.operands(value)) loss = worseOf(loss, losses[operand]);
      const ir::TypeId scalar = module_.types.scalarOf(body.type(value));
      if (!ir::isInteger(scalar) && scalar != ir::kBool) give(value, loss);
      if (body.op(value) == Op::Return) result = worseOf(result, loss);
      if (body.op(value) != Op::Store && body.op(value) != Op::Call) return;
      for (const Value operand : body.operands(value))
        if (module_.types[body.type(operand)].kind == ir::Kind::Ref) give(ir::rootOf(body, operand), loss);
    });
  }
  for (const Value parameter : body[body.entry].params) result = worseOf(result, losses[parameter]);
  return losses_[id] = result;
}

}  // namespace ombre::flatten
