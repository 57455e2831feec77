#pragma once

#include "ombre/runtime.h"
#include "runtime/arrays/packing.h"

namespace ombre::arrays {

/// An array as the contents of a texture of some type. Its axes are the layers of an array texture, the faces of a
/// cube, depth, height, width, and channels if there are several. It holds what is stored: integers, for a format like
/// `rgba8`.
class Texels {
 public:
  Texels(const TypeLayout& texture, std::span<const size_t> shape);

  const TextureDescription& description() const { return description_; }
  std::vector<std::byte> pack(Numbers numbers) const { return packing_.pack(numbers); }
  Array unpack(std::span<const std::byte> bytes) const;

 private:
  TextureDescription description_;
  Packing packing_;
  std::vector<size_t> shape_;
};

/// As `[format]` spells it: `rgba8`, `r32f`.
std::string formatName(const TextureDescription& texture);

}  // namespace ombre::arrays
