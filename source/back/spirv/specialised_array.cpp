#include "back/spirv/specialised_array.h"

#include <algorithm>

namespace ombre::spirv {
namespace {

struct LengthOp {
  ir::Op op;
  spv::Op ofSigned;
  spv::Op ofUnsigned;
};

/// For the least and the greatest, the test that picks the first operand.
constexpr LengthOp kLengthOps[] = {
    {ir::Op::Add, spv::OpIAdd, spv::OpIAdd},
    {ir::Op::Sub, spv::OpISub, spv::OpISub},
    {ir::Op::Mul, spv::OpIMul, spv::OpIMul},
    {ir::Op::Div, spv::OpSDiv, spv::OpUDiv},
    {ir::Op::Rem, spv::OpSRem, spv::OpUMod},
    {ir::Op::Neg, spv::OpSNegate, spv::OpSNegate},
    {ir::Op::Not, spv::OpNot, spv::OpNot},
    {ir::Op::And, spv::OpBitwiseAnd, spv::OpBitwiseAnd},
    {ir::Op::Or, spv::OpBitwiseOr, spv::OpBitwiseOr},
    {ir::Op::Xor, spv::OpBitwiseXor, spv::OpBitwiseXor},
    {ir::Op::Shl, spv::OpShiftLeftLogical, spv::OpShiftLeftLogical},
    {ir::Op::Shr, spv::OpShiftRightArithmetic, spv::OpShiftRightLogical},
    {ir::Op::Min, spv::OpSLessThan, spv::OpULessThan},
    {ir::Op::Max, spv::OpSGreaterThan, spv::OpUGreaterThan},
};

}  // namespace

Word specialisedArray(const ir::Global& array, Floats floats, Variables& variables, TypeTable& types, Writer& writer) {
  const auto apply = [&](spv::Op op, std::vector<Word> operands, ir::TypeId result = ir::kU32) {
    operands.insert(operands.begin(), op);
    return writer.constant(spv::OpSpecConstantOp, types.value(result), operands);
  };
  std::vector<Word> stack;
  for (const ir::LengthStep& step : array.length) {
    if (step.op == ir::Op::Const) {
      stack.push_back(types.u32(step.leaf));
    } else if (step.op == ir::Op::Global) {
      const Word constant = variables.specConstant(ir::GlobalId(step.leaf));
      stack.push_back(step.isSigned ? apply(spv::OpIAdd, {constant, types.u32(0)}) : constant);
    } else {
      const LengthOp& row = *std::ranges::find(kLengthOps, step.op, &LengthOp::op);
      const spv::Op op = step.isSigned ? row.ofSigned : row.ofUnsigned;
      const std::vector<Word> operands(stack.end() - ir::info(step.op).operands, stack.end());
      stack.resize(stack.size() - operands.size());
      const bool picks = step.op == ir::Op::Min || step.op == ir::Op::Max;
      stack.push_back(picks ? apply(spv::OpSelect, {apply(op, operands, ir::kBool), operands[0], operands[1]})
                            : apply(op, operands));
    }
  }
  return writer.type(spv::OpTypeArray, {types.value(types.ir()[array.type].element, floats), stack.back()});
}

}  // namespace ombre::spirv
