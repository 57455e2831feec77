#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "runtime/vulkan/image.h"

namespace ombre {

SamplerDescription SamplerDescription::parse(std::string_view words) {
  constexpr std::array<std::string_view, 4> kEdges{"repeat", "mirror", "clamp", "zero"};
  std::string spaced(words);
  std::ranges::replace(spaced, ',', ' ');
  std::istringstream in(spaced);
  SamplerDescription description;
  for (std::string word; in >> word;) {
    if (const auto* edge = std::ranges::find(kEdges, word); edge != kEdges.end()) {
      description.edge = static_cast<Edge>(edge - kEdges.begin());
    } else if (word == "linear" || word == "nearest") {
      description.linear = word == "linear";
    } else {
      throw Error(Error::Kind::Usage,
                  fmt::format("'{}' describes no sampler; use linear, nearest, {}", word, fmt::join(kEdges, ", ")));
    }
  }
  return description;
}

Sampler::Sampler(const Device& device, const SamplerDescription& description) {
  using enum vk::SamplerAddressMode;
  const vk::SamplerAddressMode edge =
      std::array{eRepeat, eMirroredRepeat, eClampToEdge, eClampToBorder}[static_cast<size_t>(description.edge)];
  const vk::Filter filter = description.linear ? vk::Filter::eLinear : vk::Filter::eNearest;
  vk::SamplerCreateInfo info{
      .magFilter = filter,
      .minFilter = filter,
      .mipmapMode = description.linear ? vk::SamplerMipmapMode::eLinear : vk::SamplerMipmapMode::eNearest,
      .addressModeU = edge,
      .addressModeV = edge,
      .addressModeW = edge,
      .maxLod = VK_LOD_CLAMP_NONE};
  vulkan::Context& context = *device.context_;
  const std::lock_guard lock(context.samplersMutex);
  const auto withBorder = [&](vk::BorderColor border) {
    info.borderColor = border;
    vk::UniqueSampler& handle = context.samplers[{description.linear, description.edge, border}];
    if (!handle) handle = vulkan::translatingErrors([&] { return context.device->createSamplerUnique(info); });
    return *handle;
  };
  state_ = std::make_shared<vulkan::SamplerState>(
      vulkan::SamplerState{device.context_, description.linear, withBorder(vk::BorderColor::eFloatTransparentBlack),
                           withBorder(vk::BorderColor::eIntTransparentBlack)});
}

}  // namespace ombre
