#include "middle/opt/value_numbering.h"

#include <algorithm>
#include <string>

#include "ir/effects.h"

// Optimistic global value numbering (Simpson, "Value-driven redundancy elimination", 1996). Loop parameters that start
// alike are first taken to stay so. Each round tells apart those whose next values differed in the round before, until
// none do.

namespace ombre::opt {
namespace {

using ir::Op;
using ir::Value;

constexpr int kMostNumberingRounds = 16;

class Numberer {
 public:
  Numberer(const ir::Module& module, const ir::Body& body, const ir::Nesting& nesting, const Accesses& accesses)
      : module_(module), body_(body), nesting_(nesting), accesses_(accesses), before_(body.insts.size()) {
    // What is like nothing else goes by its own id.
    for (uint32_t i = 0; i < body.insts.size(); ++i) numbers_.add(i);
  }

  std::optional<Numbers> run() {
    for (int round = 0; round < kMostNumberingRounds; ++round) {
      const size_t classes = std::exchange(known_, {}).size();
      number(body_.entry, 0);
      if (known_.size() == classes) return std::move(numbers_);
      before_ = numbers_;
    }
    return std::nullopt;
  }

 private:
  using Key = std::u32string;

  uint32_t numberOf(Op op, Key key) {
    key += static_cast<char32_t>(op);
    return known_.try_emplace(std::move(key), body_.insts.size() + known_.size()).first->second;
  }

  void number(ir::BlockId block, uint32_t loops) {
    for (const Value value : body_[block].insts) {
      if (body_.op(value) == Op::If)
        numberIf(value, loops);
      else if (body_.op(value) == Op::Loop)
        numberLoop(value, loops);
      else
        numberInstruction(value, loops);
    }
  }

  void numberIf(Value branch, uint32_t loops) {
    for (const ir::BlockId side : body_[branch].blocks) number(side, loops);
    const uint32_t condition = numbers_[body_.operand(branch, 0)];
    numbers_[branch] = numberOf(Op::If, {condition});
    // One copy of a branch may have become selects.
    for (size_t i = 0; i < body_.resultCount(branch); ++i) {
      numbers_[ir::Body::result(branch, i)] =
          numberOf(Op::Select,
                   {condition, numbers_[body_.block(branch, 0).yields[i]], numbers_[body_.block(branch, 1).yields[i]]});
    }
  }

  void numberLoop(Value loop, uint32_t loops) {
    const ir::Block& block = body_.block(loop);
    if (loops == 0) outermost_ = body_[loop].blocks[0];
    for (uint32_t i = 0; i < block.params.size(); ++i)
      numbers_[block.params[i]] =
          numberOf(Op::Param, {loops, numbers_[body_.operand(loop, i)], before_[block.yields[i + 1]]});
    number(body_[loop].blocks[0], loops + 1);
    numbers_[loop] = numberOf(Op::Loop, {loops, numbers_[block.yields[0]]});
    for (size_t i = 0; i < block.params.size(); ++i)
      numbers_[ir::Body::result(loop, i)] = numberOf(Op::Result, {numbers_[loop], numbers_[block.yields[i + 1]]});
  }

  void numberInstruction(Value value, uint32_t loops) {
    const ir::Inst& inst = body_[value];
    Key key;
    for (const Value operand : body_.operands(value)) key += static_cast<char32_t>(numbers_[operand]);
    if (ir::isCommutative(inst.op)) std::ranges::sort(key);
    if (inst.op != Op::Select) key += {inst.type.index, static_cast<char32_t>(inst.imm), inst.precise ? U'1' : U'0'};
    if (ir::effectsOf(module_, body_, value) != ir::kPure) {
      if (inst.op != Op::Load) return;
      const auto writesBefore = [&](uint32_t position) {
        return accesses_.writesBefore(body_.operand(value, 0), position);
      };
      if (loops != 0 && writesBefore(nesting_.begin(outermost_)) != writesBefore(nesting_.end(outermost_))) return;
      // A loop that waits for another thread must go on reading.
      key += {static_cast<char32_t>(writesBefore(nesting_.position(value))), loops};
    }
    numbers_[value] = numberOf(inst.op, std::move(key));
  }

  const ir::Module& module_;
  const ir::Body& body_;
  const ir::Nesting& nesting_;
  const Accesses& accesses_;
  Numbers numbers_, before_;
  std::unordered_map<Key, uint32_t> known_;
  ir::BlockId outermost_;  // Of the loops around the code at hand.
};

}  // namespace

std::optional<Numbers> numberValues(const ir::Module& module, const ir::Body& body, const ir::Nesting& nesting,
                                    const Accesses& accesses) {
  return Numberer(module, body, nesting, accesses).run();
}

}  // namespace ombre::opt
