#pragma once

#include "runtime/vulkan/context.h"

namespace ombre::vulkan {

/// What a Texture is a handle to. It stays in the general layout.
struct Image {
  std::shared_ptr<Context> context;
  TextureDescription description;
  vk::FormatFeatureFlags features;
  DeviceMemory memory;
  vk::UniqueImage handle;
  vk::UniqueImageView view;
};

struct SamplerState {
  std::shared_ptr<Context> context;
  bool linear;
  vk::Sampler handle;
  vk::Sampler forIntegers;  // A border's zero has a type.
};

vk::Format texelFormat(ScalarType scalar, uint32_t channels, bool normalized = false);

}  // namespace ombre::vulkan
