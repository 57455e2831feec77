#include "back/spirv/types.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "back/spirv/grammar.h"
#include "base/diagnostics.h"

namespace ombre::spirv {
namespace {

/// A number as the operand of OpConstant, where a narrow signed one is sign-extended.
struct NumberWords {
  explicit NumberWords(ir::Scalar scalar) : count(ir::bitWidth(scalar.type) == 64 ? 2 : 1) {
    const uint64_t pattern = ir::isFloat(scalar.type) ? scalar.encode() : scalar.bits;
    words = {static_cast<Word>(pattern), static_cast<Word>(pattern >> 32)};
  }
  Words view() const { return {words.data(), count}; }

  std::array<Word, 2> words{};
  size_t count;
};

/// `rgba8_snorm` is SPIR-V's `Rgba8Snorm`.
std::string plainLetters(std::string_view name) {
  std::string letters;
  for (const char each : name)
    if (each != '_') letters += static_cast<char>(std::tolower(static_cast<unsigned char>(each)));
  return letters;
}

spv::Capability imageCapability(const TypeLayout& texture) {
  const bool storage = texture.writable;
  switch (texture.dimension) {
    case TextureDimension::Dim1: return storage ? spv::CapabilityImage1D : spv::CapabilitySampled1D;
    case TextureDimension::Buffer: return storage ? spv::CapabilityImageBuffer : spv::CapabilitySampledBuffer;
    case TextureDimension::Subpass: return spv::CapabilityInputAttachment;
    case TextureDimension::Cube:
      if (texture.arrayed) return storage ? spv::CapabilityImageCubeArray : spv::CapabilitySampledCubeArray;
      return spv::CapabilityShader;
    default: return storage && texture.multisampled ? spv::CapabilityStorageImageMultisample : spv::CapabilityShader;
  }
}

}  // namespace

ir::TypeId storedScalar(const TypeLayout& layout, Floats floats) {
  if (layout.kind == TypeKind::Pointer) return ir::kU64;
  const ir::TypeId scalar = ir::typeOf(layout.scalar);
  if (scalar == ir::kBool) {
    const bool isByte = (layout.kind == TypeKind::Scalar ? layout.size.bytes : layout.stride) == 1;
    return isByte ? ir::scalarType(ir::Kind::U8) : ir::kU32;
  }
  return floats == Floats::Bits && ir::isFloat(scalar) ? bitsOf(scalar) : scalar;
}

Word TypeTable::makeScalar(ir::TypeId scalar) {
  if (scalar == ir::kVoid) return writer_.type(spv::OpTypeVoid);
  if (scalar == ir::kBool) return writer_.type(spv::OpTypeBool);
  const uint32_t width = ir::bitWidth(scalar);
  const bool isFloat = ir::isFloat(scalar);
  if (width == 8) writer_.require(spv::CapabilityInt8);
  if (width == 16) writer_.require(isFloat ? spv::CapabilityFloat16 : spv::CapabilityInt16);
  if (width == 64) writer_.require(isFloat ? spv::CapabilityFloat64 : spv::CapabilityInt64);
  if (isFloat) return writer_.type(spv::OpTypeFloat, {width});
  return writer_.type(spv::OpTypeInt, {width, ir::isSigned(scalar)});
}

Word TypeTable::value(ir::TypeId id, Floats floats) {
  if (floats == Floats::Numbers) return value(id);
  const ir::Type& type = types_[id];
  if (type.kind == ir::Kind::Array || type.kind == ir::Kind::Matrix)
    return array(value(type.element, floats), std::max(type.count, 1U));
  if (type.kind == ir::Kind::Vector && type.element == ir::kF32) return vector(ir::kU32, type.count);
  if (type.kind != ir::Kind::Struct) return value(id == ir::kF32 ? ir::kU32 : id);
  std::vector<Word> members;
  for (const ir::Field& field : types_.structOf(id).fields) members.push_back(value(field.type, floats));
  return writer_.type(spv::OpTypeStruct, members);
}

Word TypeTable::makeValue(ir::TypeId id) {
  const ir::Type& type = types_[id];
  switch (type.kind) {
    case ir::Kind::Vector: return vector(type.element, type.count);
    case ir::Kind::Matrix:
      if (ir::isFloat(types_.scalarOf(id)) && type.count > 1 && types_[type.element].count > 1)
        return writer_.type(spv::OpTypeMatrix, {value(type.element), type.count});
      [[fallthrough]];
    case ir::Kind::Array: return array(value(type.element), std::max(type.count, 1U));
    case ir::Kind::Struct: {
      std::vector<Word> members;
      for (const ir::Field& field : types_.structOf(id).fields) members.push_back(value(field.type));
      return writer_.type(spv::OpTypeStruct, members);
    }
    case ir::Kind::Ref:
      if (type.space == ir::Space::Device) return address();
      [[fallthrough]];
    case ir::Kind::Resource:
      if (type.resource.kind == ir::ResourceKind::CooperativeMatrix) return cooperativeMatrix(type);
      if (type.resource.kind == ir::ResourceKind::RayQuery)
        throw Refusal({}, "a ray query cannot be chosen at run time; declare one for each use");
      if (type.resource.kind == ir::ResourceKind::HitObject)
        throw Refusal({}, "a hit object cannot be chosen at run time; use it in the branch that makes it");
      throw Refusal({},
                    "choosing among buffers, textures or variables at run time is not supported; "
                    "index an array of shader parameters, use pointers, or branch around each use");
    default: return makeScalar(id);
  }
}

Word TypeTable::cooperativeMatrix(const ir::Type& type) {
  const ir::Type& rows = types_[type.element];
  const ir::Type& row = types_[rows.element];
  writer_.require(enumerant<spv::Capability>("Capability", "CooperativeMatrixKHR"));
  const std::array operands{value(row.element), u32(type.resource.scope), u32(rows.count), u32(row.count),
                            u32(type.resource.use)};
  return writer_.type(enumerant<spv::Op>("Op", "TypeCooperativeMatrixKHR"), operands);
}

Word TypeTable::vector(ir::TypeId scalar, uint32_t count) {
  return count <= 1 ? value(scalar) : writer_.type(spv::OpTypeVector, {value(scalar), count});
}

Word TypeTable::array(Word element, uint32_t count) {
  if (count == 0) return writer_.type(spv::OpTypeRuntimeArray, {element});
  return writer_.type(spv::OpTypeArray, {element, u32(count)});
}

Word TypeTable::pointer(spv::StorageClass storage, Word pointee) {
  if (storage == spv::StorageClassPhysicalStorageBuffer) writer_.require(spv::CapabilityPhysicalStorageBufferAddresses);
  return writer_.type(spv::OpTypePointer, {storage, pointee});
}

Word TypeTable::stridingPointer(uint32_t stride) {
  Word& id = stridingPointers_[stride];
  if (id != 0) return id;
  writer_.require(spv::CapabilityPhysicalStorageBufferAddresses);
  id = writer_.distinctType(spv::OpTypePointer,
                            std::array<Word, 2>{spv::StorageClassPhysicalStorageBuffer, value(ir::kU32)});
  writer_.decorate(id, spv::DecorationArrayStride, {stride});
  return id;
}

uint32_t TypeTable::memberIndex(const TypeLayout& structure, uint32_t field) {
  const auto hasBytes = [](const FieldLayout& each) { return each.type->size.bytes > 0; };
  return static_cast<uint32_t>(std::count_if(structure.fields.begin(), structure.fields.begin() + field, hasBytes));
}

TypeTable::Stored TypeTable::storedType(const TypeLayout& layout, Floats floats) {
  Stored& it = stored_[{&layout, floats}];
  if (it.id != 0) return it;
  switch (layout.kind) {
    case TypeKind::Pointer: return it = {address(), layout::kPointerBytes};
    case TypeKind::Scalar:
    case TypeKind::Vector: {
      const ir::TypeId scalar = storedScalar(layout, floats);
      return it = {vector(scalar, layout.count), ir::bitWidth(scalar) / 8};
    }
    case TypeKind::Matrix: return it = storedArray(layout, layout.columnMajor ? layout.columns : layout.count, floats);
    case TypeKind::Struct: return it = storedStruct(layout.name, layout.fields, floats);
    default: return it = storedArray(layout, layout.count, floats);
  }
}

TypeTable::Stored TypeTable::storedArray(const TypeLayout& layout, uint32_t count, Floats floats) {
  if (layout.stride == 0) throw Refusal({}, "the elements of this buffer take no bytes; give their type a field");
  const Stored element = storedType(*layout.element, floats);
  const Word id = count == 0 ? writer_.distinctType(spv::OpTypeRuntimeArray, std::array{element.id})
                             : writer_.distinctType(spv::OpTypeArray, std::array{element.id, u32(count)});
  writer_.decorate(id, spv::DecorationArrayStride, {layout.stride});
  return {id, element.scalarBytes};
}

TypeTable::Stored TypeTable::storedStruct(std::string_view name, std::span<const FieldLayout> fields, Floats floats) {
  Stored whole{writer_.newId()};
  std::vector<Word> members;
  for (const FieldLayout& field : fields) {
    if (field.type->size.bytes == 0 && !field.name.empty()) continue;
    const Stored member = storedType(*field.type, floats);
    const auto index = static_cast<Word>(members.size());
    writer_[Section::Annotations].add(spv::OpMemberDecorate,
                                      {whole.id, index, spv::DecorationOffset, field.offset.bytes});
    if (!field.name.empty()) writer_[Section::Names].add(spv::OpMemberName, {whole.id, index}, literal(field.name));
    members.push_back(member.id);
    whole.scalarBytes |= member.scalarBytes;
  }
  writer_[Section::Declarations].add(spv::OpTypeStruct, {whole.id}, members);
  writer_.name(whole.id, name);
  return whole;
}

Word TypeTable::block(const TypeLayout& buffer, spv::StorageClass storage, Floats floats) {
  Stored& it = blocks_[{&buffer, floats}];
  if (it.id != 0) return it.id;
  const TypeLayout& contents = buffer.contents();
  const FieldLayout only{.type = TypeLayoutPtr(TypeLayoutPtr(), &contents)};
  it = contents.kind == TypeKind::Struct ? storedStruct(contents.name, contents.fields, floats)
                                         : storedStruct({}, {&only, 1}, floats);
  writer_.decorate(it.id, spv::DecorationBlock);
  allowInBuffers(it.scalarBytes, storage);
  return it.id;
}

void TypeTable::allowInBuffers(uint32_t scalarBytes, spv::StorageClass storage) {
  std::array needs{spv::CapabilityStorageBuffer8BitAccess, spv::CapabilityStorageBuffer16BitAccess};
  if (storage == spv::StorageClassUniform)
    needs = {spv::CapabilityUniformAndStorageBuffer8BitAccess, spv::CapabilityUniformAndStorageBuffer16BitAccess};
  if (storage == spv::StorageClassPushConstant)
    needs = {spv::CapabilityStoragePushConstant8, spv::CapabilityStoragePushConstant16};
  if ((scalarBytes & 1) != 0) writer_.require(needs[0]);
  if ((scalarBytes & 2) != 0) writer_.require(needs[1]);
}

spv::ImageFormat TypeTable::imageFormat(const TypeLayout& texture) {
  if (!texture.writable || texture.format.empty()) return spv::ImageFormatUnknown;
  for (const Term& each : termsStartingWith("ImageFormat")) {
    if (plainLetters(each.name) != plainLetters("ImageFormat" + texture.format)) continue;
    writer_.require(each.capability);
    return static_cast<spv::ImageFormat>(each.value);
  }
  throw Refusal({}, fmt::format("SPIR-V has no image format `{}`; use one such as `rgba8` or `r32f`, or `unknown`",
                                texture.format));
}

Word TypeTable::image(const TypeLayout& texture) {
  constexpr std::array kDimensions = {spv::Dim1D,   spv::Dim2D,     spv::Dim3D,
                                      spv::DimCube, spv::DimBuffer, spv::DimSubpassData};
  constexpr Word kMayHoldDepth = 2;
  const ir::TypeId scalar = widened(ir::typeOf(texture.element->scalar));
  const bool isFiltered = !texture.writable && texture.dimension != TextureDimension::Subpass;
  writer_.require(imageCapability(texture));
  if (texture.writable && texture.multisampled && texture.arrayed) writer_.require(spv::CapabilityImageMSArray);
  if (scalar == ir::kF64) throw Refusal({}, "Vulkan has no textures of doubles; use float, or a structured buffer");
  if (ir::bitWidth(scalar) == 64) writer_.require(spv::CapabilityInt64ImageEXT);
  return writer_.type(spv::OpTypeImage,
                      {value(scalar), kDimensions.at(static_cast<size_t>(texture.dimension)), kMayHoldDepth,
                       texture.arrayed, texture.multisampled, isFiltered ? 1U : 2U, imageFormat(texture)});
}

Word TypeTable::handle(const TypeLayout& resource) {
  if (resource.kind == TypeKind::AccelerationStructure) return writer_.type(spv::OpTypeAccelerationStructureKHR);
  if (resource.kind == TypeKind::Sampler) return writer_.type(spv::OpTypeSampler);
  return resource.combined ? writer_.type(spv::OpTypeSampledImage, {image(resource)}) : image(resource);
}

Word TypeTable::constant(ir::Scalar scalar) {
  const Word type = value(scalar.type);
  if (scalar.type == ir::kBool)
    return writer_.constant(scalar.bits != 0 ? spv::OpConstantTrue : spv::OpConstantFalse, type);
  if (!ir::isScalar(scalar.type)) return writer_.constant(spv::OpConstantNull, type);
  return writer_.constant(spv::OpConstant, type, NumberWords(scalar).view());
}

Word TypeTable::number(ir::TypeId type, double value) {
  return constant(ir::isFloat(type) ? ir::Scalar::ofFloat(type, value)
                                    : ir::Scalar::ofInteger(type, static_cast<int64_t>(value)));
}

Word TypeTable::specConstant(ir::Scalar initial) {
  if (!ir::isScalar(initial.type)) throw Refusal({}, "a specialisation constant must be a scalar");
  const Word type = value(initial.type);
  const Word id = writer_.newId();
  Stream& out = writer_[Section::Declarations];
  if (initial.type == ir::kBool) {
    out.add(initial.bits != 0 ? spv::OpSpecConstantTrue : spv::OpSpecConstantFalse, {type, id});
  } else {
    out.add(spv::OpSpecConstant, {type, id}, NumberWords(initial).view());
  }
  return id;
}

}  // namespace ombre::spirv
