#pragma once

#include "ir/flow.h"

// The derivative of each operation, written once for both modes.

namespace ombre::autodiff {

constexpr size_t kMostOperands = 3;

/// An instruction's operands and result, as new code can use them.
struct Primal {
  ir::Op op;
  std::array<ir::Value, kMostOperands> operands;
  ir::Value result;
};

/// Whether the operation can pass a derivative from this operand, if that and its result are floats.
bool hasPartial(ir::Op op, size_t operand);

/// What `applyPartial` reads in reverse mode: a bit for each operand, and kReadsResult. It is found by running the
/// rule.
uint32_t partialReads(ir::Op op, size_t operand);
constexpr uint32_t kReadsResult = 1 << kMostOperands;

enum class Mode : uint8_t {
  Forward,
  Reverse,
  ForwardForReverse,  // Tangents that stand in for adjoints: a zero slope stops what no adjoint would get past.
};

/// The partial derivative by one operand, times `seed`: that operand's tangent, or the result's adjoint. The modes
/// differ where values cross lanes, and in which zero overrules an infinity: the seed's, or the slope's.
ir::Value applyPartial(ir::FlowBuilder& b, const Primal& primal, size_t operand, ir::Value seed, Mode mode);

}  // namespace ombre::autodiff
