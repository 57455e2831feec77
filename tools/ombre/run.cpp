#include <fmt/format.h>

#include "base/files.h"
#include "bindings.h"
#include "commands.h"
#include "runtime/arrays/literal.h"
#include "runtime/arrays/npy.h"

namespace ombre::cli {
namespace {

struct RunOptions {
  std::string file;
  std::vector<std::string> assignments;
  std::string entry;
  std::string derivative;
  Extents extents;
  std::vector<std::string> print;
  std::vector<std::string> save;
  CompileOptions compile;
  DeviceOptions device;
};

constexpr size_t kRowsUnasked = 32;

/// Scalars go on one line, and anything else gets a line for each element.
void printArray(const std::string& name, const arrays::Array& array, size_t mostRows) {
  const size_t rows = array.shape[0];
  const size_t width = rows == 0 ? 0 : array.count() / rows;
  std::string text = name + " =";
  for (size_t row = 0; row < std::min(rows, mostRows); ++row) {
    if (array.shape.size() > 1) text += fmt::format("\n  [{}]", row);
    for (size_t i = row * width; i < (row + 1) * width; ++i) text += " " + arrays::toText(array.type, array[i]);
  }
  if (rows > mostRows) {
    text += fmt::format("{}... and {} more; --print {} shows all", array.shape.size() > 1 ? "\n  " : " ",
                        rows - mostRows, name);
  }
  fmt::print("{}\n", text);
}

int runKernel(RunOptions options) {
  std::vector<arrays::Assignment> saves;
  std::ranges::transform(options.save, std::back_inserter(saves), arrays::parseAssignment);
  const Device device(options.device);
  options.compile.features = device.info().features;
  if (!options.entry.empty()) options.compile.entryPoints = {options.entry};
  if (!options.derivative.empty())
    options.compile.derivative =
        options.derivative == "forward" ? KernelDerivative::Forward : KernelDerivative::Backward;
  const Compilation compilation = compile({{options.file}}, options.compile);
  fmt::print(stderr, "{}", render(compilation.diagnostics));
  if (!compilation.ok()) return 1;

  Bindings bindings(device, Kernel(device, compilation));
  for (const std::string& assignment : options.assignments) bindings.assign(assignment);
  // A misspelt name should not wait for the kernel.
  for (const std::string& name : options.print) bindings.output(name);
  for (const arrays::Assignment& save : saves) bindings.output(save.name);

  showPrinted(Batch(device).dispatch(bindings.arguments(), options.extents.groupsFor(bindings.arguments())).submit());

  for (const std::string& name : options.print) printArray(name, bindings.output(name).read(), SIZE_MAX);
  for (const auto& [name, path] : saves) writeFileWhole(path, arrays::encodeNpy(bindings.output(name).read()));
  if (!options.print.empty() || !saves.empty()) return 0;
  for (const Bindings::Output& output : bindings.outputs()) {
    if (output.writable) printArray(output.name, output.read(), kRowsUnasked);
  }
  return 0;
}

}  // namespace

Command addRun(CLI::App& app) {
  const auto options = std::make_shared<RunOptions>();
  CLI::App& run = *app.add_subcommand("run", "Compile a compute shader, dispatch it, and show its buffers");
  addSourceOptions(run, options->file, options->compile);
  run.add_option("parameters", options->assignments, "Numbers (1,2.5), a .npy file, or zeros:COUNT")
      ->type_name("NAME=VALUE");
  addOption(run, "-e,--entry", options->entry, "NAME", "The entry point, if the file has several");
  addOption(run, "--derivative", options->derivative, "MODE", "Run that derivative of a [Differentiable] entry point")
      ->check(CLI::IsMember({"forward", "backward"}));
  addDispatchOptions(run, options->extents);
  addOption(run, "-p,--print", options->print, "NAME",
            "Print this buffer; by default, those that the shader can write");
  addOption(run, "-s,--save", options->save, "NAME=FILE.npy", "Save a buffer");
  addPrintOption(run, options->device);
  addOption(run, "--print-adjoints", options->compile.printAdjoints, "FUNCTION",
            "Print the adjoint of each of its variables");
  addDeviceOptions(run, options->device);
  run.footer("Example:\n  ombre run fit.slang points=points.npy rate=0.1 slopes=zeros:64 --threads 64");
  return {&run, [options] { return runKernel(*options); }};
}

}  // namespace ombre::cli
