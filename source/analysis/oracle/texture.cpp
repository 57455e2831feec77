// A texture has one level, and a sampler takes the nearest texel and clamps: devices blend texels with too few bits for
// a check.

#include <algorithm>
#include <cmath>

#include "analysis/oracle/machine.h"

namespace ombre::oracle {
namespace {

/// A device may round a coordinate to this fraction of a texel.
constexpr double kTexelPrecision = 0x1p-8;

[[noreturn]] void beyondInterpreter() {
  throw Halt(Trouble::Kind::Unsupported, "it uses a texture in a way that the interpreter cannot");
}

/// What an instruction asks of a texture.
struct TexelRequest {
  std::string_view opcode;
  std::vector<std::span<const Cell>> numbers;  // Its coordinates, any level or slopes, and any offset.
  bool hasOffset = false;

  bool samples() const { return opcode == "OpImageSampleExplicitLod"; }
  int64_t offset(size_t axis) const {
    return hasOffset && axis < numbers.back().size() ? numbers.back()[axis].value.asSigned() : 0;
  }
};

void requireFirstLevel(const Cell& level) {
  if (level.value.bits != 0) throw Halt(Trouble::Kind::Domain, "it asks for a level of a texture other than 0");
}

size_t loadedTexel(const TexelRequest& request, size_t axis, size_t side) {
  const int64_t at = request.numbers[0][axis].value.asSigned() + request.offset(axis);
  if (at < 0) throw Halt(Trouble::Kind::Domain, "a texel's coordinate is negative");
  if (static_cast<size_t>(at) >= side) throw Halt(Trouble::Kind::PastBuffer, "a texel is past the edge of a texture");
  return at;
}

size_t sampledTexel(const TexelRequest& request, size_t axis, size_t side, bool isLayer) {
  const double given = request.numbers[0][axis].value.asFloat();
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
  if (request.numbers.empty() || request.numbers[0].size() != sides.size()) beyondInterpreter();
  if (request.numbers.size() > 1 && !request.samples()) requireFirstLevel(request.numbers[1][0]);
  size_t texel = 0;
  for (size_t axis = sides.size(); axis-- > 0;) {
    texel *= sides[axis];
    texel += request.samples() ? sampledTexel(request, axis, sides[axis], isArrayed && axis + 1 == sides.size())
                               : loadedTexel(request, axis, sides[axis]);
  }
  return texel;
}

}  // namespace

void Machine::texture(Activation& frame, ir::Value value, const ir::AsmInstruction& operation, uint32_t thread) {
  const ir::Values operands = frame.body.operands(value);
  const auto typeOf = [&](ir::Value each) -> const ir::Type& { return types_[frame.body.type(each)]; };
  const auto handle = std::ranges::find_if(operands, [&](ir::Value it) { return sideCount(typeOf(it).resource) > 0; });
  if (handle == operands.end()) beyondInterpreter();
  Address at = Address::of(frame.in(*handle, thread)[0]);
  if (!at.memory) throw Halt(Trouble::Kind::Domain, "a texture is never given a value");
  const std::vector<size_t>& sides = state_.memories[at.memory].sides;

  TexelRequest request{operation.opcode};
  for (const ir::AsmOperand& each : operation.operands) {
    if (each.kind == ir::AsmOperand::Kind::Operand && typeOf(operands[each.number]).kind != ir::Kind::Resource)
      request.numbers.push_back(frame.in(operands[each.number], thread));
    if (each.kind == ir::AsmOperand::Kind::Name) request.hasOffset = each.text.ends_with("ConstOffset");
  }

  const std::span<Cell> out = frame.out(value, thread);
  if (request.opcode.starts_with("OpImageQuery") && out.size() <= sides.size()) {
    if (!request.numbers.empty()) requireFirstLevel(request.numbers[0][0]);
    for (size_t axis = 0; axis < out.size(); ++axis)
      out[axis] = {{types_.scalarOf(frame.body.type(value)), request.opcode == "OpImageQueryLevels" ? 1 : sides[axis]}};
    return;
  }
  const bool reads = request.samples() || request.opcode == "OpImageFetch" || request.opcode == "OpImageRead";
  if (!reads || frame.body.type(value) != typeOf(*handle).element) beyondInterpreter();
  // Such a rule stands for the blending that our sampler leaves out.
  if (request.samples() && frame.regard == Regard::Ruled)
    throw Halt(Trouble::Kind::Unsupported, "a function with a custom rule samples a texture");
  at.still = frame.regard == Regard::Still;
  load(at + texelOf(request, sides, typeOf(*handle).resource.arrayed) * out.size(), frame.body.type(value), thread,
       out);
}

}  // namespace ombre::oracle
