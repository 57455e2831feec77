#pragma once

#include <algorithm>
#include <cstdint>

// Where the parts of a value lie in memory. `sizeof`, byte-address buffers, the layouts of buffers and the runtime's
// checks all walk types of their own, and all get their numbers here.
//
// From "Offset and Stride Assignment" in the Vulkan specification.

namespace ombre::layout {

enum class Rules : uint8_t {
  Std140,
  Std430,
  Scalar,     // Every scalar is at a multiple of its own size, and there is no other padding.
  C,          // The same, but an aggregate keeps the padding at its end.
  Registers,  // Direct3D's constant buffers, in registers of 16 bytes.
};

constexpr uint64_t kRegisterBytes = 16;
constexpr uint64_t kPointerBytes = 8;

constexpr uint64_t roundUp(uint64_t value, uint64_t multiple) { return (value + multiple - 1) / multiple * multiple; }

struct Footprint {
  uint64_t size = 0;
  uint64_t alignment = 1;
  uint64_t tail = 0;  // How much of the size is padding at its end.

  /// Bytes from one to the next, where a pointer or a buffer holds many.
  constexpr uint64_t stride() const { return roundUp(size, alignment); }
};

constexpr Footprint ofScalar(uint64_t bytes) { return {bytes, bytes}; }

constexpr Footprint ofVector(uint64_t scalarBytes, uint64_t count, Rules rules) {
  const bool isWhole = rules == Rules::Std140 || rules == Rules::Std430;
  return {scalarBytes * count, scalarBytes * (isWhole ? count + (count == 3 ? 1 : 0) : 1)};
}

constexpr uint64_t aggregateAlignment(uint64_t ofParts, Rules rules) {
  return rules == Rules::Std140 || rules == Rules::Registers ? std::max(ofParts, kRegisterBytes) : ofParts;
}

/// Under the other rules, what follows an aggregate may use the padding at its end.
constexpr bool keepsPadding(Rules rules) { return rules != Rules::Scalar && rules != Rules::Registers; }

constexpr uint64_t arrayStride(Footprint element, Rules rules) {
  return roundUp(element.size, aggregateAlignment(element.alignment, rules));
}

/// A matrix is an array of its rows, or of its columns.
constexpr Footprint ofArray(Footprint element, uint64_t count, Rules rules) {
  const uint64_t stride = arrayStride(element, rules);
  const uint64_t alignment = aggregateAlignment(element.alignment, rules);
  if (count == 0) return {0, alignment};
  const uint64_t padding = keepsPadding(rules) ? stride - element.size : 0;
  return {(count - 1) * stride + element.size + padding, alignment, element.tail + padding};
}

/// Whether it starts in one register and ends in another.
constexpr bool straddles(uint64_t offset, uint64_t size) {
  return offset % kRegisterBytes != 0 && offset % kRegisterBytes + size > kRegisterBytes;
}

/// Places the fields of a struct, one after another.
class StructPacker {
 public:
  explicit constexpr StructPacker(Rules rules) : rules_(rules) {}

  /// Gives the field's offset.
  constexpr uint64_t add(Footprint field) {
    const uint64_t offset = roundUp(end_, field.alignment);
    return addAt(rules_ == Rules::Registers && straddles(offset, field.size) ? roundUp(offset, kRegisterBytes) : offset,
                 field);
  }
  /// The next field follows this one.
  constexpr uint64_t addAt(uint64_t offset, Footprint field) {
    end_ = offset + field.size;
    fields_ = {std::max(fields_.size, end_), std::max(fields_.alignment, aggregateAlignment(field.alignment, rules_)),
               field.tail};
    return offset;
  }

  constexpr uint64_t end() const { return end_; }
  /// With the padding at its end, if the rules keep that.
  constexpr Footprint whole() const {
    const uint64_t padding = keepsPadding(rules_) ? fields_.stride() - fields_.size : 0;
    return {fields_.size + padding, fields_.alignment, fields_.tail + padding};
  }

 private:
  Rules rules_;
  uint64_t end_ = 0;
  Footprint fields_;
};

}  // namespace ombre::layout
