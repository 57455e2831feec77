#include <fmt/format.h>

#include "commands.h"

namespace ombre::cli {

void addSourceOptions(CLI::App& app, std::string& file, CompileOptions& options) {
  const auto define = [&options](const std::vector<std::string>& definitions) {
    for (const std::string& text : definitions) options.macros.push_back(Macro::parse(text));
  };
  app.add_option("file", file, "A Slang source file")->required()->type_name("");
  addOption(app, "-I", options.includePaths, "DIR", "Look here too for imports and includes");
  app.add_option_function<std::vector<std::string>>("-D", define, "Define a macro")
      ->type_name("NAME[=VALUE]")
      ->allow_extra_args(false);
  addOption(app, "--conformance", options.conformances, "TYPE:INTERFACE[=ID]", "A type that dynamic objects may hold");
  app.add_flag("--row-major", options.layout.rowMajor, "Lay matrices out row by row, as -matrix-layout-row-major does");
}

void addDeviceOptions(CLI::App& app, DeviceOptions& options) {
  const auto validate = [&options] {
    options.onValidationMessage = [](std::string_view message) { fmt::print(stderr, "{}\n", message); };
  };
  addOption(app, "--device", options.device, "DEVICE", "An index from `ombre devices`, or part of a name");
  app.add_flag_callback("--validate", validate, "Run under the Khronos validation layer");
}

void addDispatchOptions(CLI::App& app, Extents& extents) {
  CLI::Option* groups =
      addOption(app, "-g,--groups", extents.groups, "X[,Y,Z]", "Work groups; one by default")->delimiter(',');
  addOption(app, "-t,--threads", extents.threads, "X[,Y,Z]", "As many groups as cover these threads")
      ->delimiter(',')
      ->excludes(groups);
}

Grid Extents::groupsFor(const Arguments& arguments) const {
  std::vector<uint32_t> sizes = threads.empty() ? groups : threads;
  if (sizes.size() > 3) throw Error(Error::Kind::Usage, "a dispatch has at most three sizes: X,Y,Z");
  sizes.resize(3, 1);
  const Grid grid{sizes[0], sizes[1], sizes[2]};
  return threads.empty() ? grid : arguments.groupsCovering(grid);
}

void addPrintOption(CLI::App& app, DeviceOptions& options) {
  addOption(app, "--print-bytes", options.printBytes, "N", "Room for the shader's printf calls")->capture_default_str();
}

void showPrinted(const Printed& printed) {
  fmt::print("{}{}", printed.text, printed.text.empty() || printed.text.ends_with('\n') ? "" : "\n");
  if (printed.dropped > 0) {
    fmt::print(stderr, "warning: {} calls of printf were dropped for want of room; raise --print-bytes\n",
               printed.dropped);
  }
}

}  // namespace ombre::cli
