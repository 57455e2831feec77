#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ombre/compiler.h"

namespace ombre::test {

constexpr uint32_t kSide = 8;

/// Every entry point of one source, as one pipeline. It draws into a picture of kSide by kSide pixels that starts as
/// zeros, or traces a ray for each pixel. These lines come before the source:
///
///   RWStructuredBuffer<float> values, gradients;
///   Sampler2D levels;                       // 16 by 16 texels, with five levels that each hold their own number.
///   RaytracingAccelerationStructure scene;  // Of `triangles`.
struct Drawing {
  std::string source;
  std::vector<float> values;
  std::vector<float> attributes;  // The float4 at each location of the vertex shader's input, the same for each vertex.
  std::vector<float> triangles;
  uint32_t vertices = 3;
  CompileOptions options;
};

struct Picture {
  std::vector<float> pixels;
  std::vector<float> values;
  std::vector<float> gradients;  // As many as the values. They start as zeros.

  float at(uint32_t x, uint32_t y, uint32_t channel = 0) const { return pixels.at(4 * (y * kSide + x) + channel); }
};

/// Whether the device has an extension. If not, it says that the test is skipped, and why.
bool canDrawWith(std::string_view extension);

/// Under the validation layer.
Picture draw(Drawing drawing);

}  // namespace ombre::test
