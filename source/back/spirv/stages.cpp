#include "back/spirv/stages.h"

namespace ombre::spirv {
namespace {

/// Such an instruction ends its block, and the IR goes on, so it gets a branch that is always taken.
void endInvocation(Code& code, spv::Op op, Words operands = {}) {
  const Word last = code.writer().newId();
  const Word after = code.writer().newId();
  code.add(spv::OpSelectionMerge, {after, spv::SelectionControlMaskNone});
  code.add(spv::OpBranchConditional, {code.types().constant({ir::kBool, 1}), last, after});
  code.label(last);
  code.add(op, {}, operands);
  code.label(after);
}

}  // namespace

Word quadSlope(Code& code, Word value, ir::QuadSlopeKind kind) {
  static_assert(spv::OpFwidthCoarse - spv::OpDPdx == static_cast<int>(ir::QuadSlopeKind::CoarseWidth));
  code.requireQuads("a slope across pixels");
  if (kind >= ir::QuadSlopeKind::FineX) code.writer().require(spv::CapabilityDerivativeControl);
  return code.op(static_cast<spv::Op>(spv::OpDPdx + static_cast<int>(kind)), ir::kF32, {value});
}

void discard(Code& code) {
  code.requireStage(ir::setOf(Stage::Fragment), "`discard`");
  if (!code.demotes()) return endInvocation(code, spv::OpKill);
  code.writer().require(spv::CapabilityDemoteToHelperInvocation);
  code.add(spv::OpDemoteToHelperInvocation, {});
}

Word isHelper(Code& code) {
  if (code.stage() != Stage::Fragment) return code.types().constant({ir::kBool, 0});
  code.writer().require(spv::CapabilityDemoteToHelperInvocation);
  return code.op(spv::OpIsHelperInvocationEXT, ir::kBool, {});
}

void dispatchMesh(Code& code, Words operands) {
  code.requireStage(ir::setOf(Stage::Task), "`DispatchMesh`");
  endInvocation(code, spv::OpEmitMeshTasksEXT, operands);
}

}  // namespace ombre::spirv
