#pragma once

#include <optional>
#include <string>
#include <vector>

#include "front/lower/lower.h"
#include "middle/flatten/flatten.h"
#include "ombre/compiler.h"

// The two halves of ombre::compile, for tools that work on the IR between them. Neither throws.

namespace ombre::driver {

struct LoweredSources {
  SourceMap sources;
  std::optional<lower::Lowered> lowered;  // Unless there was an error.
  std::vector<Diagnostic> diagnostics;
  std::vector<std::string> files;
};

/// Text to IR in source form. `request` stands for the options' entry points and conformances.
LoweredSources read(const std::vector<Source>& sources, const CompileOptions& options, const lower::Request& request);

/// A debugger's own use of Watches, in place of what the options ask of them.
struct Instrumentation {
  flatten::Watching watching;
  std::function<ir::Body(ir::Module&, const ir::Body&)> rewrite;  // Gets each entry point in flat form.
  std::function<ir::Body(ir::Module&, const ir::Body&)> prepare;  // Likewise, before its derivatives are taken,
  std::function<ir::Body(ir::Module&, const ir::Body&)> adapt;    // and just after.
};

/// IR in source form to SPIR-V, with every entry point that the module has.
Compilation generate(ir::Module module, const SourceMap& sources, const CompileOptions& options,
                     const Instrumentation& instrumentation = {});

struct Preprocessed {
  std::optional<std::string> text;  // Unless there was an error.
  std::vector<Diagnostic> diagnostics;
  std::vector<std::string> files;
};

Preprocessed preprocess(const std::vector<Source>& sources, const CompileOptions& options);

}  // namespace ombre::driver
