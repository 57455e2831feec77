#include "ir/dependence.h"

#include "ir/effects.h"

namespace ombre::ir {

Table<Value, uint32_t> countUses(const Body& body) {
  Table<Value, uint32_t> uses(body.insts.size());
  forEachInst(body, body.entry, [&](Value value) {
    for (const Value operand : body.operands(value)) ++uses[operand];
    for (const BlockId block : body[value].blocks)
      if (block)
        for (const Value yield : body[block].yields) ++uses[yield];
  });
  return uses;
}

Dependence::Dependence(const Module& module, const Body& body) : body_(body), nesting_(body) {
  forEachInst(body, body.entry, [&](Value value) {
    const Op op = body.op(value);
    if (isArithmetic(op)) return;
    const bool writes = (effectsOf(module, body, value) & kWrites) != 0;
    bool matters = writes || op == Op::DiffOut;
    if (op == Op::Store || op == Op::Copy || op == Op::DiffIn || op == Op::DiffOut) {
      const Value var = varOf(body, body.operand(value, writes ? 0 : 1));
      if (var) writes_[var].push_back(value);
      if (var && writes) matters = false;
    } else if (const Value query = queryOf(body, value)) {
      if (writes) writes_[query].push_back(value);
      matters = false;
    } else if (op == Op::Asm) {
      for (const Value operand : body.operands(value))
        if (const Value var = varOf(body, operand)) writes_[var].push_back(value);
    }
    if (matters) effects_.push_back(value);
  });
}

}  // namespace ombre::ir
