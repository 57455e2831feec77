#include "back/spirv/emit.h"

#include <fmt/format.h>

#include <algorithm>

#include "back/spirv/body.h"
#include "back/spirv/grammar.h"
#include "back/spirv/memory_model.h"
#include "back/spirv/reconvergence.h"
#include "ir/effects.h"
#include "ir/nesting.h"
#include "ir/reach.h"

namespace ombre::spirv {
namespace {

void declareGroupSize(const ir::EntryPoint& entry, Code& code, Variables& variables) {
  Stream& out = code.writer()[Section::ExecutionModes];
  if (std::ranges::count(entry.groupSizeConstants, ir::GlobalId()) == 3)
    return out.add(spv::OpExecutionMode, {code.id(), spv::ExecutionModeLocalSize}, entry.groupSize);
  std::array<Word, 3> sizes{};
  for (size_t axis = 0; axis < sizes.size(); ++axis) {
    const ir::GlobalId constant = entry.groupSizeConstants[axis];
    sizes[axis] = constant ? variables.specConstant(constant) : code.types().u32(entry.groupSize[axis]);
  }
  out.add(spv::OpExecutionModeId, {code.id(), spv::ExecutionModeLocalSizeId}, sizes);
}

void declareReconvergence(Code& code) {
  code.writer().require(kReconvergenceExtension);
  code.writer()[Section::ExecutionModes].add(spv::OpExecutionMode, {code.id(), kMaximallyReconverges});
}

void preserveNans(Code& code, const CompileOptions& options) {
  Writer& writer = code.writer();
  const Word used = 32 | (writer.has(spv::CapabilityFloat16) ? 16 : 0) | (writer.has(spv::CapabilityFloat64) ? 64 : 0);
  for (const Word width : {16, 32, 64}) {
    if ((options.features.nanPreservingWidths & used & width) == 0) continue;
    if (options.spirvMinorVersion < 4) writer.require("SPV_KHR_float_controls");
    writer.require(spv::CapabilitySignedZeroInfNanPreserve);
    writer[Section::ExecutionModes].add(spv::OpExecutionMode,
                                        {code.id(), spv::ExecutionModeSignedZeroInfNanPreserve, width});
  }
}

void declareDenormals(Code& code, const CompileOptions& options) {
  Writer& writer = code.writer();
  for (const auto& [width, mode] : options.denormals) {
    if (mode == Denormals::Any) continue;
    const bool flushes = mode == Denormals::FlushToZero;
    if (options.spirvMinorVersion < 4) writer.require("SPV_KHR_float_controls");
    writer.require(flushes ? spv::CapabilityDenormFlushToZero : spv::CapabilityDenormPreserve);
    writer[Section::ExecutionModes].add(
        spv::OpExecutionMode,
        {code.id(), flushes ? spv::ExecutionModeDenormFlushToZero : spv::ExecutionModeDenormPreserve, width});
  }
}

/// Groupshared memory cannot be seen as two types, so where its floats are compared and exchanged it holds their bits.
void keepAtomicFloatsAsBits(const ir::Body& body, const ir::Module& module, Variables& variables) {
  for (ir::Value value(0); value.index < body.insts.size(); ++value.index) {
    if (!ir::isAtomic(body.op(value))) continue;
    const ir::Value address = body.operand(value, 0), root = ir::rootOf(body, address);
    if (body.op(root) == ir::Op::Global && module.types[body.type(address)].element == ir::kF32)
      variables.keepAsBits(ir::GlobalId(body[root].imm));
  }
}

void declareEntryPoint(const EntryPointLayout& entry, Code& code, const Variables& variables) {
  std::vector<Word> operands = literal(entry.spirvName);
  for (const auto& [variable, storage] : variables.used()) operands.push_back(variable);
  const Word model = enumerantValue("ExecutionModel", ir::info(entry.stage).model);
  code.writer()[Section::EntryPoints].add(spv::OpEntryPoint, {model, code.id()}, operands);
  code.writer().name(code.id(), entry.name);
}

/// OpKill would take a lane from its quad, and a reverse sweep computes the quad's slopes again after the `discard`.
bool demotes(const ir::Module& module, const ir::EntryPoint& entry, const ir::Body& body,
             const CompileOptions& options) {
  if (entry.stage != Stage::Fragment) return false;
  if (options.demotesToHelper || options.spirvMinorVersion >= 6) return true;
  const auto meets = [&](ir::Value value) {
    return body.op(value) != ir::Op::Discard && (ir::effectsOf(module, body, value) & ir::kMeets) != 0;
  };
  return ir::reach(module, entry.function, ir::Follow::Rules).nests && ir::anyInst(body, body.entry, meets);
}

void allowStage(Stage stage, Writer& writer) {
  const bool isRayStage = ir::isIn(stage, ir::kRayStages);
  const std::string model = fmt::format("ExecutionModel{}", ir::info(stage).model);
  writer.require(isRayStage ? spv::CapabilityRayTracingKHR : findTerm(model)->capability);
}

}  // namespace

Output emit(const ir::Module& module, std::span<const ir::Body> bodies, const SourceMap& sources,
            const CompileOptions& options, Diagnostics& diagnostics) {
  if (options.omitsNames && options.debugInfo)
    throw Refusal({}, "debug information would give the names away; leave out -g or -obfuscate");
  Layouts layouts(module.types, options.layout);
  Interface interface = assignBindings(module, layouts, options, diagnostics);
  Writer writer;
  if (needsVulkanMemoryModel(module, bodies, options)) writer.require(spv::CapabilityVulkanMemoryModel);
  TypeTable types(writer, module.types, options.features.int64);
  Variables variables(writer, types, module, interface);
  const auto debugInfo = options.debugInfo ? std::make_unique<DebugInfo>(writer, types, module, sources) : nullptr;
  const Context context{module, options, interface, layouts, variables, debugInfo.get()};
  for (const ir::Body& body : bodies)
    if (!options.features.sharedFloatAtomics) keepAtomicFloatsAsBits(body, module, variables);
  for (size_t i = 0; i < bodies.size(); ++i) {
    if (!bodies[i].entry) continue;
    const ir::EntryPoint& entry = module.entryPoints[i];
    allowStage(entry.stage, writer);
    Code code(writer, types, entry, demotes(module, entry, bodies[i], options));
    variables.beginEntryPoint(interface.reflection.entryPoints[i]);
    if (debugInfo) debugInfo->beginEntryPoint(entry, code);
    writeBody(context, entry, bodies[i], code);
    code.finish();
    if (ir::isIn(entry.stage, ir::kGroupStages)) declareGroupSize(entry, code, variables);
    preserveNans(code, options);
    declareDenormals(code, options);
    if (options.declaresUnusedDescriptors) variables.declareUnused();
    if (entry.maximallyReconverges) declareReconvergence(code);
    interface.reflection.entryPoints[i].waveSize = entry.waveSize;
    declareEntryPoint(interface.reflection.entryPoints[i], code, variables);
  }
  if (options.omitsNames) writer[Section::Names] = {};
  return {std::move(writer).finish(), std::move(interface.reflection)};
}

}  // namespace ombre::spirv
