#pragma once

#include "back/layout/layouts.h"
#include "back/layout/locations.h"
#include "base/diagnostics.h"
#include "ir/module.h"

namespace ombre::layout {

/// Where one shader parameter lives.
struct Location {
  TypeLayoutPtr type;
  Slot slot;
  /// For a loose uniform, the block that gathers its plain data, and its field there.
  TypeLayoutPtr block;
  uint32_t field = 0;
  uint32_t constantId = 0;  // For a specialisation constant.
};

/// How a module meets its host.
struct Interface {
  Reflection reflection;
  Table<ir::GlobalId, Location> locations;
  Table<ir::VaryingId, VaryingPart> varyings;
  Slot uniforms;  // Of the buffer of global uniforms.
};

/// Gives every shader parameter of the module and its entry points the place that slangc would.
Interface assignBindings(const ir::Module& module, Layouts& layouts, const CompileOptions& options,
                         Diagnostics& diagnostics);

}  // namespace ombre::layout
