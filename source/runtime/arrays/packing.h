#pragma once

#include <span>
#include <string>
#include <vector>

#include "runtime/arrays/array.h"

namespace ombre::arrays {

/// Where the scalars of a type lie on the device, in the order of their declaration and a matrix row by row.
/// It moves any number of elements between that layout and plain arrays.
class Packing {
 public:
  struct Place {
    ScalarType type;
    uint32_t offset;
  };

  /// One value of the type, or the elements of a buffer or pointer.
  static Packing ofValue(const TypeLayout& type);
  static Packing ofElements(const TypeLayout& buffer);

  const std::vector<Place>& places() const { return places_; }
  uint32_t stride() const { return stride_; }
  /// The one type of all the scalars, or Float64 if they differ.
  ScalarType scalar() const;
  /// Of one element as an array: `(3, 4)` for a float3x4, and the count of its scalars for a struct.
  const std::vector<size_t>& shape() const { return shape_; }
  /// Whether these numbers already have the device's layout.
  bool matches(ScalarType type) const;

  /// Refuses an array of several dimensions whose last ones do not make up an element.
  void requireShape(std::span<const size_t> shape) const;
  /// How many elements the numbers make. It refuses a part of one.
  size_t countIn(Numbers numbers) const;
  void pack(Numbers numbers, std::span<std::byte> into) const;
  std::vector<std::byte> pack(Numbers numbers) const;
  Array unpack(std::span<const std::byte> from) const;

 private:
  void add(const TypeLayout& type, uint32_t offset);

  std::vector<Place> places_;
  std::vector<size_t> shape_;
  uint32_t stride_ = 0;
  std::string typeName_;
};

/// As Slang spells it, near enough for a message.
std::string nameOf(const TypeLayout& type);

}  // namespace ombre::arrays
