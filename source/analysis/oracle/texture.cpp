// A texture has one level, and a sampler takes the nearest texel and clamps: devices blend texels with too few bits for
// a check.

#include <algorithm>
#include <cmath>

#include "analysis/oracle/machine.h"
#include "ir/texture.h"

namespace ombre::oracle {
namespace {

/// A device may round a coordinate to this fraction of a texel.
constexpr double kTexelPrecision = 0x1p-8;

[[noreturn]] void beyondInterpreter() {
  throw Halt(Trouble::Kind::Unsupported, "it uses a texture in a way that the interpreter cannot");
}

/// What an instruction asks of a texture.
struct TexelRequest {
  bool samples = false;
  std::span<const Cell> at;
  std::span<const Cell> offsets;

  int64_t offset(size_t axis) const { return axis < offsets.size() ? offsets[axis].value.asSigned() : 0; }
};

void requireFirstLevel(const Cell& level) {
  if (level.value.bits != 0) throw Halt(Trouble::Kind::Domain, "it asks for a level of a texture other than 0");
}

size_t loadedTexel(const TexelRequest& request, size_t axis, size_t side) {
  const int64_t at = request.at[axis].value.asSigned() + request.offset(axis);
  if (at < 0) throw Halt(Trouble::Kind::Domain, "a texel's coordinate is negative");
  if (static_cast<size_t>(at) >= side) throw Halt(Trouble::Kind::PastBuffer, "a texel is past the edge of a texture");
  return at;
}

size_t sampledTexel(const TexelRequest& request, size_t axis, size_t side, bool isLayer) {
  const double given = request.at[axis].value.asFloat();
  const auto size = static_cast<double>(side);
  const double at = isLayer ? given + 0.5 : given * size + static_cast<double>(request.offset(axis));
  if (!std::isfinite(at)) throw Halt(Trouble::Kind::Domain, "a texture's coordinate is not a finite number");
  const auto nearest = [&](double to) { return static_cast<size_t>(std::clamp(to, 0.0, size - 1)); };
  if (nearest(at - kTexelPrecision) != nearest(at + kTexelPrecision))
    throw Halt(Trouble::Kind::Kink, "it samples a texture between two texels");
  return nearest(at);
}

/// Among all the texels, row by row.
size_t texelOf(const TexelRequest& request, std::span<const size_t> sides, bool isArrayed) {
  size_t texel = 0;
  for (size_t axis = sides.size(); axis-- > 0;) {
    texel *= sides[axis];
    texel += request.samples ? sampledTexel(request, axis, sides[axis], isArrayed && axis + 1 == sides.size())
                             : loadedTexel(request, axis, sides[axis]);
  }
  return texel;
}

}  // namespace

void Machine::texture(Activation& frame, ir::Value value, uint32_t thread) {
  using enum ir::TextureOperand;
  const ir::Op op = frame.body.op(value);
  const ir::Value handle = frame.body.operand(value, 0);
  const ir::Resource& how = types_[frame.body.type(handle)].resource;
  if (sideCount(how) == 0) beyondInterpreter();
  Address at = Address::of(frame.in(handle, thread)[0]);
  if (!at.memory) throw Halt(Trouble::Kind::Domain, "a texture is never given a value");
  const std::vector<size_t>& sides = state_.memories[at.memory].sides;
  const auto given = [&](ir::TextureOperand which) {
    const ir::Value operand = ir::textureOperand(frame.body, value, which);
    return operand ? frame.in(operand, thread) : std::span<const Cell>();
  };
  const TexelRequest request{op == ir::Op::TextureSample, given(At), given(Offset)};
  if (!given(Residency).empty()) beyondInterpreter();
  if (!request.samples && !given(Level).empty()) requireFirstLevel(given(Level)[0]);

  const std::span<Cell> out = frame.out(value, thread);
  if (op == ir::Op::TextureSize || op == ir::Op::TextureLevels) {
    for (size_t axis = 0; axis < out.size(); ++axis)
      out[axis] = {{ir::kU32, op == ir::Op::TextureSize ? sides[axis] : 1}};
    return;
  }
  if (op != ir::Op::TextureLoad && (!request.samples || !given(Reference).empty())) beyondInterpreter();
  // Such a rule stands for the blending that our sampler leaves out.
  if (request.samples && frame.regard == Regard::Ruled)
    throw Halt(Trouble::Kind::Unsupported, "a function with a custom rule samples a texture");
  at.still = frame.regard == Regard::Still;
  load(at + texelOf(request, sides, how.arrayed) * out.size(), frame.body.type(value), thread, out);
}

}  // namespace ombre::oracle
