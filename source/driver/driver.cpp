#include "driver/driver.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include <system_error>

#include "analysis/watch/print_adjoints.h"
#include "back/layout/layouts.h"
#include "back/spirv/emit.h"
#include "back/spirv/version.h"
#include "base/files.h"
#include "base/limits.h"
#include "base/system.h"
#include "driver/derived_kernel.h"
#include "driver/report.h"
#include "driver/validate.h"
#include "ir/text.h"
#include "ir/verify.h"
#include "middle/pipeline.h"

namespace ombre::driver {
namespace {

syntax::Options readerOptions(const CompileOptions& options) {
  syntax::Options result{options.readFile, options.includePaths};
  if (!result.load) result.load = [](const std::string& path) { return readFile(path, limits::kSourceBytes); };
  for (const Macro& macro : options.macros) result.defines.emplace_back(macro.name, macro.value);
  const LanguageOptions& language = options.language;
  result.dialect = {language.version, language.shortCircuit, language.unscopedEnums, language.zeroInitialise,
                    language.capabilities};
  if (language.checksIndices) result.dialect.capabilities.emplace_back("__checked_axes");
  if (options.features.cooperativeVectors) result.dialect.capabilities.emplace_back("spvCooperativeVectorNV");
  return result;
}

std::string textOf(const Source& source, const syntax::Options& reading) {
  std::optional<std::string> text = source.text ? source.text : reading.load(source.path);
  if (!text) throw Refusal({}, fmt::format("there is no file `{}`", source.path));
  return std::move(*text);
}

/// Runs some phases, and gives what they had to say. Whatever they throw becomes an error. One that has no place in
/// the user's source is put at the entry point that they last noted.
std::vector<Diagnostic> guarded(const SourceMap& sources, const CompileOptions& options,
                                const std::function<void(Diagnostics&)>& phases, const SourceLoc& entry = {}) {
  Diagnostics diagnostics;
  const auto ourFault = [&](SourceLoc loc, std::string_view what) {
    diagnostics.error(sources.isUsers(loc) || !entry ? loc : entry, fmt::format("internal error: {}", what))
        .note({}, "this is a fault in Ombre, not in your code; please report it with the source that leads to it");
  };
  try {
    system::runOnLargeStack([&] { phases(diagnostics); });
  } catch (Refusal& refusal) {
    if (!refusal.message.loc) refusal.message.loc = entry;
    diagnostics.add(refusal.message);
  } catch (const std::system_error& error) {
    diagnostics.error({}, error.what());
  } catch (const std::bad_alloc&) {
    diagnostics.error({}, "there is not enough memory to compile this");
  } catch (const InternalError& error) {
    ourFault(error.loc, error.what());
  } catch (const std::exception& error) {
    ourFault({}, error.what());
  }
  return report(diagnostics, sources, options.warnings);
}

void makePrecise(ir::Module& module) {
  for (ir::Function& function : module.functions)
    for (ir::Inst& inst : function.body.insts) inst.precise = inst.precise || ir::isArithmetic(inst.op);
}

middle::Options middleOptions(const ir::Module& module, const SourceMap& sources, const CompileOptions& options,
                              std::string& dump, Diagnostics& tapes) {
  const auto layoutOf = [layouts = std::make_shared<layout::Layouts>(module.types, options.layout)](
                            const ir::Global& it) { return layouts->parameter(it.type, it.placement, it.loc); };
  const uint32_t gpuLanes = std::bit_floor(std::clamp(options.features.gpuLanes, 8U, 128U));
  const bool usesSubgroups = options.features.subgroupOperations && options.spirvMinorVersion >= 3;
  middle::Options result{{usesSubgroups, gpuLanes, layoutOf, options.features.mayBeCpu},
                         options.features.localBytes,
                         options.features.reportsFailures};
  if (options.debugInfo) result.watching.includes = [&](const ir::Function& it) { return sources.isUsers(it.loc); };
  result.watching = watch::alsoWatching(std::move(result.watching), module, sources, options.printAdjoints);
  if (options.reportCheckpoints) result.reportTape = [&](Message it) { tapes.add(std::move(it)); };
  if (!options.verify && !options.dumpIr) return result;
  result.observe = [&](std::string_view pass, const ir::Body& body) {
    if (options.dumpIr) dump += fmt::format("// After {}\n{}\n", pass, ir::print(module, body));
    try {
      if (options.verify) ir::verify(module, body, ir::Form::Flat);
    } catch (const InternalError& error) {
      throw InternalError(fmt::format("after {}: {}", pass, error.what()), error.loc);
    }
  };
  return result;
}

}  // namespace

LoweredSources read(const std::vector<Source>& sources, const CompileOptions& options, const lower::Request& request) {
  LoweredSources program;
  program.diagnostics = guarded(program.sources, options, [&](Diagnostics& diagnostics) {
    const syntax::Options reading = readerOptions(options);
    syntax::Reader reader(program.sources, diagnostics, reading);
    std::vector<const syntax::File*> files;
    files.reserve(sources.size());
    for (const Source& each : sources) files.push_back(&reader.parse(each.path, textOf(each, reading)));
    lower::Request whole = request;
    whole.stages = options.stages;
    whole.rowMajor = options.layout.rowMajor;
    if (options.layout.buffers == BufferLayout::OpenGl) whole.byteRules = layout::Rules::Std430;
    program.lowered = lower::compile(reader, files, whole, diagnostics);
    program.files = reader.filesRead();
  });
  if (hasError(program.diagnostics)) program.lowered.reset();
  return program;
}

Compilation generate(ir::Module module, const SourceMap& sources, const CompileOptions& options,
                     const Instrumentation& instrumentation) {
  Compilation result;
  Diagnostics tapes;
  SourceLoc current = module.entryPoints.empty() ? SourceLoc() : module[module.entryPoints[0].function].loc;
  const auto phases = [&](Diagnostics& diagnostics) {
    if (options.derivative != KernelDerivative::None)
      for (ir::EntryPoint& entry : module.entryPoints) differentiate(module, entry, options.derivative);
    if (options.dumpIr) result.ir = fmt::format("// After lower\n{}\n", ir::print(module));
    if (options.verify) ir::verify(module);
    if (options.floatMode == FloatMode::Precise) makePrecise(module);
    if (module.entryPoints.empty())
      throw Refusal({}, "there is no entry point; name one with -entry, or mark it [shader(\"compute\")]");

    middle::Options optimising = middleOptions(module, sources, options, result.ir, tapes);
    optimising.report = [&](Message message) {
      diagnostics.stopIfFull(message.loc);
      diagnostics.add(std::move(message));
    };
    if (instrumentation.rewrite) optimising.watching = instrumentation.watching;
    optimising.prepare = instrumentation.prepare;
    optimising.adapt = instrumentation.adapt;
    const auto compileEntry = [&](const ir::EntryPoint& entry) {
      current = module[entry.function].loc;
      ir::Body body = middle::compile(module, entry, optimising);
      if (!instrumentation.rewrite && module.sites.size() == 0) return body;
      body = instrumentation.rewrite
                 ? instrumentation.rewrite(module, body)
                 : watch::printAdjoints(module, body, sources, options.printAdjoints, options.debugInfo);
      if (optimising.observe) optimising.observe("show watches", body);
      return body;
    };
    std::vector<ir::Body> bodies;
    for (const ir::EntryPoint& entry : module.entryPoints) {
      const bool isWanted = options.onlyEntryPoint.value_or(entry.name) == entry.name;
      bodies.push_back(isWanted ? compileEntry(entry) : ir::Body());
    }
    if (diagnostics.errorCount() > 0) return;

    spirv::Output output = spirv::emit(module, bodies, sources, options, diagnostics);
    spirv::retarget(output.words, options.spirvMinorVersion, diagnostics);
    const SourceLoc assembly = usersAssembly(bodies, sources);
    if (options.verify || assembly) validate(output.words, assembly);
    result.spirv = std::move(output.words);
    result.reflection = std::move(output.reflection);
  };
  result.diagnostics = guarded(sources, options, phases, current);
  if (hasError(result.diagnostics)) result.spirv.clear();
  for (Diagnostic& each : report(tapes, sources, {})) {
    each.severity = Severity::Note;
    result.diagnostics.push_back(std::move(each));
  }
  return result;
}

Preprocessed preprocess(const std::vector<Source>& sources, const CompileOptions& options) {
  Preprocessed result;
  SourceMap map;
  std::string text;
  result.diagnostics = guarded(map, options, [&](Diagnostics& diagnostics) {
    const syntax::Options reading = readerOptions(options);
    syntax::Reader reader(map, diagnostics, reading);
    for (const Source& each : sources) text += reader.preprocess(each.path, textOf(each, reading));
    result.files = reader.filesRead();
  });
  if (!hasError(result.diagnostics)) result.text = std::move(text);
  return result;
}

}  // namespace ombre::driver

namespace ombre {

Macro Macro::parse(const std::string& definition) {
  const size_t equals = definition.find('=');
  if (equals == std::string::npos) return {definition};
  return {definition.substr(0, equals), definition.substr(equals + 1)};
}

Compilation compile(const std::vector<Source>& sources, const CompileOptions& options) {
  driver::LoweredSources program =
      driver::read(sources, options,
                   {.entryPoints = options.entryPoints, .conformances = options.conformances, .needsEntryPoint = true});
  Compilation result;
  if (program.lowered) result = driver::generate(std::move(program.lowered->module), program.sources, options);
  result.diagnostics.insert(result.diagnostics.begin(), program.diagnostics.begin(), program.diagnostics.end());
  result.files = std::move(program.files);
  return result;
}

}  // namespace ombre
