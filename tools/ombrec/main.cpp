#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <system_error>

#include "base/files.h"
#include "base/limits.h"
#include "base/system.h"
#include "command.h"
#include "driver/driver.h"

namespace ombre::ombrec {
namespace {

/// Everything that a command makes. Nothing is written until all of it is here.
struct Results {
  std::vector<FileContents> files;
  std::vector<std::string> inputs;
};

void say(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

void print(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), stdout) != bytes.size() || std::fflush(stdout) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
}

std::optional<Results> preprocess(const Command& command) {
  driver::Preprocessed done = driver::preprocess(command.sources, command.options);
  say(render(done.diagnostics));
  if (!done.text) return std::nullopt;
  return Results{{{command.outputs[0].path, std::move(*done.text)}}, std::move(done.files)};
}

/// With nothing to write, a file need not have an entry point.
std::optional<Results> check(const Command& command) {
  const CompileOptions& options = command.options;
  driver::LoweredSources program = driver::read(
      command.sources, options,
      {.entryPoints = options.entryPoints, .conformances = options.conformances, .stages = options.stages});
  say(render(program.diagnostics));
  if (!program.lowered) return std::nullopt;
  if (!program.lowered->module.entryPoints.empty()) {
    const Compilation done = driver::generate(std::move(program.lowered->module), program.sources, options);
    say(done.ir + render(done.diagnostics));
    if (!done.ok()) return std::nullopt;
  }
  return Results{{}, std::move(program.files)};
}

text::Translation codeFor(const Output& output, const Compilation& compiled, const Command& command) {
  const bool isForeign = output.target != Target::Spirv && output.target != Target::SpirvAssembly;
  if (isForeign && !output.entryPoint && compiled.reflection.entryPoints.size() > 1)
    throw std::invalid_argument("a file of that target holds one entry point; give each -entry an -o of its own");
  const bool isOnTerminal =
      output.path == kStandardStream && system::isTerminal(stdout) && command.embedding.style == EmbedStyle::None;
  const Target target = output.target == Target::Spirv && isOnTerminal ? Target::SpirvAssembly : output.target;
  text::Translation code =
      text::translate(command.runsSpirvOpt ? text::optimised(compiled.spirv) : compiled.spirv, target);
  // SPIR-V leaves the size of a wave to the pipeline, and HLSL says it in the shader.
  for (const EntryPointLayout& each : compiled.reflection.entryPoints) {
    if (target == Target::Hlsl && each.waveSize != 0 && output.entryPoint.value_or(each.name) == each.name)
      code.bytes.insert(code.bytes.rfind("[numthreads("), fmt::format("[WaveSize({})]\n", each.waveSize));
  }
  return code;
}

std::optional<Results> compileAll(const Command& command) {
  if (command.outputs.empty() && command.reflectionPath.empty()) return check(command);
  const Compilation whole = compile(command.sources, command.options);
  say(whole.ir + render(whole.diagnostics));
  if (!whole.ok()) return std::nullopt;
  Results results{{}, whole.files};
  std::vector<text::Translation> translations;
  for (const Output& output : command.outputs) {
    Compilation part;
    if (output.entryPoint || text::isTranslated(output.target)) {
      CompileOptions options = command.options;
      options.onlyEntryPoint = output.entryPoint;
      options.features = text::featuresFor(output.target, options.features);
      part = compile(command.sources, options);
      if (!part.ok()) throw std::runtime_error(render(part.diagnostics));
    }
    translations.push_back(codeFor(output, part.ok() ? part : whole, command));
    FileContents file{output.path, std::move(translations.back().bytes)};
    results.files.push_back(embed(std::move(file), output.target != Target::Spirv, command.embedding));
  }
  if (!command.reflectionPath.empty())
    results.files.push_back({command.reflectionPath, text::withSlots(toJson(whole.reflection), translations)});
  return results;
}

std::string forMake(std::string_view path) {
  std::string escaped;
  for (const char each : path) {
    if (each == '\n') throw std::invalid_argument("a dependency file cannot name a path that has a line break in it");
    if (each == '$') escaped += '$';
    if (each == ' ' || each == '#' || each == ':') escaped += '\\';
    escaped += each;
  }
  return escaped;
}

std::string dependencyRules(const Results& results) {
  std::string inputs;
  for (const std::string& each : results.inputs)
    if (std::filesystem::exists(toPath(each)))
      inputs += " " + forMake(fromPath(std::filesystem::absolute(toPath(each)).lexically_normal()));
  std::string rules;
  for (const auto& [path, bytes] : results.files) rules += fmt::format("{}:{}\n", forMake(path), inputs);
  return rules;
}

void checkPaths(const Results& results) {
  for (const auto& [path, bytes] : results.files) {
    std::error_code missing;
    if (path == kStandardStream || std::filesystem::is_character_file(toPath(path), missing)) continue;
    if (std::ranges::count(results.files, path, &FileContents::path) > 1)
      throw std::invalid_argument(fmt::format("two outputs are called `{}`; give each a name of its own", path));
    const std::filesystem::path folder = toPath(path).parent_path();
    if (!folder.empty() && !std::filesystem::is_directory(folder))
      throw std::invalid_argument(fmt::format("cannot write `{}`: there is no such folder", path));
    for (const std::string& input : results.inputs) {
      if (std::filesystem::equivalent(toPath(path), toPath(input), missing))
        throw std::invalid_argument(fmt::format("`{}` is also an input; give the output another name", path));
    }
  }
}

void writeAll(Results results) {
  checkPaths(results);
  const auto isPrinted = [](const FileContents& file) { return file.path == kStandardStream; };
  for (const FileContents& each : results.files)
    if (isPrinted(each)) print(each.bytes);
  std::erase_if(results.files, isPrinted);
  writeFilesWhole(results.files);
}

bool run(Command command) {
  if (command.task == Task::Help || command.task == Task::Version) {
    print(command.task == Task::Help ? helpText() : "ombrec " OMBRE_VERSION "\n");
    return true;
  }
  for (Source& each : command.sources)
    if (each.path == kStandardStream) each = {"<stdin>", readStandardInput(limits::kSourceBytes)};
  std::optional<Results> results = command.task == Task::Preprocess ? preprocess(command) : compileAll(command);
  if (!results) return false;
  if (!command.dependencyPath.empty()) results->files.push_back({command.dependencyPath, dependencyRules(*results)});
  writeAll(std::move(*results));
  return true;
}

}  // namespace
}  // namespace ombre::ombrec

int main(int count, char** words) try {
  return ombre::ombrec::run(ombre::ombrec::parseCommand(ombre::system::startCommand(count, words))) ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "ombrec: error: %s\n", error.what());
  return 1;
}
