#include "bindings.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "runtime/arrays/literal.h"
#include "runtime/arrays/packing.h"
#include "runtime/arrays/shapes.h"
#include "runtime/arrays/texels.h"

namespace ombre::cli {
namespace {

using arrays::Array;
using arrays::Packing;

constexpr std::string_view kZeros = "zeros:";

/// From `zeros:N,M...`, with the shape of each element after that. Otherwise from a literal or a file.
Array readContents(const std::string& value, const Packing& packing) {
  if (!value.starts_with(kZeros)) return arrays::readValue(value);
  const Array sizes = arrays::parseLiteral(std::string_view(value).substr(kZeros.size()));
  std::vector<size_t> shape;
  auto count = static_cast<double>(packing.places().size());
  for (size_t i = 0; i < sizes.count(); ++i) {
    count *= sizes[i];
    if (sizes.type != ScalarType::Int64 || sizes[i] < 0 || count > UINT32_MAX) {
      throw Error(Error::Kind::Usage, "zeros: takes whole sizes that make up to 2^32 numbers, as in zeros:100");
    }
    shape.push_back(static_cast<size_t>(sizes[i]));
  }
  shape.insert(shape.end(), packing.shape().begin(), packing.shape().end());
  return Array::zeros(packing.scalar(), std::move(shape));
}

/// A buffer of bytes holds what the file does. A literal's numbers are 32 bits wide there.
Packing packingOfBytes(const Array& contents, bool isFile) {
  ScalarType scalar = contents.type;
  if (!isFile && arrays::isFloat(scalar)) scalar = ScalarType::Float32;
  if (!isFile && !arrays::isFloat(scalar)) {
    const std::vector<double> values = contents.toDoubles();
    scalar = std::ranges::any_of(values, [](double each) { return each < 0; }) ? ScalarType::Int32 : ScalarType::UInt32;
  }
  if (scalar == ScalarType::Bool) scalar = ScalarType::UInt8;
  return Packing::ofValue({.scalar = scalar, .size = {.bytes = static_cast<uint32_t>(arrays::sizeOf(scalar))}});
}

/// Of triangles, one after another.
std::vector<float> readCorners(const std::string& value) {
  const std::vector<double> numbers = arrays::readValue(value).toDoubles();
  return {numbers.begin(), numbers.end()};
}

/// Runs `make`, and names the parameter in what it throws.
auto naming(const std::string& name, auto make) {
  try {
    return make();
  } catch (const Error& error) {
    throw Error(error.kind(), fmt::format("cannot set '{}': {}", name, error.what()));
  }
}

}  // namespace

void Bindings::assign(const std::string& assignment) {
  const arrays::Assignment parsed = arrays::parseAssignment(assignment);
  const std::string& name = parsed.name;
  const std::string& value = parsed.value;
  if (assignShaped(name, value)) return;
  const TypeLayout& type = kernel_.typeOf(name);
  const bool isTexture = type.kind == TypeKind::Texture && type.dimension != TextureDimension::Buffer;
  const bool describesSampler =
      type.kind == TypeKind::Sampler || (type.combined && !arrays::namesFile(value) && !value.starts_with(kZeros));
  if (type.kind == TypeKind::Struct && type.name == "DiffSampler") {
    const SamplerDescription sampler = naming(name, [&] { return SamplerDescription::parse(value); });
    arguments_.set(name + ".filter", sampler.linear ? 1 : 0);
    arguments_.set(name + ".edge", static_cast<int>(sampler.edge));
  } else if (describesSampler) {
    arguments_.set(name, naming(name, [&] { return Sampler(device_, SamplerDescription::parse(value)); }));
  } else if (type.kind == TypeKind::AccelerationStructure) {
    arguments_.set(name, naming(name, [&] { return AccelerationStructure(device_, readCorners(value)); }));
  } else if (isTexture) {
    arguments_.set(name, naming(name, [&] { return makeTexture(name, type, value); }));
  } else if (type.kind == TypeKind::Pointer || type.kind == TypeKind::StructuredBuffer ||
             type.kind == TypeKind::ByteAddressBuffer || type.kind == TypeKind::Texture) {
    arguments_.set(name, naming(name, [&] { return makeBuffer(name, type, value); }));
  } else {
    const Array numbers = naming(name, [&] { return readContents(value, Packing::ofElements(type)); });
    naming(name, [&] { Packing::ofValue(type).requireShape(numbers.shape); });
    arguments_.set(name, numbers.numbers());
  }
}

bool Bindings::assignShaped(const std::string& name, const std::string& value) {
  const auto has = [&](std::string_view field) { return kernel_.has(fmt::format("{}.{}", name, field)); };
  const auto* field = std::ranges::find_if(arrays::kShapeFields, has);
  if (field == std::end(arrays::kShapeFields) || !has("values")) return false;
  const std::string path = fmt::format("{}.{}", name, *field);
  const TypeLayout& type = kernel_.typeOf(name + ".values");
  naming(name, [&] {
    const Packing packing = Packing::ofElements(type);
    const std::vector<size_t> shape = readContents(value, packing).shape;
    arguments_.set(path, arrays::shapeField(*field, kernel_.typeOf(path).count, shape, packing.shape()));
    if (has("_levels")) arguments_.set(name + "._levels", 1);
    arguments_.set(name + ".values", makeBuffer(name, type, value));
    const std::span batch = std::span(shape).first(shape.size() - packing.shape().size());
    if (has("gradients") && std::ranges::count(outputs_, name + ".gradients", &Output::name) == 0)
      assign(fmt::format("{}.gradients={}{}", name, kZeros, fmt::join(batch, ",")));
  });
  return true;
}

Buffer Bindings::makeBuffer(const std::string& name, const TypeLayout& type, const std::string& value) {
  Packing packing = Packing::ofElements(type);
  const Array contents = readContents(value, packing);
  if (type.kind == TypeKind::ByteAddressBuffer) packing = packingOfBytes(contents, arrays::namesFile(value));
  packing.requireShape(contents.shape);
  Buffer buffer(device_, packing.pack(contents.numbers()));
  const auto read = [=, shape = contents.shape] {
    Array array = packing.unpack(buffer.read<std::byte>());
    if (shape.size() > 1) array.shape = shape;
    return array;
  };
  std::erase_if(outputs_, [&](const Output& each) { return each.name == name; });
  outputs_.push_back({name, type.writable || type.kind == TypeKind::Pointer, read});
  return buffer;
}

Texture Bindings::makeTexture(const std::string& name, const TypeLayout& type, const std::string& value) {
  const Array contents = readContents(value, Packing::ofValue(*type.element));
  const arrays::Texels texels(type, contents.shape);
  Texture texture(device_, texels.description(), texels.pack(contents.numbers()));
  std::erase_if(outputs_, [&](const Output& each) { return each.name == name; });
  outputs_.push_back({name, type.writable, [=] { return texels.unpack(texture.read()); }});
  return texture;
}

const Bindings::Output& Bindings::output(const std::string& name) const {
  const auto found = std::ranges::find(outputs_, name, &Output::name);
  if (found != outputs_.end()) return *found;
  throw Error(Error::Kind::Usage, fmt::format("no buffer '{0}' was given; add {0}=zeros:COUNT or its contents", name));
}

}  // namespace ombre::cli
