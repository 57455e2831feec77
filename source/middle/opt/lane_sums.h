#pragma once

#include "ir/flow.h"
#include "middle/opt/target.h"

namespace ombre::opt {

/// An address as a root that is the same in every lane, and the Accesses and Offsets that lead from it.
struct Path {
  struct Step {
    ir::Op op;
    ir::TypeId type;
    ir::Value base, offset;  // Their sum is the index. The offset is its constant part.
    bool isField;
    bool operator==(const Step&) const = default;
  };

  ir::Value root;
  std::vector<Step> steps;

  bool operator==(const Path&) const = default;
  /// Whether the two differ in array indices alone.
  bool resembles(const ir::Body& body, const Path& other) const;
};

/// A float to add atomically.
struct Term {
  Path path;
  ir::Value value;
  bool conditional = false;  // Where the value is zero the source may not have added at all, so the path may be wild.
};

/// What is expected of the lanes of a subgroup. Only speed depends on it.
enum class Sharing : uint8_t { None, Some, All };

/// Adds terms whose paths resemble each other, and have the same bases unless all lanes share them. Lanes with the same
/// addresses sum among themselves first.
void addTerms(ir::FlowBuilder& b, std::span<const Term> terms, Sharing sharing, const Target& target);

}  // namespace ombre::opt
