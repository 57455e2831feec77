#pragma once

#include "driver/driver.h"

namespace ombre::probe {

/// Source files, lowered once, from which probes are compiled.
class Program {
 public:
  /// With no function named, takes all that are differentiable. Throws Error, with the diagnostics.
  Program(const std::vector<Source>& sources, CompileOptions options, std::vector<std::string> functions);

  const lower::Lowered& lowered() const { return *read_.lowered; }
  const std::vector<Diagnostic>& warnings() const { return read_.diagnostics; }
  /// Compiles an entry point that has been added to a copy of the lowered module.
  Compilation build(ir::Module module, ir::EntryPoint entry) const;
  /// `file:line`, or nothing.
  std::string where(SourceLoc loc) const;

 private:
  CompileOptions options_;
  driver::Program read_;
};

}  // namespace ombre::probe
