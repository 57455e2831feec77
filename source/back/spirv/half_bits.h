#pragma once

#include <set>

#include "back/spirv/code.h"

namespace ombre::spirv {

/// The IR moves a half's bits to and from a word through a 16-bit integer, which a device with halves may lack.
/// This finds the integers that do nothing else.
class HalfBits {
 public:
  explicit HalfBits(const ir::Body& body);

  /// Whether it is such an integer, which needs no instruction.
  bool isBetween(ir::Value value) const { return between_.contains(value); }
  /// The word or half that an instruction gets through one, or none.
  ir::Value sourceOf(ir::Value value) const;

 private:
  const ir::Body& body_;
  std::set<ir::Value> between_;
};

/// A half as the low bits of a U32, or the other way.
Word recastHalf(Code& code, Typed from);

}  // namespace ombre::spirv
