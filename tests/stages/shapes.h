#pragma once

#include <doctest/doctest.h>

#include <functional>
#include <string>

#include "stages/renderer.h"

namespace ombre::test {

/// `corner(i)` is a corner of a triangle that covers the picture. `uv` runs from 0 to 1 across the picture.
inline const std::string kCorners = R"(
  struct Vertex { float4 position : SV_Position; float2 uv; }
  Vertex corner(uint i) { let uv = 2 * float2(i & 1, i >> 1); return {float4(2 * uv - 1, 0, 1), uv}; }
)";
inline const std::string kCovering = kCorners + R"(
  [shader("vertex")] Vertex cover(uint i : SV_VertexID) { return corner(i); }
)";

/// What `uv` is at the middle of a pixel.
constexpr double middleOf(uint32_t pixel) { return (pixel + 0.5) / kSide; }

/// The function gets the pixel's `uv`.
inline void checkChannel(const Picture& picture, uint32_t channel,
                         const std::function<double(double, double)>& wanted) {
  for (uint32_t y = 0; y < kSide; ++y) {
    for (uint32_t x = 0; x < kSide; ++x) {
      INFO("channel ", channel, " of pixel ", x, ", ", y);
      REQUIRE(picture.at(x, y, channel) == doctest::Approx(wanted(middleOf(x), middleOf(y))).epsilon(1e-3));
    }
  }
}

}  // namespace ombre::test
