#pragma once

#include <cstdint>

// The layout of the tables that tools/embed writes. They hold no pointers, so loading the program never touches them.

namespace ombre::library {

/// A stretch of the one embedded text.
struct Slice {
  uint32_t offset;
  uint32_t size;
};

/// One top-level declaration, or one whole module.
struct Piece {
  Slice path;
  Slice text;
};

enum class Shelf : uint8_t { Declarations, Extensions, Modules };

/// Sorted by shelf, name and piece.
struct Entry {
  Shelf shelf;
  Slice name;
  uint32_t piece;
};

}  // namespace ombre::library
