#include "runtime/arrays/shapes.h"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/arrays/array.h"

namespace ombre::arrays {
namespace {

constexpr size_t kMostViewAxes = 5;
constexpr size_t kCubeFaces = 6;

/// Of a TensorView, which counts an element's own axes among its sizes.
std::vector<uint32_t> viewLayout(std::span<const size_t> shape, size_t indexedAxes) {
  std::vector<uint32_t> layout(2 * kMostViewAxes);
  std::ranges::copy(shape, layout.begin());
  for (size_t axis = indexedAxes, stride = 1; axis-- > 0; stride *= shape[axis]) layout[kMostViewAxes + axis] = stride;
  layout.push_back(shape.size());
  return layout;
}

}  // namespace

std::vector<uint32_t> shapeField(std::string_view field, size_t count, std::span<const size_t> shape,
                                 std::span<const size_t> element) {
  const auto require = [&](bool fits, const std::string& axes) {
    if (fits) return;
    const std::string then = element.empty() ? "" : " and then " + shapeText(element);
    throw Error(Error::Kind::Usage, fmt::format("it takes {}{}, not the shape {}", axes, then, shapeText(shape)));
  };
  const bool endsWell = shape.size() >= element.size() && std::ranges::equal(shape.last(element.size()), element);
  const std::span batch = shape.first(endsWell ? shape.size() - element.size() : 0);
  if (field == "_layout") {
    require(endsWell && shape.size() <= kMostViewAxes, fmt::format("up to {} axes", kMostViewAxes - element.size()));
    return viewLayout(shape, batch.size());
  }
  if (field == "_faceSize") {
    require(batch.size() == 3 && batch[0] == kCubeFaces && batch[1] == batch[2] && batch[1] > 0, "six square faces");
    return {batch.begin() + 1, batch.end()};
  }
  require(batch.size() == count, fmt::format("{} {}", count, count == 1 ? "axis" : "axes"));
  if (field == "_shape") return {batch.begin(), batch.end()};
  require(std::ranges::count(batch, 0) == 0, "at least one texel");
  return {batch.rbegin(), batch.rend()};
}

}  // namespace ombre::arrays
