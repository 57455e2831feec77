#include "analysis/wrapper/project.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/watch/places.h"
#include "base/suggest.h"

namespace ombre::wrapper {
namespace {

driver::LoweredSources readFunctions(const std::vector<Source>& sources, const CompileOptions& options,
                                     const std::vector<std::string>& functions, bool allDifferentiable) {
  return driver::read(sources, options, {options.entryPoints, functions, allDifferentiable, options.conformances});
}

/// The `:12` at the end of a name or a place, or nothing.
std::string lineIn(const std::string& text) {
  const size_t colon = text.find_last_not_of("0123456789");
  return colon < text.size() && text[colon] == ':' ? text.substr(colon) : "";
}

Error unknownFunction(const Project& project, const std::string& name) {
  const std::string advice = didYouMean(name, watch::handwrittenNames(project.lowered().module, project.sources()),
                                        "'{}'", "; if it is generic, name an instance, such as 'blur<3>'");
  return {Error::Kind::Usage, fmt::format("there is no function '{}'{}", name, advice)};
}

}  // namespace

Error compileError(const std::vector<Diagnostic>& diagnostics) {
  std::string text = render(diagnostics);
  text.pop_back();
  return {Error::Kind::Compilation, "the source does not compile:\n" + text};
}

Project::Project(CompileOptions options, driver::LoweredSources read)
    : options_(std::move(options)), read_(std::move(read)) {
  if (!read_.lowered) throw compileError(read_.diagnostics);
}

Project::Project(const std::vector<Source>& sources, const CompileOptions& options,
                 const std::vector<std::string>& functions)
    : Project(options, readFunctions(sources, options, functions, functions.empty())) {}

Project Project::named(const std::vector<Source>& sources, const CompileOptions& options, const lower::Request& which) {
  driver::LoweredSources read = driver::read(sources, options, which);
  const auto error = std::ranges::find(read.diagnostics, Severity::Error, &Diagnostic::severity);
  if (error != read.diagnostics.end() && error->file.empty()) throw Error(Error::Kind::Usage, error->message);
  return {options, std::move(read)};
}

Project Project::matching(const std::vector<Source>& sources, const CompileOptions& options,
                          const std::vector<std::string>& names) {
  driver::LoweredSources exact = readFunctions(sources, options, names, names.empty());
  if (exact.lowered || names.empty()) return {options, std::move(exact)};

  // The names pick from what the file itself uses. Any other instance exists only if it is asked for.
  Project project(sources, options, {});
  std::vector<std::string> instances;
  for (const std::string& name : names) {
    if (!project.functionsCalled(name).empty()) continue;
    if (name.find('<') == std::string::npos) throw unknownFunction(project, name);
    instances.push_back(name);
  }
  if (!instances.empty()) project = {options, readFunctions(sources, options, instances, true)};
  std::vector<ir::FunctionId>& functions = project.read_.lowered->functions;
  functions.resize(instances.size());
  for (const std::string& name : names) {
    for (const ir::FunctionId id : project.functionsCalled(name))
      if (std::ranges::count(functions, id) == 0) functions.push_back(id);
  }
  return project;
}

std::vector<ir::FunctionId> Project::functionsCalled(const std::string& name) const {
  const ir::Module& module = lowered().module;
  const std::string line = lineIn(name);
  const std::string bare = name.substr(0, name.size() - line.size());
  std::vector<ir::FunctionId> found;
  for (ir::FunctionId id(0); id.index < module.functions.size(); ++id.index) {
    const ir::Function& it = module[id];
    if (watch::isHandwritten(it, sources()) && watch::answersTo(it, bare) && where(it.loc).ends_with(line))
      found.push_back(id);
  }
  return found;
}

std::string Project::nameOf(ir::FunctionId id) const {
  const ir::Function& function = lowered().module[id];
  const bool isOverloaded = std::ranges::any_of(lowered().module.functions, [&](const ir::Function& it) {
    return it.name == function.name && it.loc != function.loc && watch::isHandwritten(it, sources());
  });
  return isOverloaded ? function.name + lineIn(where(function.loc)) : function.name;
}

Compilation Project::build(ir::Module module, ir::EntryPoint entry,
                           const driver::Instrumentation& instrumentation) const {
  module.entryPoints = {std::move(entry)};
  return driver::generate(std::move(module), read_.sources, options_, instrumentation);
}

std::string Project::where(SourceLoc loc) const {
  const Position position = read_.sources.locate(loc);
  return position.file == nullptr ? "" : fmt::format("{}:{}", position.file->path, position.line);
}

}  // namespace ombre::wrapper
