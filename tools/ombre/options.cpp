#include <fmt/format.h>

#include "commands.h"

namespace ombre::cli {

void addSourceOptions(CLI::App& app, std::string& file, CompileOptions& options) {
  const auto define = [&options](const std::vector<std::string>& definitions) {
    for (const std::string& text : definitions) {
      const size_t equals = text.find('=');
      Macro& macro = options.macros.emplace_back(Macro{text.substr(0, equals)});
      if (equals != std::string::npos) macro.value = text.substr(equals + 1);
    }
  };
  app.add_option("file", file, "A Slang source file")->required()->type_name("");
  app.add_option("-I", options.includePaths, "Look here too for imports and includes")
      ->type_name("DIR")
      ->allow_extra_args(false);
  app.add_option_function<std::vector<std::string>>("-D", define, "Define a macro")
      ->type_name("NAME[=VALUE]")
      ->allow_extra_args(false);
  app.add_flag("--row-major", options.layout.rowMajor, "Lay matrices out row by row, as -matrix-layout-row-major does");
}

void addDeviceOptions(CLI::App& app, DeviceOptions& options) {
  const auto validate = [&options] {
    options.onValidationMessage = [](std::string_view message) { fmt::print(stderr, "{}\n", message); };
  };
  app.add_option("--device", options.device, "An index from `ombre devices`, or part of a name")->type_name("DEVICE");
  app.add_flag_callback("--validate", validate, "Run under the Khronos validation layer");
}

}  // namespace ombre::cli
