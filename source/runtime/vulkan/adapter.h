#pragma once

#include <set>
#include <string>
#include <vector>

#include "ombre/runtime.h"
#include "runtime/vulkan/api.h"

namespace ombre::vulkan {

/// A physical device, and what it offers of the things that kernels use.
class Adapter {
 public:
  /// Nothing if the device is too old, or cannot compute.
  static std::optional<Adapter> describe(vk::PhysicalDevice device, uint32_t index);

  /// By the name of a feature or an extension in Vulkan.
  bool has(const std::string& feature) const { return features_.contains(feature); }
  const vk::PhysicalDeviceLimits& limits() const { return properties_.limits; }
  /// Refuses an amount that is past one of the device's limits.
  void requireWithin(uint64_t amount, std::string_view what, uint64_t limit, std::string_view limitName) const;
  /// Modules come later, so it enables all that one could ask for and the device has. It requires nothing.
  vk::UniqueDevice open(bool robust) const;

  vk::PhysicalDevice handle;
  DeviceInfo info;
  std::array<uint8_t, VK_UUID_SIZE> uuid{};
  uint32_t queueFamily = 0;
  uint64_t largestAllocation = 0;

 private:
  void findFeatures(const vk::PhysicalDeviceVulkan11Properties& properties);

  vk::PhysicalDeviceProperties properties_;
  std::set<std::string> features_;
};

}  // namespace ombre::vulkan
