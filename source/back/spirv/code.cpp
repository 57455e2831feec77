#include "back/spirv/code.h"

#include <fmt/format.h>

#include "back/spirv/grammar.h"
#include "base/diagnostics.h"

namespace ombre::spirv {

Code::Code(Writer& writer, TypeTable& types, const ir::EntryPoint& entry, bool demotes)
    : writer_(writer),
      types_(types),
      entry_(entry),
      demotes_(demotes),
      id_(writer.newId()),
      firstLabel_(writer.newId()),
      label_(firstLabel_) {
  for (const ir::ExecutionMode& each : entry.modes) addMode(each);
}

void Code::requireStage(ir::Stages stages, std::string_view what) const {
  if (ir::isIn(stage(), stages)) return;
  throw Refusal({}, fmt::format("{} is for {} shaders, and `{}` is a {} shader", what, ir::namesOf(stages), entry_.name,
                                ir::info(stage()).name));
}

void Code::requireQuads(std::string_view what) {
  requireStage(ir::setOf(Stage::Fragment, Stage::Compute), what);
  if (stage() == Stage::Fragment) return;
  const auto [x, y, z] = entry_.groupSize;
  const bool isLinear = modes_.contains("DerivativeGroupLinearNV");
  if (isLinear ? x * y * z % 4 != 0 : x % 2 != 0 || y % 2 != 0) {
    throw Refusal({}, fmt::format("{} needs a fragment shader, or a work group of whole quads: an even size along x "
                                  "and y, or a multiple of 4 threads with [DerivativeGroupLinear]",
                                  what));
  }
  if (!isLinear) addMode({"DerivativeGroupQuadsNV"});
}

void Code::addMode(const ir::ExecutionMode& mode) {
  if (!modes_.insert(mode.name).second) return;
  if (mode.name == "DerivativeGroupQuadsNV") writer_.require(spv::CapabilityComputeDerivativeGroupQuadsNV);
  if (mode.name == "DerivativeGroupLinearNV") writer_.require(spv::CapabilityComputeDerivativeGroupLinearNV);
  if (mode.name == "QuadDerivativesKHR" || mode.name == "RequireFullQuadsKHR")
    writer_.require(enumerant<spv::Capability>("Capability", "QuadControlKHR"));
  const Word operand = mode.operand.value_or(0);
  writer_[Section::ExecutionModes].add(spv::OpExecutionMode, {id_, enumerantValue("ExecutionMode", mode.name)},
                                       Words(&operand, mode.operand ? 1 : 0));
}

Word Code::op(spv::Op op, Word type, Words operands) {
  const Word id = writer_.newId();
  body_.add(op, {type, id}, operands);
  return id;
}

Word Code::glsl(GLSLstd450 function, ir::TypeId type, Words operands) {
  if (glsl_ == 0) glsl_ = writer_.import("GLSL.std.450");
  const Word id = writer_.newId();
  body_.add(spv::OpExtInst, {types_.value(type), id, glsl_, function}, operands);
  return id;
}

void Code::label(Word id) {
  body_.add(spv::OpLabel, {id});
  label_ = id;
}

OpenLoop Code::beginLoop(std::span<const Typed> initial, spv::LoopControlMask control) {
  OpenLoop loop{writer_.newId(), writer_.newId(), writer_.newId()};
  const Word before = label_;
  add(spv::OpBranch, {loop.header});
  label(loop.header);
  loop.firstPhi = body_.size();
  for (const Typed& each : initial) loop.params.push_back(op(spv::OpPhi, each.type, {each.id, before, 0, loop.again}));
  const Word inside = writer_.newId();
  add(spv::OpLoopMerge, {loop.exit, loop.again, control});
  add(spv::OpBranch, {inside});
  label(inside);
  return loop;
}

void Code::leaveUnless(const OpenLoop& loop, Word condition) {
  const Word rest = writer_.newId();
  add(spv::OpBranchConditional, {condition, rest, loop.exit});
  label(rest);
}

// The continue block is empty, which is the shape that drivers' loop analyses know best.
void Code::endLoop(const OpenLoop& loop, Words next) {
  constexpr size_t kPhiWords = 7;
  constexpr size_t kSecondValue = 5;
  for (size_t i = 0; i < next.size(); ++i) body_[loop.firstPhi + i * kPhiWords + kSecondValue] = next[i];
  add(spv::OpBranch, {loop.again});
  label(loop.again);
  add(spv::OpBranch, {loop.header});
  label(loop.exit);
}

void Code::finish() {
  const Word nothing = types_.value(ir::kVoid);
  const Word signature = writer_.type(spv::OpTypeFunction, {nothing});
  Stream& out = writer_[Section::Functions];
  out.add(spv::OpFunction, {nothing, id_, spv::FunctionControlMaskNone, signature});
  out.add(spv::OpLabel, {firstLabel_});
  add(spv::OpReturn, {});
  add(spv::OpFunctionEnd, {});
  for (const Stream* part : {&variables_, &prologue_, &body_}) out.append(*part);
}

}  // namespace ombre::spirv
