#pragma once

#include "ir/rewriter.h"
#include "middle/opt/target.h"

namespace ombre::opt {

/// A place in a buffer that is seen as an array of 32-bit scalars, whatever its elements are. So fields are neighbours.
struct Slot {
  ir::Value buffer;  // The address of its array.
  ir::Value element;
  uint32_t stride = 1;
  int64_t column = 0;  // The scalar's index is element * stride + column.
  ir::TypeId scalar;

  /// Of the scalar or vector at an address, where only the element's index varies.
  static std::optional<Slot> at(const ir::Module& module, const ir::Body& body, ir::Value address,
                                const Target& target);

  bool sharesRowWith(const Slot& other) const {
    return buffer == other.buffer && element == other.element && scalar == other.scalar;
  }
  // In the new body.
  ir::Value array(ir::Rewriter& rewriter) const;
  ir::Value base(ir::Rewriter& rewriter) const;
};

}  // namespace ombre::opt
