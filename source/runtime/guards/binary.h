#pragma once

#include <algorithm>
#include <cstdint>
#include <list>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#define SPV_ENABLE_UTILITY_CODE
#include <spirv/unified1/spirv.hpp11>

/// Reads and edits SPIR-V on its way to a device, whichever compiler made it.
namespace ombre::guards {

using Words = std::vector<uint32_t>;

template <class Enumeration>
constexpr uint32_t word(Enumeration value) {
  return static_cast<uint32_t>(value);
}

struct Instruction {
  spv::Op op = spv::Op::OpNop;
  uint32_t type = 0;  // Each is 0 where the operation has none.
  uint32_t id = 0;
  Words operands;

  /// The string that starts at an operand. It takes `size() / 4 + 1` words.
  std::string text(size_t operand = 0) const;
};

using Section = std::list<Instruction>;

/// A valid module, taken apart.
class Binary {
 public:
  explicit Binary(std::span<const uint32_t> words);
  Binary(const Binary&) = delete;
  Binary& operator=(const Binary&) = delete;
  Words assemble() const;

  /// Such as 0x10500.
  uint32_t version() const { return header_[1]; }
  void requireVersion(uint32_t least) { header_[1] = std::max(header_[1], least); }
  const Instruction& operator[](uint32_t id) const { return *definitions_.at(id); }
  const Instruction& typeOf(uint32_t id) const { return (*this)[(*this)[id].type]; }
  /// The literal of a decoration on an id, or on one member of it.
  std::optional<uint32_t> decoration(uint32_t id, spv::Decoration which, uint32_t member = kWhole) const;
  /// One that no global has for this decoration.
  uint32_t unusedNumber(spv::Decoration which) const;
  /// Where a value points, if it is a pointer.
  std::optional<spv::StorageClass> storageOf(uint32_t id) const;

  /// The OpEntryPoint of a compute shader.
  Instruction& entryPoint(std::string_view name);
  /// The ids of its group's sizes, unless they are literals.
  std::span<const uint32_t> groupSizeConstants(const Instruction& entryPoint) const;
  /// Makes it start at another function, with the same modes.
  void redirect(Instruction& entryPoint, uint32_t function);

  uint32_t freshId();
  /// Adds the instruction in front of `before`.
  uint32_t insert(Section& section, Section::iterator before, Instruction instruction);
  uint32_t append(Section& section, Instruction instruction) {
    return insert(section, section.end(), std::move(instruction));
  }
  /// A type or constant that may be shared with its twin.
  uint32_t declare(spv::Op op, uint32_t type, Words operands = {});
  uint32_t unsignedType() { return declare(spv::Op::OpTypeInt, 0, {32, 0}); }
  uint32_t boolType() { return declare(spv::Op::OpTypeBool, 0); }
  uint32_t constant(uint32_t value) { return declare(spv::Op::OpConstant, unsignedType(), {value}); }

  Section preamble;  // Capabilities, imports, entry points and names.
  Section annotations;
  Section globals;
  Section code;

 private:
  static constexpr uint32_t kWhole = UINT32_MAX;

  Section& sectionFor(spv::Op op);

  Words header_;
  std::vector<const Instruction*> definitions_;
  std::map<std::tuple<spv::Op, uint32_t, Words>, uint32_t> declared_;
  std::map<std::tuple<uint32_t, uint32_t, uint32_t>, uint32_t> decorations_;
};

/// Writes code in front of an instruction.
struct Cursor {
  Binary& binary;
  Section::iterator before;

  uint32_t value(spv::Op op, uint32_t type, Words operands) const {
    return binary.insert(binary.code, before, {op, type, binary.freshId(), std::move(operands)});
  }
  void effect(spv::Op op, Words operands = {}) const {
    binary.insert(binary.code, before, {op, 0, 0, std::move(operands)});
  }
  void when(uint32_t condition, const auto& then) const {
    const uint32_t taken = binary.freshId(), end = binary.freshId();
    effect(spv::Op::OpSelectionMerge, {end, word(spv::SelectionControlMask::MaskNone)});
    effect(spv::Op::OpBranchConditional, {condition, taken, end});
    binary.insert(binary.code, before, {spv::Op::OpLabel, 0, taken});
    then();
    effect(spv::Op::OpBranch, {end});
    binary.insert(binary.code, before, {spv::Op::OpLabel, 0, end});
  }
  /// `number` if it is below `limit` as an unsigned integer, and otherwise zero.
  uint32_t zeroUnlessBelow(uint32_t number, uint32_t limit) const;
};

constexpr bool isAccessChain(spv::Op op) {
  return op == spv::Op::OpAccessChain || op == spv::Op::OpInBoundsAccessChain;
}
constexpr bool isAtomic(spv::Op op) {
  return (op >= spv::Op::OpAtomicLoad && op <= spv::Op::OpAtomicXor) || op == spv::Op::OpAtomicFAddEXT ||
         op == spv::Op::OpAtomicFMinEXT || op == spv::Op::OpAtomicFMaxEXT;
}

}  // namespace ombre::guards
