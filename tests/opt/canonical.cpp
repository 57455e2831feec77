#include "canonical.h"

#include <algorithm>

#include "ir/effects.h"
#include "ir/nesting.h"

namespace ombre::test {
namespace {

using ir::Op;
using ir::Value;

class Canonicaliser {
 public:
  Canonicaliser(const ir::Module& module, ir::Body& body)
      : module_(module), body_(body), nesting_(body), keys_(body.insts.size()), placed_(body.insts.size()) {}

  void order(ir::BlockId block) {
    for (const Value param : body_[block].params) keys_[param] = ++fixed_;
    for (const Value value : std::exchange(body_.blocks[block].insts, {}))
      if (ir::effectsOf(module_, body_, value) != ir::kPure) place(value);
    for (const Value value : body_[block].yields) place(value);
  }

 private:
  /// A hash of what the value is computed from. Commutative operands are sorted by it on the way.
  uint64_t keyOf(Value value) {
    if (keys_[value] != 0) return keys_[value];
    const ir::Inst& inst = body_[value];
    const auto operands = std::span(body_.operandPool).subspan(inst.firstOperand, inst.operandCount);
    if (ir::isCommutative(inst.op))
      std::ranges::sort(operands, {}, [&](Value each) { return body_.op(each) == Op::Const ? ~0ULL : keyOf(each); });
    uint64_t key = inst.imm;
    const auto mix = [&](uint64_t part) { key = key * 1'000'003 + part; };
    for (const char letter : ir::info(inst.op).text) mix(letter);
    for (const Value operand : operands) mix(keyOf(operand));
    return keys_[value] = key;
  }

  void place(Value value) {
    const Op op = body_.op(value);
    if (!nesting_.blockOf(value) || op == Op::Param || op == Op::Result || placed_[value]) return;
    placed_[value] = true;
    // Which function this differentiates is a number that changes with the library.
    if (op == Op::Forward || op == Op::Reverse)
      body_.insts[value].imm = ir::DerivativeOf::unpack(body_[value].imm).level;
    keyOf(value);
    for (const Value operand : body_.operands(value)) place(operand);
    for (const ir::BlockId inner : body_[value].blocks)
      if (inner) order(inner);
    if (ir::effectsOf(module_, body_, value) != ir::kPure) keys_[value] = ++fixed_;
    for (size_t i = 0; i < body_.resultCount(value); ++i) keys_[ir::Body::result(value, i)] = ++fixed_;
    body_.blocks[nesting_.blockOf(value)].insts.push_back(value);
  }

  const ir::Module& module_;
  ir::Body& body_;
  ir::Nesting nesting_;
  Table<Value, uint64_t> keys_;
  Table<Value, bool> placed_;
  uint64_t fixed_ = 0;  // Counts the values whose order is given.
};

}  // namespace

void canonicalise(const ir::Module& module, ir::Body& body) { Canonicaliser(module, body).order(body.entry); }

}  // namespace ombre::test
