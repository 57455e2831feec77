#pragma once

#include <array>
#include <set>
#include <string>

#include "ir/dependence.h"

namespace ombre::call {

/// Parameters by their paths without indices, so that `layers[2].weights` is `layers.weights`.
using Paths = std::set<std::string>;
/// Stands for a pointer that is no parameter: one that was stored in a buffer, or made from a number.
constexpr const char* kStrayPointer = "*";

std::string withoutIndices(std::string_view path);

/// The buffers, textures and pointers that some code may touch.
struct Footprint {
  Paths read;  // An atomic operation reads only if its result is used.
  Paths written;
  Paths writtenByRules;     // Within custom backward rules.
  bool cooperates = false;  // It waits at a barrier, or has groupshared memory.
  bool asksGroupSize = false;
  /// On each axis, which it asks for of its group's index, its group's size and its own index in the group.
  std::array<std::set<ir::Op>, 3> askedOfGroups;

  /// Only all three together can make an index that is the same for groups of any size.
  bool dependsOnGroups(size_t axis) const { return askedOfGroups.at(axis).size() % 3 != 0; }
};

/// Answers questions about the memory that a flat body touches.
class Tracer {
 public:
  Tracer(const ir::Module& module, const ir::Body& body);

  const ir::Dependence& dependence() const { return dependence_; }
  /// The parameters that an address or a handle may lead into. A variable's address leads into none.
  Paths pathsOf(ir::Value value) const;
  /// Likewise, for all the memory that an instruction reads or writes.
  Paths touchedBy(ir::Value inst) const;
  /// The very parameter that an address lies in, with its indices. Empty if that is known only at run time.
  std::string bufferAt(ir::Value address) const;
  bool isUsed(ir::Value value) const { return used_[value]; }
  bool isInBackwardRule(ir::Value inst) const;

 private:
  bool leadsToMemory(ir::Value value) const;
  void follow(ir::Value value, std::set<ir::Value>& seen, Paths& paths) const;
  std::optional<std::string> parameterAt(ir::Value address) const;

  const ir::Module& module_;
  const ir::Body& body_;
  ir::Dependence dependence_;
  Table<ir::Value, bool> used_;
  std::set<ir::FunctionId> backwardRules_;
};

Footprint footprintOf(const ir::Module& module, const ir::Body& body);

}  // namespace ombre::call
