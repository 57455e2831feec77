#pragma once

#include <unordered_map>

#include "ir/type.h"

namespace ombre::flatten {

/// One scalar of a type, or one array of them.
struct LeafType {
  ir::TypeId scalar;
  uint32_t count = 0;  // 0 for a lone scalar.
};

/// A type taken apart. An array of aggregates becomes an array for each leaf of its element, and arrays of arrays are
/// laid end to end. A pointer-like struct has its differential's leaves after its own, so that they travel together.
/// One with a differential of its own has its carriers there: see own_differentials.cpp.
struct Shape {
  std::vector<LeafType> leaves;
  std::vector<uint32_t> fieldStarts;  // For a struct: where each field's leaves begin, and where the last one's end.
};

/// How many bits of an integer one carrier holds.
constexpr uint32_t kCarriedBits = 16;

class Shapes {
 public:
  explicit Shapes(const ir::Types& types) : types_(types) {}

  /// The reference stays valid. A type too large for a thread is refused at `use`.
  const Shape& of(ir::TypeId type, SourceLoc use);
  bool hasArray(ir::TypeId type);
  /// Whether it holds a struct with a differential of its own; with `summed`, one that also has a `dadd` of its own.
  bool holdsOwnDifferential(ir::TypeId type, bool summed = false);

 private:
  Shape ofStruct(const ir::Struct& definition, SourceLoc use);

  void addCarriers(const ir::Struct& owner, ir::TypeId part, bool isWhole, Shape& shape, SourceLoc use) const;

  const ir::Types& types_;
  std::unordered_map<ir::TypeId, Shape> shapes_;
  std::unordered_map<ir::TypeId, bool> hasArray_;
  std::array<std::unordered_map<ir::TypeId, bool>, 2> holdsOwnDifferential_;
};

}  // namespace ombre::flatten
