#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace ombre::arrays {

/// The library's tensors and textures are flat buffers, each with one of these fields to say how it is indexed.
constexpr std::string_view kShapeFields[] = {"_shape", "_layout", "_size", "_faceSize"};

/// What such a field of `count` numbers holds for an array whose shape ends in that of an element. Throws Error for a
/// shape that does not fit.
std::vector<uint32_t> shapeField(std::string_view field, size_t count, std::span<const size_t> shape,
                                 std::span<const size_t> element);

}  // namespace ombre::arrays
