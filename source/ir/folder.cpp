#include "ir/folder.h"

#include <algorithm>

#include "ir/conditions.h"
#include "ir/effects.h"

namespace ombre::ir {
namespace {

constexpr size_t kMostAssumptions = 64;  // From one condition.

size_t hashOf(Op op, TypeId type, Values operands, uint64_t imm) {
  constexpr uint64_t kMultiplier = 0x9E3779B97F4A7C15;
  uint64_t hash = (static_cast<uint64_t>(op) << 32 | type.index) ^ imm << 40;
  for (const Value operand : operands) hash = (hash ^ operand.index) * kMultiplier + 1;
  return hash * kMultiplier >> 32;
}

}  // namespace

Folder::Folder(Module& module, Body& body) : Builder(module, body), computed_(1024) {
  depths_.resize(body.blocks.size());
  levels_.push_back({Nest::Wall, 0, 0});
}

bool Folder::isNumber(Value value, double number) const {
  const std::optional<Scalar> scalar = constantOf(value);
  if (!scalar || !isScalar(scalar->type)) return false;
  return isFloat(scalar->type) ? scalar->asFloat() == number : static_cast<double>(scalar->asSigned()) == number;
}

Value Folder::emit(Op op, TypeId type, Values operands, uint64_t imm) {
  std::array<Value, 3> few;
  if (operands.size() <= few.size()) {
    for (size_t i = 0; i < operands.size(); ++i) few[i] = resolve(operands[i]);
    const auto rank = [&](Value value) { return body_.op(value) == Op::Const ? Value::kNone : value.index; };
    if (isCommutative(op) && rank(few[0]) > rank(few[1])) std::swap(few[0], few[1]);
    operands = Values(few.data(), operands.size());
  }
  if (const Value simpler = simplified(*this, op, type, operands, imm)) return simpler;
  const uint8_t effects = effectsOf(module_, body_, op, operands, imm);
  if (effects == kPure) return emitPure(op, type, operands, imm);
  if (op == Op::Load || op == Op::Store) {
    if (const Value var = varOf(body_, operands[0])) return emitLocalAccess(op, type, operands, var);
  } else if (op == Op::Asm || op == Op::Copy || op == Op::DiffOut) {
    ++epoch_;
  }
  return place(op, type, operands, imm, depth());
}

Value Folder::emitPure(Op op, TypeId type, Values operands, uint64_t imm) {
  if (2 * computedCount_ > computed_.size()) {
    const std::vector<Value> old = std::exchange(computed_, std::vector<Value>(4 * computed_.size()));
    for (const Value each : old)
      if (each) slotFor(body_.op(each), this->type(each), body_.operands(each), body_[each].imm) = each;
  }
  Value& slot = slotFor(op, type, operands, imm);
  if (slot && isVisible(slot)) {
    body_.insts[slot].precise |= precise;
    return resolve(slot);
  }
  computedCount_ += slot ? 0 : 1;
  slot = place(op, type, operands, imm, depthFor(op, type, operands));
  return slot;
}

Value Folder::emitLocalAccess(Op op, TypeId type, Values operands, Value var) {
  const Facts before = factsOf(var);
  if (before.epoch == epoch_ && before.address == operands[0] && (op == Op::Load || before.content == operands[1]))
    return before.content;
  const Value value = place(op, type, operands, 0, depth());
  Facts& after = factsOf(var);
  after.epoch = epoch_;
  after.address = operands[0];
  after.content = op == Op::Load ? value : operands[1];
  return value;
}

Value& Folder::slotFor(Op op, TypeId type, Values operands, uint64_t imm) {
  for (size_t at = hashOf(op, type, operands, imm);; ++at) {
    Value& slot = computed_[at & (computed_.size() - 1)];
    if (!slot) return slot;
    const Inst& inst = body_[slot];
    if (inst.op == op && inst.type == type && inst.imm == imm && std::ranges::equal(body_.operands(slot), operands))
      return slot;
  }
}

uint32_t Folder::depthFor(Op op, TypeId type, Values operands) {
  uint32_t best = depth();
  if (levels_[best].loopDepth == 0) return best;
  uint32_t needed = 0;
  for (const Value operand : operands) needed = std::max(needed, depthOf(operand));
  // A loop runs at least once, so anything may leave it. Leaving a branch on the way is speculation.
  for (uint32_t loop = levels_[best].loopDepth; loop > needed; loop = levels_[best].loopDepth) {
    if (loop != best && !isSpeculatable(module_, body_, op, type, operands)) break;
    best = loop - 1;
  }
  return best;
}

Value Folder::place(Op op, TypeId type, Values operands, uint64_t imm, uint32_t atDepth) {
  const Value value = create(op, type, operands, imm);
  body_.blocks[open_[atDepth]].insts.push_back(value);
  setHome(value, open_[atDepth]);
  return value;
}

void Folder::enter(Nest nest) {
  const uint32_t around = nest == Nest::Wall ? 0 : levels_.back().loopDepth;
  open();
  depths_.add(depth());
  levels_.push_back({nest, static_cast<uint32_t>(assumptions_.size()), nest == Nest::Loop ? depth() : around});
  ++epoch_;
}

BlockId Folder::leave(Values yields) {
  for (; assumptions_.size() > levels_.back().firstAssumption; assumptions_.pop_back())
    factsOf(assumptions_.back()).truth.reset();
  levels_.pop_back();
  depths_[current()] = kClosed;
  ++epoch_;
  return close(yields);
}

std::optional<bool> Folder::truthOf(Value condition) {
  return body_.op(condition) == Op::Const ? body_[condition].imm != 0 : factsOf(condition).truth;
}

void Folder::assume(Value condition, bool truth) {
  if (truthOf(condition) || assumptions_.size() == levels_.back().firstAssumption + kMostAssumptions) return;
  factsOf(condition).truth = truth;
  assumptions_.push_back(condition);
  forEachImplied(
      body_, condition, truth, [&](Value each) { return truthOf(each); },
      [&](Value each, bool its) { assume(each, its); });
}

Value Folder::resolve(Value value) {
  if (assumptions_.empty()) return value;
  for (Value chosen = value; chosen; chosen = choiceOf(body_, chosen, [&](Value each) { return truthOf(each); }))
    if (isVisible(chosen)) value = chosen;
  const std::optional<bool> truth = factsOf(value).truth;
  return truth ? boolean(*truth) : value;
}

void Folder::splice(BlockId block) {
  for (const Value value : body_[block].insts) {
    body_.blocks[current()].insts.push_back(value);
    setHome(value, current());
  }
}

}  // namespace ombre::ir
