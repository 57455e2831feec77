// Dead code elimination, by marking what the effects need and sweeping the rest (Cytron et al., "Efficiently computing
// static single assignment form and the control dependence graph", 1991). So a value that only feeds itself round a
// loop goes, and so do the stores to a Var that nothing loads.
//
//   %n, %s = loop 0, 0.0 (%i, %t) { ... }; store %p, %n   ->   %n = loop 0 (%i) { ... }; store %p, %n
//
// It takes any flat body, edits it in place, and runs after every other pass.

#include "ir/dependence.h"
#include "middle/opt/passes.h"

namespace ombre::opt {
namespace {

using ir::Value;
using Liveness = Table<Value, uint8_t>;

Liveness findLive(const ir::Module& module, const ir::Body& body) {
  const ir::Dependence dependence(module, body);
  Liveness live(body.insts.size());
  std::vector<Value> pending;
  const auto need = [&](Value value) {
    if (value && std::exchange(live[value], 1) == 0) pending.push_back(value);
  };
  for (const Value effect : dependence.effects()) need(effect);
  while (!pending.empty()) {
    const Value value = pending.back();
    pending.pop_back();
    dependence.forEachNeed(value, need);
    if (const ir::BlockId block = dependence.nesting().blockOf(value)) need(dependence.nesting().ownerOf(block));
  }
  return live;
}

/// Closes the gaps that dead results leave. Results are known by their ids, so those that move are `renamed`.
void dropDeadResults(ir::Body& body, Value owner, const Liveness& live, Table<Value, Value>& renamed) {
  ir::Inst& inst = body.insts[owner];
  const bool isLoop = inst.op == ir::Op::Loop;
  const size_t firstYield = isLoop ? 1 : 0;
  std::vector<Value>& params = body.blocks[inst.blocks[0]].params;
  const size_t count = body.resultCount(owner);
  uint32_t kept = 0;
  for (size_t i = 0; i < count; ++i) {
    const Value result = ir::Body::result(owner, i);
    if (live[isLoop ? params[i] : result] == 0) continue;
    renamed[result] = ir::Body::result(owner, kept);
    body.insts[renamed[result]].type = body.type(result);
    for (const ir::BlockId block : inst.blocks)
      if (block) body.blocks[block].yields[firstYield + kept] = body[block].yields[firstYield + i];
    if (isLoop) {
      body.operandPool[inst.firstOperand + kept] = body.operandPool[inst.firstOperand + i];
      params[kept] = params[i];
      body.insts[params[kept]].imm = kept;
    }
    ++kept;
  }
  for (const ir::BlockId block : inst.blocks)
    if (block) body.blocks[block].yields.resize(firstYield + kept);
  if (isLoop) params.resize(inst.operandCount = kept);
}

}  // namespace

void removeDeadCode(const ir::Module& module, ir::Body& body) {
  const Liveness live = findLive(module, body);
  for (ir::Block& block : body.blocks) std::erase_if(block.insts, [&](Value value) { return live[value] == 0; });
  Table<Value, Value> renamed(body.insts.size());
  ir::forEachInst(body, body.entry, [&](Value value) {
    if (body[value].blocks[0]) dropDeadResults(body, value, live, renamed);
  });
  const auto rename = [&](std::vector<Value>& uses) {
    for (Value& use : uses)
      if (renamed[use]) use = renamed[use];
  };
  rename(body.operandPool);
  for (ir::Block& block : body.blocks) rename(block.yields);
}

}  // namespace ombre::opt
