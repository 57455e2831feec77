#include <fmt/format.h>

#include <algorithm>

#include "runtime/arrays/texels.h"
#include "runtime/vulkan/program.h"
#include "runtime/vulkan/scene.h"

namespace ombre {
namespace vulkan {
namespace {

/// A parameter that is being set.
struct Target : Parameters::Place {
  Target(Bound& arguments, std::string_view path)
      : Place(arguments.program->parameters.find(path)), bound(arguments), name(path) {}

  [[noreturn]] void refuse(std::string_view why) const {
    throw Error(Error::Kind::Usage, fmt::format("cannot set '{}', a {}: {}", name, arrays::nameOf(*type), why));
  }
  void requireDevice(const std::shared_ptr<Context>& context) const {
    if (context != bound.program->context) refuse("what was given belongs to another device");
  }
  /// Its bytes, which now count as given.
  std::span<std::byte> claimBytes(size_t size) const {
    std::fill_n(bound.given.begin() + *byte, size, true);
    if (resource) bound.resources[*resource] = {};
    return std::span(bound.bytes).subspan(*byte, size);
  }

  Bound& bound;
  std::string_view name;
};

bool isTexelBuffer(const TypeLayout& type) {
  return type.kind == TypeKind::Texture && type.dimension == TextureDimension::Buffer;
}

void requireFormat(const Target& target, const TextureDescription& given, std::string_view whose) {
  const std::string& format = target.type->format;
  if (!target.type->writable || format.empty() || format == "unknown" || format == arrays::formatName(given)) return;
  target.refuse(fmt::format("its format is {}, and {} {}", format, whose, arrays::formatName(given)));
}

vk::UniqueBufferView createTexelView(const Target& target, const Allocation& buffer, size_t size) {
  const Context& context = *buffer.context;
  const TypeLayout& texel = *target.type->element;
  const uint32_t channels = std::max(texel.count, 1U);
  const size_t texelSize = arrays::sizeOf(texel.scalar) * channels;
  if (size == 0 || size % texelSize != 0)
    target.refuse(fmt::format("{} bytes are no whole number of its texels", size));
  context.adapter.requireWithin(size / texelSize, "texels", context.adapter.limits().maxTexelBufferElements,
                                "maxTexelBufferElements");
  const vk::Format format = texelFormat(texel.scalar, channels);
  requireFormat(target, {.scalar = texel.scalar, .channels = channels}, "the buffer's");
  using enum vk::FormatFeatureFlagBits;
  const vk::FormatFeatureFlags features = context.adapter.handle.getFormatProperties(format).bufferFeatures;
  if (!(features & (target.type->writable ? eStorageTexelBuffer : eUniformTexelBuffer)))
    target.refuse("this device has no such buffers of that format");
  return translatingErrors([&] {
    return context.device->createBufferViewUnique(
        {.buffer = *buffer.block.buffer, .format = format, .offset = buffer.block.offset, .range = size});
  });
}

/// Shaders see texels as floats, signed integers or unsigned ones.
ScalarType sampledAs(ScalarType scalar, bool normalized) {
  if (normalized || arrays::isFloat(scalar)) return ScalarType::Float32;
  return scalar <= ScalarType::Int64 ? ScalarType::Int32 : ScalarType::UInt32;
}

/// The parameter at a binding, if all that it was given pass the test.
const Descriptor* whereAll(const Bound& bound, guards::Usage::Binding binding, auto test) {
  const Descriptor* found = nullptr;
  for (uint32_t i = 0; i < bound.resources.size(); ++i) {
    const Parameters::Resource& parameter = bound.program->parameters.resources[i];
    if (!parameter.used() || std::pair(parameter.descriptor->set, parameter.descriptor->binding) != binding) continue;
    if (!std::ranges::all_of(bound.elementsOf(i), test)) return nullptr;
    found = parameter.descriptor;
  }
  return found;
}

}  // namespace

bool Bound::anyGiven(guards::ByteRange range) const {
  const auto end = given.begin() + range.end;
  return std::find(given.begin() + range.begin, end, true) != end;
}

Bound::Resource& Bound::at(const Parameters::Place& place) {
  if (!place.element) return resources[*place.resource];
  std::vector<Resource>& elements = unsized[*place.resource];
  elements.resize(std::max<size_t>(elements.size(), *place.element + 1));
  return elements[*place.element];
}

std::span<const Bound::Resource> Bound::elementsOf(uint32_t resource) const {
  const auto found = unsized.find(resource);
  return found == unsized.end() ? std::span(&resources[resource], 1) : found->second;
}

void Bound::requireComplete() const {
  std::vector<std::string> missing;
  for (uint32_t i = 0; i < resources.size(); ++i) {
    const Parameters::Resource& parameter = program->parameters.resources[i];
    if (!parameter.used() || parameter.bytes.size() > 0) continue;
    const std::span<const Resource> elements = elementsOf(i);
    const bool combined = parameter.descriptor->kind == DescriptorKind::CombinedImageSampler;
    const auto empty = std::ranges::find_if(elements, [&](const Resource& it) {
      return combined ? !it.image || !it.sampler : !it.buffer && !it.image && !it.sampler && !it.scene;
    });
    if (empty == elements.end()) continue;
    const std::string name = parameter.nameOf(empty - elements.begin());
    if (!combined) missing.push_back(name);
    if (combined && !empty->image) missing.push_back("the texture of " + name);
    if (combined && !empty->sampler) missing.push_back("the sampler of " + name);
  }
  for (const Parameters::Input& input : program->parameters.inputs) {
    if (!anyGiven(input.bytes) && !(input.unlessBound && resources[*input.unlessBound].buffer))
      missing.push_back(input.name);
  }
  if (missing.empty()) return;
  throw Error(Error::Kind::Usage,
              fmt::format("'{}' needs a value for {}", program->entry.name, fmt::join(missing, ", ")));
}

void Bound::requireDistinctBuffers() const {
  using Use = std::pair<const Allocation*, const Parameters::Resource*>;
  std::vector<Use> uses;
  uses.reserve(resources.size());
  for (uint32_t i = 0; i < resources.size(); ++i) {
    const Parameters::Resource& parameter = program->parameters.resources[i];
    for (const Resource& given : elementsOf(i)) {
      if (parameter.used() && given.buffer) uses.emplace_back(given.buffer.get(), &parameter);
    }
  }
  std::ranges::sort(uses);
  // The elements of one array are one variable, which may repeat a buffer.
  const auto repeats = [](Use a, Use b) { return a.first == b.first && a.second->access == b.second->access; };
  uses.erase(std::unique(uses.begin(), uses.end(), repeats), uses.end());
  for (auto use = uses.begin(); use != uses.end(); ++use) {
    for (auto other = use + 1; other != uses.end() && other->first == use->first; ++other) {
      if (!use->second->access->conflictsWith(*other->second->access)) continue;
      throw Error(Error::Kind::Usage,
                  fmt::format("'{}' and '{}' were given the same buffer, which '{}' writes; give one of them a copy, "
                              "or use one parameter for both",
                              use->second->name, other->second->name, program->entry.name));
    }
  }
}

void Bound::requireFilterable() const {
  const auto isLinear = [](const Resource& it) { return it.sampler && it.sampler->linear; };
  const auto cannotBlend = [](const Resource& it) {
    return it.image && !(it.image->features & vk::FormatFeatureFlagBits::eSampledImageFilterLinear);
  };
  for (const auto& [textureAt, samplerAt] : program->instrumented.usage.filterings) {
    const Descriptor* texture = whereAll(*this, textureAt, cannotBlend);
    const Descriptor* sampler = texture == nullptr ? nullptr : whereAll(*this, samplerAt, isLinear);
    if (sampler == nullptr) continue;
    throw Error(Error::Kind::Unsupported,
                fmt::format("the format of '{}' lacks VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT on {}; give "
                            "'{}' a nearest sampler",
                            texture->name, program->context->adapter.info.name, sampler->name));
  }
}

}  // namespace vulkan

Arguments::Arguments(const Kernel& kernel) : bound_(std::make_shared<vulkan::Bound>()) {
  const vulkan::Parameters& parameters = kernel.program_->parameters;
  bound_->program = kernel.program_;
  bound_->resources.resize(parameters.resources.size());
  bound_->bytes.resize(parameters.byteCount);
  bound_->given.resize(parameters.byteCount);
}

vulkan::Bound& Arguments::edit() {
  if (bound_.use_count() > 1) bound_ = std::make_shared<vulkan::Bound>(*bound_);
  return *bound_;
}

Arguments& Arguments::set(std::string_view name, const Buffer& buffer) {
  const vulkan::Target target(edit(), name);
  const TypeLayout& type = *target.type;
  const vulkan::Context& context = *bound_->program->context;
  target.requireDevice(buffer.allocation_->context);
  if (type.kind == TypeKind::Pointer) {
    if (bound_->program->guardsPointers && !buffer.allocation_->block.slab->slice)
      target.refuse("a guarded pointer cannot reach borrowed memory; give it a copy");
    set(name, buffer.address());
    bound_->pointees[*target.byte] = buffer.allocation_;
    return *this;
  }

  vulkan::Bound::Resource resource{buffer.allocation_, buffer.size()};
  if (type.kind == TypeKind::StructuredBuffer || type.kind == TypeKind::ByteAddressBuffer) {
    if (buffer.size() > context.adapter.info.maxBoundBytes) {
      context.adapter.requireWithin(buffer.size(), fmt::format("bytes in '{}'", name),
                                    context.adapter.info.maxBoundBytes, "maxStorageBufferRange");
    }
  } else if (vulkan::isTexelBuffer(type)) {
    resource.texels =
        std::make_shared<vk::UniqueBufferView>(createTexelView(target, *buffer.allocation_, buffer.size()));
  } else if (target.resource && (target.byte || type.kind == TypeKind::ConstantBuffer)) {
    resource.size = type.contents().size.bytes;
    if (buffer.size() < resource.size)
      target.refuse(fmt::format("it takes {} bytes, not {}", resource.size, buffer.size()));
  } else {
    target.refuse("it does not take a buffer");
  }
  bound_->at(target) = std::move(resource);
  return *this;
}

Arguments& Arguments::set(std::string_view name, const Texture& texture) {
  const vulkan::Target target(edit(), name);
  const TypeLayout& type = *target.type;
  const TextureDescription& given = texture.description();
  target.requireDevice(texture.image_->context);
  if (type.kind != TypeKind::Texture || vulkan::isTexelBuffer(type)) target.refuse("it does not take a texture");
  if (type.dimension != given.dimension || type.arrayed != (given.layers > 0) || type.multisampled) {
    target.refuse("the texture has another shape");
  }
  if (vulkan::sampledAs(type.element->scalar, false) != vulkan::sampledAs(given.scalar, given.normalized)) {
    target.refuse(fmt::format("the texture holds {}", arrays::nameOf(given.scalar)));
  }
  requireFormat(target, given, "the texture's");
  if (type.writable && !(texture.image_->features & vk::FormatFeatureFlagBits::eStorageImage)) {
    target.refuse("this device cannot write to textures of that format");
  }
  bound_->at(target).image = texture.image_;
  return *this;
}

Arguments& Arguments::set(std::string_view name, const Sampler& sampler) {
  const vulkan::Target target(edit(), name);
  target.requireDevice(sampler.state_->context);
  if (target.type->kind != TypeKind::Sampler && !target.type->combined) target.refuse("it does not take a sampler");
  bound_->at(target).sampler = sampler.state_;
  return *this;
}

Arguments& Arguments::set(std::string_view name, const AccelerationStructure& structure) {
  const vulkan::Target target(edit(), name);
  target.requireDevice(structure.scene_->context);
  if (target.type->kind != TypeKind::AccelerationStructure) target.refuse("it does not take an acceleration structure");
  bound_->at(target).scene = structure.scene_;
  return *this;
}

Arguments& Arguments::set(std::string_view name, Numbers numbers) {
  const vulkan::Target target(edit(), name);
  if (!target.byte) target.refuse("it does not take numbers");
  const auto packing = arrays::Packing::ofValue(target.type->contents());
  const size_t count = numbers.bytes.size() / arrays::sizeOf(numbers.type);
  if (count != packing.places().size()) {
    target.refuse(fmt::format("it takes {} numbers, not {}", packing.places().size(), count));
  }
  try {
    return setBytes(name, packing.pack(numbers));
  } catch (const Error& error) {
    target.refuse(error.what());
  }
}

Arguments& Arguments::setBytes(std::string_view name, std::span<const std::byte> bytes) {
  const vulkan::Target target(edit(), name);
  if (!target.byte) target.refuse("it does not take bytes");
  const uint32_t size = target.type->contents().size.bytes;
  if (bytes.size() != size) target.refuse(fmt::format("it takes {} bytes, not {}", size, bytes.size()));
  std::ranges::copy(bytes, target.claimBytes(size).begin());
  return *this;
}

std::array<uint32_t, 3> Arguments::groupSize() const { return bound_->program->pipelineFor(*bound_).groupSize; }

Grid Arguments::groupsCovering(Grid threads) const {
  const std::array<uint32_t, 3> size = groupSize();
  const auto cover = [&](uint64_t count, size_t axis) {
    return static_cast<uint32_t>((count + size[axis] - 1) / size[axis]);
  };
  return {cover(threads.x, 0), cover(threads.y, 1), cover(threads.z, 2)};
}

}  // namespace ombre
