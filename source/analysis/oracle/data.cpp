#include <fmt/format.h>

#include <algorithm>

#include "analysis/oracle/machine.h"

namespace ombre::oracle {

using ir::Op;

/// Runs an instruction that concerns one thread alone.
void Machine::compute(Activation& frame, ir::Value value, uint32_t thread) {
  const ir::Inst& inst = frame.body[value];
  if (ir::isArithmetic(inst.op)) return componentwise(frame, value, thread);
  if (ir::isAtomic(inst.op)) return atomic(frame, value, thread);
  const std::span<Cell> out = frame.out(value, thread);
  switch (inst.op) {
    case Op::Construct: {
      auto next = out.begin();
      for (const ir::Value part : frame.body.operands(value))
        next = std::ranges::copy(frame.in(part, thread), next).out;
      return;
    }
    case Op::Extract: {
      const uint64_t first =
          partOffset(frame.body.type(frame.body.operand(value, 0)), frame.operand(value, 1, thread)[0]);
      std::ranges::copy(frame.operand(value, 0, thread).subspan(first, out.size()), out.begin());
      return;
    }
    case Op::Watch:
    case Op::Detach:
      std::copy_n(frame.operand(value, 0, thread).begin(), out.size(), out.begin());
      if (inst.op == Op::Watch || frame.regard == Regard::Ruled || ir::Marker::unpack(inst.imm).cut != ir::Cut::Stated)
        return;
      holdStill(out);
      if (types_[inst.type].kind == ir::Kind::Ref && types_[inst.type].space != ir::Space::Device)
        out[0] = Address::of(out[0]).heldStill().as(inst.type);
      return;
    case Op::Asm:
      return assembly(frame, value, thread);
      // clang-format off
    OMBRE_IR_CASES(TEXTURE) return texture(frame, value, thread);
    OMBRE_IR_CASES(STAGE) return stageOperation(frame, value, thread);
    // clang-format on
    case Op::Load:
    case Op::Store:
    case Op::DiffStore: return transfer(frame, value, thread);
    case Op::WithGradients:
    case Op::DiffIn:
    case Op::DiffOut: return exchangeDerivative(frame, value, thread);
    default: out[0] = scalar(frame, value, thread);
  }
}

void Machine::transfer(Activation& frame, ir::Value value, uint32_t thread) {
  const ir::Inst& inst = frame.body[value];
  Address at = Address::of(frame.operand(value, 0, thread)[0]);
  at.still |= frame.regard == Regard::Still;
  if (inst.op == Op::Load) {
    load(at, inst.type, thread, frame.out(value, thread));
    if (!at.still) exchangeBeside(Exchange::Read, at, inst.type, frame.out(value, thread), thread);
    return;
  }
  const std::span<const Cell> cells = frame.operand(value, 1, thread);
  store(at, cells, thread);
  if (inst.op == Op::DiffStore) markTakenBack(at, cells.size());
  if (inst.op == Op::Store && !diffBuffers_.empty() && frame.regard != Regard::Ruled) {
    Cells written(cells.begin(), cells.end());
    exchangeBeside(Exchange::Write, at, frame.body.type(frame.body.operand(value, 1)), written, thread);
  }
  if (Memory& memory = state_.memories[at.memory]; memory.paired && frame.regard == Regard::Ruled) {
    for (size_t i = 0; i < cells.size(); ++i) memory.uses[at.cell + i] |= kWrittenByRule;
  }
}

void Machine::componentwise(Activation& frame, ir::Value value, uint32_t thread) {
  const ir::Inst& inst = frame.body[value];
  const std::span<Cell> out = frame.out(value, thread);
  std::array<std::span<const Cell>, 3> in;
  for (uint32_t i = 0; i < inst.operandCount; ++i) in.at(i) = frame.operand(value, i, thread);
  if (inst.op == Op::Select) {
    for (size_t i = 0; i < out.size(); ++i) out[i] = in[in[0][i % in[0].size()].value.bits != 0 ? 1 : 2][i];
    return;
  }
  const ir::TypeId result = types_.scalarOf(inst.type);
  if (inst.op == Op::Bitcast) {
    const bool fromPointer = !ir::isScalar(in[0][0].value.type);
    if (fromPointer == ir::isScalar(result))
      throw Halt(Trouble::Kind::Unsupported, "it converts between a pointer and an integer");
    if (fromPointer) {
      out[0] = Address::of(in[0][0]).as(result);
      return;
    }
    if (frame.regard == Regard::Ruled && std::ranges::any_of(in[0], [](const Cell& cell) { return cell.worlds() > 1; }))
      throw Halt(Trouble::Kind::Unsupported, "a function with a custom rule works on the bits of a float");
  }
  for (size_t i = 0; i < out.size(); ++i) {
    std::array<const Cell*, 3> operands{};
    for (uint32_t k = 0; k < inst.operandCount; ++k) operands[k] = &in[k][i];
    out[i] = arithmetic_.apply(inst.op, result, {operands.data(), inst.operandCount});
  }
}

uint64_t Machine::partOffset(ir::TypeId aggregate, const Cell& index) const {
  const uint32_t count = types_.partCount(aggregate);
  if (index.value.bits >= (count == 0 ? INT32_MAX : count))
    throw Halt(Trouble::Kind::Domain, fmt::format("the index {} is out of range", index.value.asSigned()));
  return shapes_.offset(aggregate, index.value.bits);
}

/// The operations that give an address, or a fact about a buffer or the thread.
Cell Machine::scalar(Activation& frame, ir::Value value, uint32_t thread) {
  const ir::Inst& inst = frame.body[value];
  if (inst.op == Op::Var) {
    const Address at{local_, frame.firstVariable + frame.plan.variables[value]};
    store(at, unset(types_[inst.type].element), thread);
    return at.as(inst.type);
  }
  const Cell first = inst.operandCount == 0 ? Cell{} : frame.operand(value, 0, thread)[0];
  if (ir::isThreadId(inst.op)) return {{ir::kU32, builtin(inst.op, first.value.bits, thread)}};

  const Address at = Address::of(first);
  const ir::TypeId pointee =
      inst.operandCount == 0 ? ir::kVoid : types_[frame.body.type(frame.body.operand(value, 0))].element;
  const auto moved = [&](uint64_t cells) {
    if (at.cell + cells > INT32_MAX) throw Halt(Trouble::Kind::Domain, "an address is out of range");
    return (at + cells).as(inst.type);
  };
  switch (inst.op) {
    case Op::Access: return moved(partOffset(pointee, frame.operand(value, 1, thread)[0]));
    case Op::Offset: return moved(frame.operand(value, 1, thread)[0].value.bits * shapes_.size(pointee));
    case Op::View:
      if (ir::bitWidth(types_[types_[inst.type].element].element) != 32) break;
      [[fallthrough]];
    case Op::AsBuffer:
    case Op::Contents: return at.as(inst.type);
    case Op::Length: {
      const size_t cells = at.memory ? state_.memories[at.memory].cells.size() - at.cell : 0;
      return {{ir::kU32, cells / std::max(shapes_.size(types_[pointee].element), 1U)}};
    }
    case Op::Stride:
      if (!ir::isScalar(types_[pointee].element)) return Cell::unknown();
      return {{ir::kU32, ir::bitWidth(types_[pointee].element) / 8}};
    default: break;
  }
  throw Halt(Trouble::Kind::Unsupported, "it depends on how a buffer's bytes are laid out");
}

uint32_t Machine::builtin(Op op, uint64_t axis, uint32_t thread) const {
  switch (op) {
    case Op::GroupCount: return axis == 0 ? options_.groups : 1;
    case Op::GroupSize: return entry_.groupSize.at(axis);
    case Op::LaneIndex: return thread % options_.subgroupSize;
    case Op::LaneCount: return options_.subgroupSize;
    default: return threadId(op, axis, entry_.groupSize, group_, thread);
  }
}

uint32_t threadId(Op which, uint64_t axis, const std::array<uint32_t, 3>& size, uint32_t group, uint32_t thread) {
  if (which == Op::GroupIndex) return thread;
  const std::array<uint32_t, 3> within{thread % size[0], thread / size[0] % size[1], thread / size[0] / size[1]};
  if (axis != 0) group = 0;
  if (which == Op::GroupId) return group;
  return within.at(axis) + (which == Op::DispatchThreadId ? group * size[0] : 0);
}

}  // namespace ombre::oracle
