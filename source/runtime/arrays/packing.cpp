#include "runtime/arrays/packing.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

namespace ombre::arrays {
namespace {

uint32_t scalarSize(const TypeLayout& type) {
  return type.scalar == ScalarType::Bool && type.alignment > 1 ? 4 : static_cast<uint32_t>(sizeOf(type.scalar));
}

void convert(ScalarType fromType, const std::byte* from, ScalarType toType, std::byte* to) {
  if (fromType == toType) {
    std::memcpy(to, from, sizeOf(toType));
  } else {
    store(toType, load(fromType, from), to);
  }
}

}  // namespace

std::string nameOf(const TypeLayout& type) {
  const auto generic = [&](std::string_view name) {
    return fmt::format("{}{}<{}>", type.writable ? "RW" : "", name, nameOf(*type.element));
  };
  switch (type.kind) {
    case TypeKind::Scalar: return std::string(nameOf(type.scalar));
    case TypeKind::Vector: return fmt::format("{}{}", nameOf(type.scalar), type.count);
    case TypeKind::Matrix: return fmt::format("{}{}x{}", nameOf(type.scalar), type.count, type.columns);
    case TypeKind::Array: return fmt::format("{}[{}]", nameOf(*type.element), type.count);
    case TypeKind::Struct: return type.name;
    case TypeKind::Pointer: return (type.element ? nameOf(*type.element) : type.name) + "*";
    case TypeKind::StructuredBuffer: return generic("StructuredBuffer");
    case TypeKind::ByteAddressBuffer: return type.writable ? "RWByteAddressBuffer" : "ByteAddressBuffer";
    case TypeKind::ConstantBuffer: return generic("ConstantBuffer");
    case TypeKind::ParameterBlock: return generic("ParameterBlock");
    case TypeKind::Texture: return generic(type.dimension == TextureDimension::Buffer ? "Buffer" : "Texture");
    case TypeKind::Sampler: return "SamplerState";
    case TypeKind::AccelerationStructure: return "RaytracingAccelerationStructure";
  }
  return {};
}

Packing Packing::ofValue(const TypeLayout& type) {
  Packing packing;
  packing.add(type, 0);
  packing.stride_ = type.size.bytes;
  packing.typeName_ = nameOf(type);
  const TypeLayout* inner = &type;
  for (; inner->kind == TypeKind::Array; inner = inner->element.get()) packing.shape_.push_back(inner->count);
  if (inner->kind == TypeKind::Vector || inner->kind == TypeKind::Matrix) packing.shape_.push_back(inner->count);
  if (inner->kind == TypeKind::Matrix) packing.shape_.push_back(inner->columns);
  if (inner->kind == TypeKind::Struct) packing.shape_ = {packing.places_.size()};
  return packing;
}

Packing Packing::ofElements(const TypeLayout& buffer) {
  if (buffer.kind == TypeKind::ByteAddressBuffer || !buffer.element) {
    return ofValue({.scalar = ScalarType::UInt32, .size = {.bytes = 4}});
  }
  Packing packing = ofValue(*buffer.element);
  packing.stride_ = std::max(packing.stride_, buffer.stride);
  return packing;
}

void Packing::add(const TypeLayout& type, uint32_t offset) {
  const uint32_t size = scalarSize(type);
  switch (type.kind) {
    case TypeKind::Scalar: places_.push_back({type.scalar, offset}); break;
    case TypeKind::Pointer: places_.push_back({ScalarType::UInt64, offset}); break;
    case TypeKind::Vector:
      for (uint32_t i = 0; i < type.count; ++i) places_.push_back({type.scalar, offset + i * size});
      break;
    case TypeKind::Matrix:
      for (uint32_t row = 0; row < type.count; ++row) {
        for (uint32_t column = 0; column < type.columns; ++column) {
          const uint32_t within =
              type.columnMajor ? column * type.stride + row * size : row * type.stride + column * size;
          places_.push_back({type.scalar, offset + within});
        }
      }
      break;
    case TypeKind::Array:
      for (uint32_t i = 0; i < type.count; ++i) add(*type.element, offset + i * type.stride);
      break;
    case TypeKind::Struct:
      for (const FieldLayout& field : type.fields) add(*field.type, offset + field.offset.bytes);
      break;
    default: break;  // A resource takes no bytes.
  }
}

ScalarType Packing::scalar() const {
  const bool mixed =
      places_.empty() || std::ranges::any_of(places_, [&](Place at) { return at.type != places_[0].type; });
  return mixed ? ScalarType::Float64 : places_[0].type;
}

bool Packing::matches(ScalarType type) const {
  size_t offset = 0;
  for (const Place place : places_) {
    if (place.type != type || place.offset != offset) return false;
    offset += sizeOf(type);
  }
  return offset == stride_;
}

void Packing::requireShape(std::span<const size_t> shape) const {
  if (shape.size() <= 1 || shape_.empty() || shape.back() == places_.size()) return;
  if (shape.size() >= shape_.size() && std::ranges::equal(shape.last(shape_.size()), shape_)) return;
  throw Error(Error::Kind::Usage, fmt::format("its shape is {}, but must end in {} for {}", shapeText(shape),
                                              shapeText(shape_), typeName_));
}

size_t Packing::countIn(Numbers numbers) const {
  const size_t count = numbers.bytes.size() / sizeOf(numbers.type);
  if (places_.empty() || count % places_.size() != 0) {
    throw Error(Error::Kind::Usage, fmt::format("each {} takes {} numbers, and {} is no multiple of that", typeName_,
                                                places_.size(), count));
  }
  return count / places_.size();
}

void Packing::pack(Numbers numbers, std::span<std::byte> into) const {
  const size_t count = countIn(numbers);
  if (matches(numbers.type)) {
    std::ranges::copy(numbers.bytes, into.begin());
    return;
  }
  std::ranges::fill(into.first(count * stride_), std::byte());
  const size_t step = sizeOf(numbers.type);
  const std::byte* from = numbers.bytes.data();
  for (size_t element = 0; element < count; ++element) {
    for (const Place place : places_) {
      convert(numbers.type, from, place.type, &into[element * stride_ + place.offset]);
      from += step;
    }
  }
}

std::vector<std::byte> Packing::pack(Numbers numbers) const {
  std::vector<std::byte> bytes(countIn(numbers) * stride_);
  pack(numbers, bytes);
  return bytes;
}

Array Packing::unpack(std::span<const std::byte> from) const {
  const size_t count = stride_ == 0 ? 0 : from.size() / stride_;
  std::vector<size_t> shape{count};
  shape.insert(shape.end(), shape_.begin(), shape_.end());
  Array array = Array::zeros(scalar(), std::move(shape));
  if (matches(array.type)) {
    std::ranges::copy(from.first(array.bytes.size()), array.bytes.begin());
    return array;
  }
  const size_t step = sizeOf(array.type);
  std::byte* to = array.bytes.data();
  for (size_t element = 0; element < count; ++element) {
    for (const Place place : places_) {
      convert(place.type, &from[element * stride_ + place.offset], array.type, to);
      to += step;
    }
  }
  return array;
}

}  // namespace ombre::arrays
