#pragma once

#include "back/spirv/code.h"
#include "back/spirv/debug_info.h"
#include "back/spirv/variables.h"

namespace ombre::spirv {

/// What the functions of one module share.
struct Context {
  const ir::Module& module;
  const CompileOptions& options;
  const Interface& interface;
  Layouts& layouts;
  Variables& variables;
  DebugInfo* debugInfo;  // Null without it.
};

/// Writes an entry point's body, which is in flat form.
void writeBody(const Context& context, const ir::EntryPoint& entry, const ir::Body& body, Code& code);

}  // namespace ombre::spirv
