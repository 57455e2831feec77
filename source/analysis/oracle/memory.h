#pragma once

#include "analysis/oracle/cell.h"
#include "ir/module.h"

namespace ombre::oracle {

using MemoryId = Id<struct MemoryTag>;

/// What a pointer, a Ref or a buffer's handle holds. All zeros is null.
struct Address {
  MemoryId memory;
  uint32_t cell = 0;
  bool still = false;  // What passes through it has no derivative.

  static Address of(const Cell& cell) {
    const uint64_t bits = cell.value.bits;
    return {MemoryId((bits >> 33) - 1), static_cast<uint32_t>(bits), (bits >> 32 & 1) != 0};
  }
  Cell as(ir::TypeId type) const {
    return {{type, uint64_t{memory.index + 1} << 33 | static_cast<uint64_t>(still) << 32 | cell}};
  }
  Address heldStill() const { return {memory, cell, true}; }
  Address operator+(size_t cells) const { return {memory, static_cast<uint32_t>(cell + cells), still}; }
};

/// What a run did with a cell.
enum Use : uint8_t {
  kRead = 1,
  kWritten = 2,
  kHoldsDerivative = 4,  // DiffIn or DiffOut named it. Its shifts are then those of the value that it stands for.
  kTakenBack = 8,        // DiffStore wrote it.
  kWrittenByRule = 16,   // It is `paired`, and a function with a custom rule wrote it.
};

/// A global or a buffer, as the leaves of its type in order.
struct Memory {
  Cells cells;
  std::vector<uint8_t> uses;  // Of each cell.
  std::vector<size_t> sides;  // Of a texture: its width first, and its layers last.
  bool paired = false;        // Custom rules keep its gradients in another buffer, so their stores keep their shifts.
};

/// How many `sides` a texture has. 0 for any other resource, and for the textures that the interpreter cannot read.
constexpr uint32_t sideCount(const ir::Resource& texture) {
  if (texture.kind != ir::ResourceKind::Texture || texture.shape == ir::TextureShape::Cube ||
      texture.shape == ir::TextureShape::Subpass || texture.multisampled)
    return 0;
  if (texture.shape == ir::TextureShape::Buffer) return 1;
  return static_cast<uint32_t>(texture.shape) + (texture.arrayed ? 2 : 1);
}

/// All that a dispatch can reach.
struct State {
  Table<MemoryId, Memory> memories;
  Table<ir::GlobalId, MemoryId> globals;  // Shared, Static and SpecConstant globals need none.
};

}  // namespace ombre::oracle
