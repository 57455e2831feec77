// The gradients of DiffBuffers. They serve the outermost derivative, whose shifts rest in the gradient buffer's cells.

#include <algorithm>

#include "analysis/oracle/machine.h"

namespace ombre::oracle {

void Machine::exchange(Exchange how, Address gradient, ir::TypeId type, std::span<Cell> cells, uint32_t thread) {
  if (!options_.differentiated) return;
  constexpr std::array kTouches{Touch::Read, Touch::Write, Touch::Atomic};
  for (const Link link : shapes_.links(type)) {
    if (gradient.memory == local_) throw Halt(Trouble::Kind::Unsupported, "it keeps a buffer's gradient in a variable");
    Cell& home = reach(gradient + link.primal, 1, thread, kTouches.at(static_cast<size_t>(how)))[0];
    Cell& cell = cells[link.primal];
    state_.memories[gradient.memory].uses[gradient.cell + link.primal] |= kHoldsDerivative;
    if (how == Exchange::Read) {
      cell.shifts = home.shifts;
    } else if (how == Exchange::Write || !home.shifts) {
      home.shifts = cell.shifts;
    } else {
      std::vector<double> sums(std::max(home.worlds(), cell.worlds()));
      for (size_t world = 0; world < sums.size(); ++world) sums[world] = home.shift(world) + cell.shift(world);
      home.setShifts(std::move(sums));
    }
  }
}

/// DiffIn, DiffOut and WithGradients.
void Machine::exchangeDerivative(Activation& frame, ir::Value value, uint32_t thread) {
  const std::span<const Cell> given = frame.operand(value, 0, thread);
  const Address gradient = Address::of(frame.operand(value, 1, thread)[0]);
  const ir::TypeId type = frame.body.type(frame.body.operand(value, 0));
  if (frame.body.op(value) == ir::Op::WithGradients) {
    diffBuffers_[Address::of(given[0]).memory] = {Address::of(given[0]), gradient};
  } else if (frame.body.op(value) == ir::Op::DiffOut) {
    Cells written(given.begin(), given.end());
    exchange(Exchange::Write, gradient, type, written, thread);
  } else {
    const std::span<Cell> out = frame.out(value, thread);
    std::ranges::copy(given, out.begin());
    if (frame.regard != Regard::Still) exchange(Exchange::Read, gradient, type, out, thread);
  }
}

void Machine::exchangeBeside(Exchange how, Address values, ir::TypeId type, std::span<Cell> cells, uint32_t thread) {
  const auto found = diffBuffers_.find(values.memory);
  if (found == diffBuffers_.end() || values.cell < found->second.first.cell) return;
  exchange(how, found->second.second + (values.cell - found->second.first.cell), type, cells, thread);
  if (how != Exchange::Read) markTakenBack(values, cells.size());
}

void Machine::markTakenBack(Address at, size_t count) {
  if (nesting_ > 0) throw Halt(Trouble::Kind::Unsupported, "it writes an `RWDiffBuffer` within a nested derivative");
  for (size_t i = 0; at.memory != local_ && i < count; ++i) state_.memories[at.memory].uses[at.cell + i] |= kTakenBack;
}

}  // namespace ombre::oracle
