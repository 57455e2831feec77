// spirv_asm is interpreted only as far as the library uses it for results that every device agrees on.

#include <algorithm>

#include "analysis/oracle/machine.h"

namespace ombre::oracle {
namespace {

/// Whether it does more than pass a value along.
bool computes(const ir::AsmInstruction& it) {
  constexpr std::array kPassing{"OpCapability", "OpCopyObject"};
  return std::ranges::count(kPassing, it.opcode) == 0;
}

}  // namespace

void Machine::assembly(Activation& frame, ir::Value value, uint32_t thread) {
  const std::vector<ir::AsmInstruction>& all = module_.assemblies[frame.body[value].imm].instructions;
  const auto operation = std::ranges::find_if(all, computes);
  const std::span<Cell> out = frame.out(value, thread);
  const ir::Values operands = frame.body.operands(value);
  const bool isSole = std::ranges::count_if(all, computes) == 1;
  const ir::TypeId given = operands.size() == 1 ? frame.body.type(operands[0]) : ir::TypeId();
  if (operation == all.end() && given == frame.body.type(value)) {
    std::ranges::copy(frame.in(operands[0], thread), out.begin());
  } else if (isSole && given == ir::kU32 &&
             std::ranges::count(operation->operands, "UnpackHalf2x16", &ir::AsmOperand::text) > 0) {
    const uint64_t packed = frame.in(operands[0], thread)[0].value.bits;
    for (size_t i = 0; i < out.size(); ++i)
      out[i] = Cell::ofFloat(ir::kF32, ir::Scalar::decode(ir::kF16, packed >> 16 * i & UINT16_MAX).asFloat());
  } else {
    throw Halt(Trouble::Kind::Unsupported, "it uses `spirv_asm`, or a built-in that is written in it");
  }
}

void Machine::stageOperation(Activation& frame, ir::Value value, uint32_t thread) {
  if (frame.body.op(value) != ir::Op::IsHelper)
    throw Halt(Trouble::Kind::Unsupported, "it uses a descriptor's handle, a ray query or a graphics stage's built-in");
  frame.out(value, thread)[0] = {{ir::kBool, 0}};
}

}  // namespace ombre::oracle
