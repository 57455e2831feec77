#pragma once

#include <unordered_map>
#include <vector>

#include "ir/nesting.h"

namespace ombre::opt {

/// Where a thread comes back to memory that it has added to. Only a barrier orders another lane's add before its own
/// access, so it must then do the adding itself.
class AtomicHazards {
 public:
  AtomicHazards(const ir::Types& types, const ir::Body& body, const ir::Nesting& nesting)
      : types_(types), body_(body), nesting_(nesting) {}

  /// Takes, in order, each instruction but the adds.
  void note(ir::Value value);
  /// Whether one of those may reach this add's memory after it, with no barrier between them.
  bool follow(ir::Value add) const;

 private:
  const ir::Types& types_;
  const ir::Body& body_;
  const ir::Nesting& nesting_;
  std::unordered_map<uint64_t, std::vector<uint32_t>> positions_;  // By memoryOf.
  std::vector<ir::Value> barriers_;
};

}  // namespace ombre::opt
