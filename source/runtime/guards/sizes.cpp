#include "runtime/guards/sizes.h"

#include "runtime/guards/binary.h"

// From "Offset and Stride Assignment" in the Vulkan specification.

namespace ombre::guards {
namespace {

struct Footprint {
  uint64_t bytes = 0;
  uint64_t alignment = 1;

  uint64_t alignUp(uint64_t offset) const { return (offset + alignment - 1) / alignment * alignment; }
  Footprint repeated(uint64_t count) const { return {alignUp(bytes) * count, alignment}; }
};

/// Measures types by std430, or with no padding at all.
struct Ruler {
  const Binary& binary;
  bool pads = true;
  bool rowMajor = false;

  Footprint operator()(uint32_t id) const {
    using enum spv::Op;
    const Words& operands = binary[id].operands;
    switch (binary[id].op) {
      case OpTypeInt:
      case OpTypeFloat: return ofScalar(operands[0] / 8);
      case OpTypePointer: return ofScalar(8);
      case OpTypeVector: return ofVector(operands[0], operands[1]);
      case OpTypeMatrix: return ofMatrix(binary[operands[0]], operands[1]);
      case OpTypeArray: return (*this)(operands[0]).repeated(binary[operands[1]].operands[0]);
      case OpTypeRuntimeArray: return (*this)(operands[0]).repeated(0);
      case OpTypeStruct: return ofStruct(binary[id]);
      default: return ofScalar(4);
    }
  }

  Ruler forMember(uint32_t structure, uint32_t member) const {
    return {binary, pads, binary.decoration(structure, spv::Decoration::RowMajor, member).has_value()};
  }
  Footprint ofScalar(uint64_t bytes) const { return {bytes, pads ? bytes : 1}; }
  Footprint ofVector(uint32_t scalar, uint64_t count) const {
    const uint64_t bytes = (*this)(scalar).bytes;
    return {bytes * count, pads ? bytes * (count == 3 ? 4 : count) : 1};
  }
  Footprint ofMatrix(const Instruction& column, uint32_t columns) const {
    const uint32_t rows = column.operands[1];
    return ofVector(column.operands[0], rowMajor ? columns : rows).repeated(rowMajor ? rows : columns);
  }
  Footprint ofStruct(const Instruction& type) const {
    Footprint whole;
    for (uint32_t i = 0; i < type.operands.size(); ++i) {
      const Footprint member = forMember(type.id, i)(type.operands[i]);
      whole = {member.alignUp(whole.bytes) + member.bytes, std::max(whole.alignment, member.alignment)};
    }
    return whole.repeated(1);
  }
};

bool hasAlignedStrides(const Binary& binary, uint32_t structure, uint32_t member, uint64_t alignment) {
  uint32_t type = binary[structure].operands[member];
  for (; const auto stride = binary.decoration(type, spv::Decoration::ArrayStride); type = binary[type].operands[0]) {
    if (binary[type].op == spv::Op::OpTypePointer) break;
    if (*stride % alignment != 0) return false;
  }
  return binary.decoration(structure, spv::Decoration::MatrixStride, member).value_or(0) % alignment == 0;
}

/// A vector need only keep from straddling a multiple of this.
bool straddles(uint64_t offset, uint64_t bytes) {
  constexpr uint64_t kBoundary = 16;
  return offset % kBoundary != 0 && offset % kBoundary + bytes > kBoundary;
}

}  // namespace

uint64_t packedBytes(const Binary& binary, uint32_t type) { return Ruler{binary, false}(type).bytes; }

uint64_t std430Bytes(const Binary& binary, uint32_t type) { return Ruler{binary}(type).bytes; }

bool needsScalarLayout(const Binary& binary, uint32_t structure) {
  const Words& members = binary[structure].operands;
  for (uint32_t i = 0; i < members.size(); ++i) {
    const auto offset = binary.decoration(structure, spv::Decoration::Offset, i);
    if (!offset) return false;
    const Footprint member = Ruler{binary}.forMember(structure, i)(members[i]);
    if (binary[members[i]].op == spv::Op::OpTypeVector) {
      if (straddles(*offset, member.bytes)) return true;
      continue;
    }
    if (*offset % member.alignment != 0 || !hasAlignedStrides(binary, structure, i, member.alignment)) return true;
    const uint32_t next = binary.decoration(structure, spv::Decoration::Offset, i + 1).value_or(0);
    const bool sharesPadding = next > *offset && next - *offset < member.bytes && next % member.alignment != 0;
    if (sharesPadding) return true;
  }
  return false;
}

}  // namespace ombre::guards
