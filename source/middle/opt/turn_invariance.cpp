#include "middle/opt/turn_invariance.h"

#include "ir/effects.h"
#include "ir/loops.h"

namespace ombre::opt {

using ir::Op;
using ir::Value;

TurnInvariance::TurnInvariance(const ir::Module& module, const ir::Body& body, Threads threads)
    : module_(module), body_(body), threads_(threads), loops_(body.insts.size()) {
  visit(body.entry, 1);
}

void TurnInvariance::visit(ir::BlockId block, Loops level) {
  for (const Value value : body_[block].insts) {
    const Op op = body_.op(value);
    const bool namesThread = op == Op::DispatchThreadId || op == Op::GroupThreadId || op == Op::GroupIndex;
    if (op == Op::Loop) {
      visitLoop(value, level);
    } else if (op == Op::If) {
      for (const ir::BlockId side : body_[value].blocks) visit(side, level);
      for (size_t i = 0; i < body_.resultCount(value); ++i) {
        loops_[ir::Body::result(value, i)] = loops_[body_.operand(value, 0)] | loops_[body_.block(value, 0).yields[i]] |
                                             loops_[body_.block(value, 1).yields[i]];
      }
    } else if (threads_ == Threads::AtOnce && (op == Op::WaveMax || op == Op::Load)) {
      loops_[value] = op == Op::Load ? loops_[body_.operand(value, 0)] : 0;
    } else if (namesThread || ir::effectsOf(module_, body_, value) != ir::kPure) {
      loops_[value] = kVaries;
    } else {
      for (const Value operand : body_.operands(value)) loops_[value] |= loops_[operand];
    }
  }
}

void TurnInvariance::visitLoop(Value loop, Loops level) {
  const ir::LoopFacts facts(body_, loop);
  const ir::Block& block = body_.block(loop);
  Key& key = keys_[loop] = {level};
  for (uint32_t i = 0; i < block.params.size(); ++i) {
    const std::optional<ir::Scalar> step = facts.step(i);
    loops_[block.params[i]] = step ? loops_[body_.operand(loop, i)] | level : kVaries;
    const bool countsDown = step && step->type == ir::kU32 && step->bits == UINT32_MAX;
    if (countsDown && threads_ == Threads::InTurns && !holds(block.params[i])) key.countdown = block.params[i];
  }
  for (size_t i = 0; key.countdown && i < block.params.size(); ++i)
    loops_[block.params[i]] = block.params[i] == key.countdown ? level : kVaries;
  const Loops start = key.countdown ? kVaries : 0;
  visit(body_[loop].blocks[0], level == kVaries ? kVaries : level << 1);
  for (size_t i = 0; i < block.params.size(); ++i) {
    const Loops last = loops_[block.yields[0]] | loops_[block.yields[i + 1]];
    loops_[ir::Body::result(loop, i)] = (last & (~level | kVaries)) | start;
  }
}

}  // namespace ombre::opt
