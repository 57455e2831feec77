#include "runtime/guards/sizes.h"

#include "base/layout_rules.h"
#include "runtime/guards/binary.h"

namespace ombre::guards {
namespace {

using layout::Footprint;
using layout::Rules;

/// Measures types by std430, or with no padding at all.
struct Ruler {
  const Binary& binary;
  bool pads = true;
  bool rowMajor = false;

  Footprint operator()(uint32_t id) const {
    const Footprint padded = measure(binary[id]);
    return pads ? padded : Footprint{padded.size};
  }

  Ruler forMember(uint32_t structure, uint32_t member) const {
    return {binary, pads, binary.decoration(structure, spv::Decoration::RowMajor, member).has_value()};
  }

  Rules rules() const { return pads ? Rules::Std430 : Rules::Scalar; }

  Footprint measure(const Instruction& type) const {
    using enum spv::Op;
    const Words& operands = type.operands;
    switch (type.op) {
      case OpTypeInt:
      case OpTypeFloat: return layout::ofScalar(operands[0] / 8);
      case OpTypePointer: return layout::ofScalar(layout::kPointerBytes);
      case OpTypeVector: return layout::ofVector((*this)(operands[0]).size, operands[1], rules());
      case OpTypeMatrix: return ofMatrix(binary[operands[0]], operands[1]);
      case OpTypeArray: return layout::ofArray((*this)(operands[0]), binary[operands[1]].operands[0], rules());
      case OpTypeRuntimeArray: return layout::ofArray((*this)(operands[0]), 0, rules());
      case OpTypeStruct: return ofStruct(type);
      default: return layout::ofScalar(4);
    }
  }

  Footprint ofMatrix(const Instruction& column, uint32_t columns) const {
    const uint32_t rows = column.operands[1];
    const Footprint stored = layout::ofVector((*this)(column.operands[0]).size, rowMajor ? columns : rows, rules());
    return layout::ofArray(stored, rowMajor ? rows : columns, rules());
  }

  Footprint ofStruct(const Instruction& type) const {
    layout::StructPacker packer(rules());
    for (uint32_t i = 0; i < type.operands.size(); ++i) packer.add(forMember(type.id, i)(type.operands[i]));
    return packer.whole();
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

}  // namespace

uint64_t packedBytes(const Binary& binary, uint32_t type) { return Ruler{binary, false}(type).size; }

uint64_t std430Bytes(const Binary& binary, uint32_t type) { return Ruler{binary}(type).size; }

bool needsScalarLayout(const Binary& binary, uint32_t structure) {
  const Words& members = binary[structure].operands;
  for (uint32_t i = 0; i < members.size(); ++i) {
    const auto offset = binary.decoration(structure, spv::Decoration::Offset, i);
    if (!offset) return false;
    const Footprint member = Ruler{binary}.forMember(structure, i)(members[i]);
    if (binary[members[i]].op == spv::Op::OpTypeVector) {
      if (layout::straddles(*offset, member.size)) return true;
      continue;
    }
    if (*offset % member.alignment != 0 || !hasAlignedStrides(binary, structure, i, member.alignment)) return true;
    const uint32_t next = binary.decoration(structure, spv::Decoration::Offset, i + 1).value_or(0);
    const bool sharesPadding = next > *offset && next - *offset < member.size && next % member.alignment != 0;
    if (sharesPadding) return true;
  }
  return false;
}

}  // namespace ombre::guards
