#pragma once

#include "analysis/inspect/inspect.h"

namespace ombre::inspect {

/// Which Watches are worth a place in the log: those within the function that pass the filter.
class Selection {
 public:
  Selection(const ir::Module& module, ir::FunctionId function, const Filter& filter)
      : module_(module), function_(function), filter_(filter) {}

  bool includes(const ir::Site& site, ir::Origin origin) const;
  /// Throws Error if the filter names a variable that no site has.
  void requireVariables() const;

 private:
  bool standsForFunction(ir::FunctionId id) const;

  const ir::Module& module_;
  ir::FunctionId function_;
  const Filter& filter_;
};

}  // namespace ombre::inspect
