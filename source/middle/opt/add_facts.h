#pragma once

#include <unordered_map>

#include "middle/opt/atomic_hazards.h"
#include "middle/opt/strides.h"

namespace ombre::opt {

/// What is known, and what is guessed, of the float atomic adds of a body whose results are unused.
class AddFacts {
 public:
  struct Add {
    Strides strides;
    ir::Variation variation;
    bool isRevisited;   // See AtomicHazards.
    bool isSummed;      // The source has summed it across lanes already.
    bool isMostlyZero;  // It is a multiple of what a loop carries, and clears once it has been used.
    bool hasNeighbour;  // Another is to the address that this one has in the next lane, or in the one before.
  };

  AddFacts(const ir::Module& module, const ir::Body& body, const ir::Nesting& nesting);

  const std::vector<ir::Value>& all() const { return order_; }
  /// None for any other instruction.
  const Add* of(ir::Value value) const;
  const Table<ir::Value, ir::Variation>& variations() const { return variations_; }

  /// Whether an instruction, or one within it, could tell that an add has not happened yet.
  bool observes(ir::Value value, ir::Value add) const;
  /// Whether lanes are expected to disagree on a condition. Few do on a test of the thread's index against a bound.
  bool partsLanes(ir::Value condition, int depth = 0) const;

 private:
  void findNeighbours();

  const ir::Module& module_;
  const ir::Body& body_;
  Table<ir::Value, ir::Variation> variations_;
  std::vector<ir::Value> order_;
  std::unordered_map<ir::Value, Add> adds_;
};

}  // namespace ombre::opt
