#pragma once

#include "driver/driver.h"
#include "ombre/error.h"

namespace ombre::wrapper {

/// Source files, lowered once, from which wrappers are compiled.
class Project {
 public:
  /// With no function named, takes all that are differentiable. Throws Error, with the diagnostics.
  Project(const std::vector<Source>& sources, const CompileOptions& options, const std::vector<std::string>& functions);
  /// For one function or entry point. A name that stands for none is a mistake of usage, not one in the source.
  static Project named(const std::vector<Source>& sources, const CompileOptions& options, const lower::Request& which);
  /// Likewise, for names as people type them. `apply` stands for each overload and each instance that is used of any
  /// function or method of that name, and `apply:12` for those on line 12.
  static Project matching(const std::vector<Source>& sources, const CompileOptions& options,
                          const std::vector<std::string>& names);

  const lower::Lowered& lowered() const { return *read_.lowered; }
  const SourceMap& sources() const { return read_.sources; }
  const std::vector<Diagnostic>& warnings() const { return read_.diagnostics; }
  /// Compiles an entry point that has been added to a copy of the lowered module.
  Compilation build(ir::Module module, ir::EntryPoint entry, const driver::Instrumentation& instrumentation = {}) const;
  /// `file:line`, or nothing.
  std::string where(SourceLoc loc) const;
  /// What `matching` takes for this function alone.
  std::string nameOf(ir::FunctionId id) const;

 private:
  Project(CompileOptions options, driver::LoweredSources read);
  std::vector<ir::FunctionId> functionsCalled(const std::string& name) const;

  CompileOptions options_;
  driver::LoweredSources read_;
};

/// The error for code that does not compile.
Error compileError(const std::vector<Diagnostic>& diagnostics);

}  // namespace ombre::wrapper
