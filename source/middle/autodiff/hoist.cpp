#include "middle/autodiff/hoist.h"

#include <set>

#include "ir/effects.h"
#include "ir/nesting.h"

namespace ombre::autodiff {
namespace {

using ir::Op;
using ir::Value;

/// The Vars and groupshared Globals that a Loop loads or stores, but for its own.
std::set<Value> arraysUsedBy(const ir::Module& module, const ir::Body& body, const ir::Nesting& nesting, Value loop) {
  std::set<Value> arrays;
  ir::forEachInst(body, body[loop].blocks[0], [&](Value value) {
    if (body.op(value) != Op::Load && body.op(value) != Op::Store) return;
    const Value root = ir::rootOf(body, body.operand(value, 0));
    const bool isArray = body.op(root) == Op::Var || ir::spaceOf(module.types, body, root) == ir::Space::Shared;
    if (isArray && !nesting.contains(body[loop].blocks[0], root)) arrays.insert(root);
  });
  return arrays;
}

}  // namespace

void hoistArraysOutOfBranches(const ir::Module& module, ir::Body& body) {
  const ir::Nesting nesting(body);
  const auto isBranch = [&](ir::BlockId block) {
    return block != body.entry && body.op(nesting.ownerOf(block)) == Op::If;
  };
  std::set<Value> hoisted;
  ir::forEachInst(body, body.entry, [&](Value loop) {
    if (body.op(loop) != Op::Loop || !isBranch(nesting.blockOf(loop))) return;
    const std::set<Value> arrays = arraysUsedBy(module, body, nesting, loop);
    for (const Value var : arrays)
      if (arrays.size() > 1 && nesting.blockOf(var) && isBranch(nesting.blockOf(var))) hoisted.insert(var);
  });
  for (const Value var : hoisted) {
    ir::BlockId block = nesting.blockOf(var);
    std::erase(body.blocks[block].insts, var);
    while (isBranch(block)) block = nesting.parentOf(block);
    body.blocks[block].insts.insert(body.blocks[block].insts.begin(), var);
  }
}

}  // namespace ombre::autodiff
