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

Word quadRead(Code& code, const ir::Body& body, ir::Value shuffle, Word value) {
  if (code.stage() != Stage::Fragment) return 0;
  constexpr uint32_t kWithinQuad = 3;
  ir::Value lane = body.operand(shuffle, 1);
  // Takes an operation with a constant off the lane, and gives the constant.
  const auto peel = [&](ir::Op op) -> std::optional<uint32_t> {
    if (body.op(lane) != op || body.op(body.operand(lane, 1)) != ir::Op::Const) return std::nullopt;
    const auto constant = static_cast<uint32_t>(body[body.operand(lane, 1)].imm);
    lane = body.operand(lane, 0);
    return constant;
  };
  const std::optional<uint32_t> flipped = peel(ir::Op::Xor);
  const uint32_t which = flipped ? *flipped : peel(ir::Op::Or).value_or(0);
  const bool staysInQuad = flipped ? which != 0 : peel(ir::Op::And) == ~kWithinQuad;
  if (!staysInQuad || which > kWithinQuad || body.op(lane) != ir::Op::LaneIndex) return 0;
  code.writer().require(spv::CapabilityGroupNonUniformQuad);
  const Word scope = code.types().u32(spv::ScopeSubgroup);
  const Word where = code.types().u32(flipped ? which - 1 : which);
  return code.op(flipped ? spv::OpGroupNonUniformQuadSwap : spv::OpGroupNonUniformQuadBroadcast, body.type(shuffle),
                 {scope, value, where});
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
