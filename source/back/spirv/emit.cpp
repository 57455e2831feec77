#include "back/spirv/emit.h"

#include <algorithm>

#include "back/spirv/body.h"
#include "back/spirv/reconvergence.h"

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

void declareEntryPoint(const EntryPointLayout& entry, Code& code, const Variables& variables) {
  std::vector<Word> operands = literal(entry.spirvName);
  std::ranges::copy(variables.used(), std::back_inserter(operands));
  code.writer()[Section::EntryPoints].add(spv::OpEntryPoint, {spv::ExecutionModelGLCompute, code.id()}, operands);
  code.writer().name(code.id(), entry.name);
}

}  // namespace

Output emit(const ir::Module& module, std::span<const ir::Body> bodies, const SourceMap& sources,
            const CompileOptions& options, Diagnostics& diagnostics) {
  Layouts layouts(module.types, options.layout);
  Interface interface = assignBindings(module, layouts, options, diagnostics);
  Writer writer;
  TypeTable types(writer, module.types);
  Variables variables(writer, types, module, interface);
  const auto debugInfo = options.debugInfo ? std::make_unique<DebugInfo>(writer, types, module, sources) : nullptr;
  const Context context{module, options, interface, layouts, variables, debugInfo.get()};
  for (size_t i = 0; i < bodies.size(); ++i) {
    if (!bodies[i].entry) continue;
    Code code(writer, types);
    variables.beginEntryPoint(interface.reflection.entryPoints[i]);
    if (debugInfo) debugInfo->beginEntryPoint(module.entryPoints[i], code);
    writeBody(context, module.entryPoints[i], bodies[i], code);
    code.finish();
    declareGroupSize(module.entryPoints[i], code, variables);
    if (module.entryPoints[i].maximallyReconverges) declareReconvergence(code);
    interface.reflection.entryPoints[i].waveSize = module.entryPoints[i].waveSize;
    declareEntryPoint(interface.reflection.entryPoints[i], code, variables);
  }
  return {std::move(writer).finish(), std::move(interface.reflection)};
}

}  // namespace ombre::spirv
