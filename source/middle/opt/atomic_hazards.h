#pragma once

#include <vector>

#include "middle/opt/accesses.h"

namespace ombre::opt {

/// Where a thread comes back to memory that it has added to. Only a barrier orders another lane's add before its own
/// access, so it must then do the adding itself.
class AtomicHazards {
 public:
  /// Adds are no hazard to each other.
  AtomicHazards(const ir::Module& module, const ir::Body& body, const ir::Nesting& nesting,
                Callback<bool(ir::Value)> isAdd);

  /// Whether another access may reach this add's memory after it, with no barrier between them.
  bool follow(ir::Value add) const;

 private:
  const ir::Types& types_;
  const ir::Body& body_;
  const ir::Nesting& nesting_;
  Accesses others_;
  std::vector<ir::Value> barriers_;
};

}  // namespace ombre::opt
