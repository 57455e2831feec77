#pragma once

#include <CLI/CLI.hpp>
#include <functional>
#include <string>

#include "ombre/runtime.h"

namespace ombre::cli {

/// A subcommand, whose options are declared.
struct Command {
  const CLI::App* app;
  /// Gives the exit status. What it throws is reported as an error.
  std::function<int()> run;
  int statusOnError = 1;
};

Command addCheck(CLI::App& app);
Command addDemangle(CLI::App& app);
Command addDevices(CLI::App& app);
Command addInspect(CLI::App& app);
Command addRun(CLI::App& app);

/// An option that takes one value each time that it is given. `form` stands for that in the help.
CLI::Option* addOption(CLI::App& app, const char* names, auto& into, const char* form, const char* help) {
  return app.add_option(names, into, help)->type_name(form)->allow_extra_args(false);
}
/// FILE, -I, -D, --conformance and the matrix layout.
void addSourceOptions(CLI::App& app, std::string& file, CompileOptions& options);
/// --device and --validate.
void addDeviceOptions(CLI::App& app, DeviceOptions& options);

/// The size of a dispatch, in one unit or the other.
struct Extents {
  std::vector<uint32_t> groups;
  std::vector<uint32_t> threads;

  Grid groupsFor(const Arguments& arguments) const;
};

/// --groups and --threads.
void addDispatchOptions(CLI::App& app, Extents& extents);

/// --print-bytes.
void addPrintOption(CLI::App& app, DeviceOptions& options);
/// Writes what a shader printed, and warns of what was dropped.
void showPrinted(const Printed& printed);

}  // namespace ombre::cli
