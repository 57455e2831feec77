#include <algorithm>

#include "analysis/oracle/machine.h"
#include "base/limits.h"

namespace ombre::oracle {
namespace {

/// A cell as it reads through a pointer or view of another type.
void reinterpret(Cell& cell, ir::TypeId type) {
  const ir::TypeId held = cell.value.type;
  if (!ir::isScalar(held) && !ir::isScalar(type)) return;
  if (!ir::isScalar(held) || !ir::isScalar(type) || ir::bitWidth(held) != ir::bitWidth(type) || cell.shifts)
    throw Halt(Trouble::Kind::Unsupported, "it reads memory as another type than the one that it holds");
  cell = {ir::Scalar::decode(type, cell.value.encode())};
}

ir::Op arithmeticOf(ir::Op atomic) {
  switch (atomic) {
    case ir::Op::AtomicAdd: return ir::Op::Add;
    case ir::Op::AtomicMin: return ir::Op::Min;
    case ir::Op::AtomicMax: return ir::Op::Max;
    case ir::Op::AtomicAnd: return ir::Op::And;
    case ir::Op::AtomicOr: return ir::Op::Or;
    default: return ir::Op::Xor;
  }
}

}  // namespace

void Machine::addMemories() {
  for (Memory& memory : state_.memories) memory.uses.assign(memory.cells.size(), 0);
  shared_ = state_.memories.add({});
  local_ = MemoryId(shared_.index + 1);
  for (uint32_t thread = 0; thread < threadCount_; ++thread) state_.memories.add({});
}

void Machine::beginGroup() {
  Cells shared;
  Cells local;
  globalOffsets_ = {};
  for (const ir::Global& global : module_.globals) {
    Cells& home = global.kind == ir::GlobalKind::Shared ? shared : local;
    globalOffsets_.add(static_cast<uint32_t>(home.size()));
    if (global.kind == ir::GlobalKind::SpecConstant) home.push_back({{global.type, global.initial}});
    if (global.space() != ir::Space::Uniform) std::ranges::copy(unset(global.type), std::back_inserter(home));
  }
  state_.memories[shared_].uses.assign(shared.size(), 0);
  state_.memories[shared_].cells = std::move(shared);
  for (uint32_t thread = 0; thread < threadCount_; ++thread)
    state_.memories[MemoryId(local_.index + thread)].cells = local;
  stackTop_ = static_cast<uint32_t>(local.size());
  touches_.clear();
}

Address Machine::addressOf(ir::GlobalId id) const {
  const ir::GlobalKind kind = module_.globals[id].kind;
  if (kind == ir::GlobalKind::Shared) return {shared_, globalOffsets_[id]};
  if (kind == ir::GlobalKind::Static || kind == ir::GlobalKind::SpecConstant) return {local_, globalOffsets_[id]};
  return {id.index < state_.globals.size() ? state_.globals[id] : MemoryId()};
}

Address Machine::allocate(uint32_t cells) {
  const Address at{local_, stackTop_};
  stackTop_ += cells;
  if (stackTop_ > limits::kInterpretedScalars) throw Halt(Trouble::Kind::Unsupported, "its variables are too large");
  for (uint32_t thread = 0; thread < threadCount_; ++thread) {
    Cells& stack = state_.memories[MemoryId(local_.index + thread)].cells;
    if (stack.size() < stackTop_) stack.resize(stackTop_);
  }
  return at;
}

Cells Machine::unset(ir::TypeId type) const {
  Cells cells;
  for (const ir::TypeId leaf : shapes_.leaves(type)) cells.push_back({{leaf, ir::isFloat(leaf) ? kUnsetBits : 0}});
  return cells;
}

std::span<Cell> Machine::reach(Address at, size_t count, uint32_t thread, Touch touch) {
  if (at.memory.index >= state_.memories.size()) throw Halt(Trouble::Kind::Domain, "a pointer is null");
  Memory& memory = state_.memories[at.memory == local_ ? MemoryId(local_.index + thread) : at.memory];
  if (at.cell + count > memory.cells.size())
    throw Halt(Trouble::Kind::PastBuffer, "an index is past the end of a buffer");
  for (size_t i = 0; at.memory != local_ && i < count; ++i) {
    uint8_t& use = memory.uses[at.cell + i];
    if (threadCount_ > 1) noteTouch(at + i, thread, touch);
    if (at.memory == shared_ && touch != Touch::Write && (use & kWritten) == 0)
      throw Halt(Trouble::Kind::UnsetShared, "it reads groupshared memory that it has not written");
    use |= touch == Touch::Read ? kRead : kWritten;
  }
  return {memory.cells.data() + at.cell, count};
}

void Machine::noteTouch(Address at, uint32_t thread, Touch touch) {
  Touches& touches = touches_.try_emplace(uint64_t{at.memory.index} << 32 | at.cell, Touches{thread}).first->second;
  const auto bit = [](Touch kind) { return static_cast<uint8_t>(1U << static_cast<int>(kind)); };
  touches.byOthers |= touches.thread != thread;
  touches.kinds |= bit(touch);
  if (touches.byOthers && touches.kinds != bit(Touch::Read) && touches.kinds != bit(Touch::Atomic))
    throw Halt(Trouble::Kind::Race, "threads share memory with no barrier between them");
}

void Machine::load(Address at, ir::TypeId type, uint32_t thread, std::span<Cell> into, Touch touch) {
  std::ranges::copy(reach(at, into.size(), thread, touch), into.begin());
  if (at.still) holdStill(into);
  if (at.memory == local_) return;
  const std::vector<ir::TypeId>& leaves = shapes_.leaves(type);
  for (size_t i = 0; i < into.size(); ++i) {
    if ((state_.memories[at.memory].uses[at.cell + i] & kHoldsDerivative) != 0) into[i].shifts = nullptr;
    if (into[i].value.type != leaves[i]) reinterpret(into[i], leaves[i]);
  }
}

Cells Machine::load(Address at, ir::TypeId type, uint32_t thread) {
  Cells cells(shapes_.size(type));
  load(at, type, thread, cells);
  return cells;
}

void Machine::store(Address at, std::span<const Cell> cells, uint32_t thread, Touch touch) {
  const std::span<Cell> target = reach(at, cells.size(), thread, touch);
  std::ranges::copy(cells, target.begin());
  if (at.still) holdStill(target);
}

void Machine::atomic(Activation& frame, ir::Value value, uint32_t thread) {
  const ir::Inst& inst = frame.body[value];
  Address at = Address::of(frame.operand(value, 0, thread)[0]);
  Cell given = frame.operand(value, inst.operandCount - 1, thread)[0];
  if (std::exchange(at.still, false) || frame.regard == Regard::Still) given.shifts = nullptr;
  if (inst.op == ir::Op::AtomicAdd && frame.regard != Regard::Ruled)
    exchangeBeside(Exchange::Add, at, inst.type, {&given, 1}, thread);
  if (inst.op != ir::Op::AtomicStore) {
    const std::span<Cell> old = frame.out(value, thread);
    load(at, inst.type, thread, old, Touch::Atomic);
    if (inst.op == ir::Op::AtomicLoad) return;
    if (inst.op == ir::Op::AtomicCompareExchange) {
      if (old[0].value.bits != frame.operand(value, 1, thread)[0].value.bits) return;
    } else if (inst.op != ir::Op::AtomicExchange) {
      given = arithmetic_.apply(arithmeticOf(inst.op), old[0], given);
    }
  }
  store(at, {&given, 1}, thread, Touch::Atomic);
}

}  // namespace ombre::oracle
