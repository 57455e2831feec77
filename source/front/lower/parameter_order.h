#pragma once

#include "front/sema/decl.h"

namespace ombre::lower {

/// The global variables of a module and of all that it imports, in the order that decides bindings and offsets.
///
/// slangc's is breadth first, both among modules and in each: the top level of the first file, then its namespaces,
/// then the other files, and then the namespaces in those.
sema::Decls globalsInBindingOrder(const sema::Module& main);

}  // namespace ombre::lower
