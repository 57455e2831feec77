#pragma once

#include <map>
#include <vector>

#include "back/layout/layouts.h"
#include "back/spirv/writer.h"
#include "ir/scalar.h"

namespace ombre::spirv {

/// How a buffer's floats are declared. Atomics that SPIR-V has only for integers see them as Bits.
enum class Floats : uint8_t { Numbers, Bits };

/// The unsigned integer that is as wide as a scalar.
constexpr ir::TypeId bitsOf(ir::TypeId scalar) {
  return ir::TypeId(ir::scalarType(ir::Kind::U8).index + std::countr_zero(ir::bitWidth(scalar) / 8));
}

/// A scalar of 8 or 16 bits as one of 32, and any other as it is.
constexpr ir::TypeId widened(ir::TypeId scalar) {
  if (ir::bitWidth(scalar) >= 32) return scalar;
  if (ir::isFloat(scalar)) return ir::kF32;
  return ir::isSigned(scalar) ? ir::kI32 : ir::kU32;
}

/// What a buffer holds for each scalar of a layout: an integer for a bool or a pointer.
ir::TypeId storedScalar(const TypeLayout& layout, Floats floats = Floats::Numbers);

/// Declares types and constants, each once, with the capabilities that they need.
///
/// A pointer is a 64-bit integer, or a pair of words, until the moment that it is used, so there are no recursive
/// types.
class TypeTable {
 public:
  TypeTable(Writer& writer, const ir::Types& types, bool hasInt64)
      : writer_(writer), types_(types), hasInt64_(hasInt64), values_(types.size()) {}

  const ir::Types& ir() const { return types_; }

  /// The type of a value, or of a local or groupshared variable.
  Word value(ir::TypeId type) { return values_[type] != 0 ? values_[type] : values_[type] = makeValue(type); }
  /// The same, with each 32-bit float as a number or as its bits.
  Word value(ir::TypeId id, Floats floats);
  /// A vector of one is its scalar.
  Word vector(ir::TypeId scalar, uint32_t count);
  Word array(Word element, uint32_t count);
  Word pointer(spv::StorageClass storage, Word pointee);
  /// Whether a pointer's value is one integer.
  bool hasInt64() const { return hasInt64_; }
  Word address() { return hasInt64_ ? value(ir::kU64) : vector(ir::kU32, 2); }
  /// A pointer into device memory that OpPtrAccessChain moves by `stride` bytes at a time.
  Word stridingPointer(uint32_t stride);

  /// The Block of a buffer, or of push constants. A struct's fields are its members; anything else is its only member.
  Word block(const TypeLayout& buffer, spv::StorageClass storage, Floats floats);
  /// Part of a block. A matrix is an array of the vectors that are stored, and fields that take no bytes are left out.
  Word stored(const TypeLayout& layout, Floats floats) { return storedType(layout, floats).id; }
  static uint32_t memberIndex(const TypeLayout& structure, uint32_t field);
  void allowInBuffers(uint32_t scalarBytes, spv::StorageClass storage);

  /// The type of a texture, a sampler or an acceleration structure.
  Word handle(const TypeLayout& resource);
  Word image(const TypeLayout& texture);

  Word constant(ir::Scalar scalar);
  Word u32(uint32_t value) { return constant({ir::kU32, value}); }
  Word number(ir::TypeId type, double value);
  Word specConstant(ir::Scalar initial);

 private:
  struct Stored {
    Word id = 0;
    uint32_t scalarBytes = 0;  // The sizes of its scalars, which are powers of two, joined as bits.
  };

  Word makeValue(ir::TypeId id);
  Word cooperativeMatrix(const ir::Type& type);
  Word makeScalar(ir::TypeId scalar);
  Stored storedType(const TypeLayout& layout, Floats floats);
  Stored storedArray(const TypeLayout& layout, uint32_t count, Floats floats);
  Stored storedStruct(std::string_view name, std::span<const FieldLayout> fields, Floats floats);
  spv::ImageFormat imageFormat(const TypeLayout& texture);

  Writer& writer_;
  const ir::Types& types_;
  bool hasInt64_;
  Table<ir::TypeId, Word> values_;
  std::map<uint32_t, Word> stridingPointers_;
  std::map<std::pair<const TypeLayout*, Floats>, Stored> stored_;
  std::map<std::pair<const TypeLayout*, Floats>, Stored> blocks_;
};

}  // namespace ombre::spirv
