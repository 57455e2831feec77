#pragma once

#include <array>
#include <bit>
#include <string_view>

#include "ir/function.h"

namespace ombre::ir {

/// What may follow the texture among the operands of a texture operation, in this order. Its `imm` has a bit for each
/// that does.
enum class TextureOperand : uint8_t {
  Sampler,    // Absent for a texture that has its own.
  At,         // Coordinates, and then the layer of an array. Floats to filter, and integers for one texel.
  Texel,      // What is stored.
  Reference,  // A depth that texels are compared with.
  Channel,    // Which component is gathered: a constant.
  Bias,       // Added to the level of detail that the quad's coordinates imply.
  Level,      // Of detail. Without this or the next two, filtering takes it from the quad, and the rest take 0.
  AlongX,     // How the coordinates change from one pixel to the next, across
  AlongY,     // and down.
  Offset,     // In whole texels.
  Sample,     // Of a multisampled texture. It is 0 if absent.
  MinLevel,
  Residency,  // Any constant: the result is not the texel, but the code that says whether it is in memory.
};

/// The library names its intrinsics' parameters so.
constexpr std::array<std::string_view, 13> kTextureOperandNames{
    "sampler", "at",     "texel",  "reference", "channel",  "bias",     "level",
    "alongX",  "alongY", "offset", "sample",    "minLevel", "residency"};

constexpr uint64_t bitOf(TextureOperand operand) { return uint64_t{1} << static_cast<uint32_t>(operand); }

/// Whether the level of detail comes from the coordinates of the other lanes in the quad.
constexpr bool hasImplicitLevel(Op op, uint64_t present) {
  return op == Op::TextureLod ||
         (op == Op::TextureSample && (present & (bitOf(TextureOperand::Level) | bitOf(TextureOperand::AlongX))) == 0);
}

/// None if the instruction does not have it.
inline Value textureOperand(const Body& body, Value value, TextureOperand which) {
  const uint64_t present = body[value].imm;
  if ((present & bitOf(which)) == 0) return {};
  return body.operand(value, 1 + std::popcount(present & (bitOf(which) - 1)));
}

}  // namespace ombre::ir
