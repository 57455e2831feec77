#include "runtime/vulkan/image.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "runtime/arrays/array.h"

namespace ombre {
namespace vulkan {
namespace {

uint32_t layerCount(const TextureDescription& texture) {
  return std::max(texture.layers, 1U) * (texture.dimension == TextureDimension::Cube ? 6 : 1);
}

vk::Extent3D levelExtent(const TextureDescription& texture, uint32_t level) {
  const auto halved = [&](int axis) { return std::max(texture.size[axis] >> level, 1U); };
  return {halved(0), halved(1), halved(2)};
}

size_t levelBytes(const TextureDescription& texture, uint32_t level) {
  const vk::Extent3D extent = levelExtent(texture, level);
  return arrays::sizeOf(texture.scalar) * texture.channels * extent.width * extent.height * extent.depth *
         layerCount(texture);
}

std::vector<vk::BufferImageCopy> levelCopies(const TextureDescription& texture) {
  std::vector<vk::BufferImageCopy> copies;
  size_t offset = 0;
  for (uint32_t level = 0; level < texture.levels; offset += levelBytes(texture, level++)) {
    copies.push_back({.bufferOffset = offset,
                      .imageSubresource = {vk::ImageAspectFlagBits::eColor, level, 0, layerCount(texture)},
                      .imageExtent = levelExtent(texture, level)});
  }
  return copies;
}

vk::ImageSubresourceRange wholeImage(const TextureDescription& texture) {
  return {vk::ImageAspectFlagBits::eColor, 0, texture.levels, 0, layerCount(texture)};
}

vk::ImageViewType viewType(const TextureDescription& texture) {
  using enum vk::ImageViewType;
  const bool arrayed = texture.layers > 0;
  switch (texture.dimension) {
    case TextureDimension::Dim1: return arrayed ? e1DArray : e1D;
    case TextureDimension::Dim2: return arrayed ? e2DArray : e2D;
    case TextureDimension::Cube: return arrayed ? eCubeArray : eCube;
    default: return e3D;
  }
}

/// Says what is wrong with the description, if anything is.
std::string_view flawOf(const TextureDescription& texture) {
  const auto [width, height, depth] = texture.size;
  if (texture.dimension == TextureDimension::Buffer) return "a shader's Buffer<T> takes a Buffer";
  if (width == 0 || height == 0 || depth == 0) return "it has no texels";
  if (texture.dimension != TextureDimension::Dim3 && depth > 1) return "only a 3D texture has depth";
  if (texture.dimension == TextureDimension::Dim1 && height > 1) return "a 1D texture has no height";
  if (texture.dimension == TextureDimension::Dim3 && texture.layers > 0) return "a 3D texture has no layers";
  if (texture.dimension == TextureDimension::Cube && width != height) return "a cube's faces must be square";
  const auto mostLevels = static_cast<uint32_t>(std::bit_width(std::max({width, height, depth})));
  return texture.levels == 0 || texture.levels > mostLevels ? "its size does not allow that many levels" : "";
}

vk::ImageCreateInfo imageInfo(const Image& image, vk::Format format) {
  const TextureDescription& texture = image.description;
  const bool cube = texture.dimension == TextureDimension::Cube;
  vk::ImageCreateInfo info{.imageType = cube ? vk::ImageType::e2D : static_cast<vk::ImageType>(texture.dimension),
                           .format = format,
                           .extent = levelExtent(texture, 0),
                           .mipLevels = texture.levels,
                           .arrayLayers = layerCount(texture),
                           .usage = vk::ImageUsageFlagBits::eTransferSrc | vk::ImageUsageFlagBits::eTransferDst |
                                    vk::ImageUsageFlagBits::eSampled};
  if (cube) info.flags = vk::ImageCreateFlagBits::eCubeCompatible;
  if (image.features & vk::FormatFeatureFlagBits::eStorageImage) info.usage |= vk::ImageUsageFlagBits::eStorage;

  const Context& context = *image.context;
  const vk::ImageFormatProperties most =
      context.adapter.handle.getImageFormatProperties(format, info.imageType, info.tiling, info.usage, info.flags);
  context.adapter.requireWithin(std::ranges::max(texture.size), "texels on a side", most.maxExtent.width,
                                "maxImageDimension");
  context.adapter.requireWithin(info.arrayLayers, "layers", most.maxArrayLayers, "maxImageArrayLayers");
  context.adapter.requireWithin(texture.bytes(), "bytes in a texture", context.adapter.largestAllocation,
                                "maxMemoryAllocationSize");
  return info;
}

void upload(const Image& image, std::span<const std::byte> texels) {
  Queue& queue = image.context->queue;
  const auto turn = queue.begin({.scratchBytes = texels.size()});
  const vk::ImageSubresourceRange whole = wholeImage(image.description);
  const vk::ImageMemoryBarrier toGeneral{.dstAccessMask = vk::AccessFlagBits::eTransferWrite,
                                         .newLayout = vk::ImageLayout::eGeneral,
                                         .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                         .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                         .image = *image.handle,
                                         .subresourceRange = whole};
  queue.commands().pipelineBarrier(vk::PipelineStageFlagBits::eTopOfPipe, vk::PipelineStageFlagBits::eTransfer, {}, {},
                                   {}, toGeneral);
  if (texels.empty()) {
    queue.commands().clearColorImage(*image.handle, vk::ImageLayout::eGeneral, vk::ClearColorValue{}, whole);
  } else {
    std::ranges::copy(texels, queue.scratch().mapped);
    queue.commands().copyBufferToImage(*queue.scratch().buffer, *image.handle, vk::ImageLayout::eGeneral,
                                       levelCopies(image.description));
  }
  queue.barrier();
  queue.finish();
}

}  // namespace

vk::Format texelFormat(ScalarType scalar, uint32_t channels, bool normalized) {
  using enum vk::Format;
  using enum ScalarType;
  static constexpr struct {
    ScalarType scalar;
    bool normalized;
    vk::Format byChannels[3];
  } kFormats[] = {
      {Int8, false, {eR8Sint, eR8G8Sint, eR8G8B8A8Sint}},
      {Int8, true, {eR8Snorm, eR8G8Snorm, eR8G8B8A8Snorm}},
      {UInt8, false, {eR8Uint, eR8G8Uint, eR8G8B8A8Uint}},
      {UInt8, true, {eR8Unorm, eR8G8Unorm, eR8G8B8A8Unorm}},
      {Int16, false, {eR16Sint, eR16G16Sint, eR16G16B16A16Sint}},
      {Int16, true, {eR16Snorm, eR16G16Snorm, eR16G16B16A16Snorm}},
      {UInt16, false, {eR16Uint, eR16G16Uint, eR16G16B16A16Uint}},
      {UInt16, true, {eR16Unorm, eR16G16Unorm, eR16G16B16A16Unorm}},
      {Float16, false, {eR16Sfloat, eR16G16Sfloat, eR16G16B16A16Sfloat}},
      {Int32, false, {eR32Sint, eR32G32Sint, eR32G32B32A32Sint}},
      {UInt32, false, {eR32Uint, eR32G32Uint, eR32G32B32A32Uint}},
      {Float32, false, {eR32Sfloat, eR32G32Sfloat, eR32G32B32A32Sfloat}},
  };
  for (const auto& row : kFormats) {
    if (row.scalar == scalar && row.normalized == normalized && std::has_single_bit(channels) && channels <= 4) {
      return row.byChannels[channels / 2];
    }
  }
  throw Error(Error::Kind::Unsupported,
              fmt::format("no format has texels of {} {}{}; use 1, 2 or 4 channels of up to 32 bits", channels,
                          normalized ? "normalized " : "", arrays::nameOf(scalar)));
}

}  // namespace vulkan

size_t TextureDescription::bytes() const {
  size_t sum = 0;
  for (uint32_t level = 0; level < std::min(levels, 32U); ++level) sum += vulkan::levelBytes(*this, level);
  return sum;
}

Texture::Texture(const Device& device, const TextureDescription& description, std::span<const std::byte> texels)
    : image_(std::make_shared<vulkan::Image>(vulkan::Image{device.context_, description})) {
  if (const std::string_view flaw = vulkan::flawOf(description); !flaw.empty()) {
    throw Error(Error::Kind::Usage, fmt::format("cannot make this texture: {}", flaw));
  }
  if (!texels.empty() && texels.size() != description.bytes()) {
    throw Error(Error::Kind::Usage,
                fmt::format("the texture takes {} bytes, not {}", description.bytes(), texels.size()));
  }
  vulkan::translatingErrors([&, &image = *image_, &context = *device.context_] {
    const vk::Format format = vulkan::texelFormat(description.scalar, description.channels, description.normalized);
    image.features = context.adapter.handle.getFormatProperties(format).optimalTilingFeatures;
    image.handle = context.device->createImageUnique(vulkan::imageInfo(image, format));
    image.memory = context.memory.forImage(*image.handle);
    image.view = context.device->createImageViewUnique({.image = *image.handle,
                                                        .viewType = vulkan::viewType(description),
                                                        .format = format,
                                                        .subresourceRange = vulkan::wholeImage(description)});
    vulkan::upload(image, texels);
  });
}

const TextureDescription& Texture::description() const { return image_->description; }

std::vector<std::byte> Texture::read() const {
  return vulkan::translatingErrors([&] {
    const size_t size = description().bytes();
    vulkan::Queue& queue = image_->context->queue;
    const auto turn = queue.begin({.scratchBytes = size});
    queue.commands().copyImageToBuffer(*image_->handle, vk::ImageLayout::eGeneral, *queue.scratch().buffer,
                                       vulkan::levelCopies(description()));
    queue.barrier();
    queue.finish();
    return std::vector(queue.scratch().mapped, queue.scratch().mapped + size);
  });
}

}  // namespace ombre
