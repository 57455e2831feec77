#pragma once

#include <span>
#include <vector>

#include "base/diagnostics.h"
#include "ir/module.h"
#include "ombre/compiler.h"

namespace ombre::spirv {

struct Output {
  std::vector<uint32_t> words;
  Reflection reflection;
};

/// The whole back end. `bodies` are the module's entry points in flat form, with no derivatives left, or empty for
/// those that are only laid out. Throws Refusal.
Output emit(const ir::Module& module, std::span<const ir::Body> bodies, const SourceMap& sources,
            const CompileOptions& options, Diagnostics& diagnostics);

}  // namespace ombre::spirv
