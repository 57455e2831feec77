#include "runtime/arrays/texels.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace ombre::arrays {
namespace {

/// The scalar and channels of the texture's format if it has one, and otherwise of its element.
TextureDescription storageOf(const TypeLayout& texture) {
  if (texture.format.empty())
    return {.scalar = texture.element->scalar, .channels = std::max(texture.element->count, 1U)};
  for (auto scalar = ScalarType::Int8; scalar < ScalarType::Float64;
       scalar = ScalarType(static_cast<int>(scalar) + 1)) {
    for (const uint32_t channels : {1, 2, 4}) {
      for (const bool normalized : {false, true}) {
        const TextureDescription candidate{.scalar = scalar, .channels = channels, .normalized = normalized};
        if (formatName(candidate) == texture.format) return candidate;
      }
    }
  }
  throw Error(Error::Kind::Unsupported, fmt::format("textures of the format {} cannot be made here", texture.format));
}

}  // namespace

std::string formatName(const TextureDescription& texture) {
  const bool isSigned = texture.scalar <= ScalarType::Int64;
  std::string_view suffix = isSigned ? "i" : "ui";
  if (texture.normalized) suffix = isSigned ? "_snorm" : "";
  if (isFloat(texture.scalar)) suffix = "f";
  return fmt::format("{}{}{}", std::string_view("rgba").substr(0, texture.channels), 8 * sizeOf(texture.scalar),
                     suffix);
}

Texels::Texels(const TypeLayout& texture, std::span<const size_t> shape)
    : description_(storageOf(texture)), shape_(shape.begin(), shape.end()) {
  const uint32_t channels = description_.channels;
  const bool cube = texture.dimension == TextureDimension::Cube;
  const size_t spatial = cube ? 2 : static_cast<size_t>(texture.dimension) + 1;
  // A text stands for an axis that the array is free to size.
  std::vector<std::string> axes;
  if (texture.arrayed) axes.emplace_back("layers");
  if (cube) axes.emplace_back("6");
  const std::array<std::string, 3> names{"depth", "height", "width"};
  axes.insert(axes.end(), names.end() - static_cast<ptrdiff_t>(spatial), names.end());
  const size_t width = axes.size() - 1;
  if (channels > 1) axes.push_back(std::to_string(channels));
  const auto fits = [](const std::string& axis, size_t size) {
    return axis.size() > 1 ? size <= UINT32_MAX : axis == std::to_string(size);
  };
  if (!std::ranges::equal(axes, shape, fits)) {
    throw Error(Error::Kind::Usage,
                fmt::format("its shape is {}, but must be ({})", shapeText(shape), fmt::join(axes, ", ")));
  }

  description_.dimension = texture.dimension;
  description_.layers = texture.arrayed ? static_cast<uint32_t>(shape[0]) : 0;
  description_.channels = std::bit_ceil(channels);
  for (size_t axis = 0; axis < spatial; ++axis) description_.size[axis] = static_cast<uint32_t>(shape[width - axis]);
  const auto texelSize = static_cast<uint32_t>(description_.channels * sizeOf(description_.scalar));
  packing_ = Packing::ofValue(
      {.kind = TypeKind::Vector, .scalar = description_.scalar, .count = channels, .size = {texelSize}});
}

Array Texels::unpack(std::span<const std::byte> bytes) const {
  Array array = packing_.unpack(bytes);
  array.shape = shape_;
  return array;
}

}  // namespace ombre::arrays
