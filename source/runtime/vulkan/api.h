#pragma once

#define VULKAN_HPP_NO_CONSTRUCTORS
#define VULKAN_HPP_NO_SETTERS
#define VULKAN_HPP_NO_SPACESHIP_OPERATOR
#define VULKAN_HPP_ENABLE_DYNAMIC_LOADER_TOOL 0
#include <optional>
#include <utility>
#include <vulkan/vulkan.hpp>

#include "ombre/error.h"

namespace ombre::vulkan {

inline Error errorFor(const vk::SystemError& error) {
  const std::string cause = std::string(" (") + error.what() + ")";
  switch (static_cast<vk::Result>(error.code().value())) {
    case vk::Result::eErrorOutOfHostMemory:
    case vk::Result::eErrorOutOfDeviceMemory:
    case vk::Result::eErrorTooManyObjects: return {Error::Kind::OutOfMemory, "the device is out of memory" + cause};
    case vk::Result::eErrorDeviceLost:
      return {Error::Kind::DeviceLost,
              "the device was lost, as after a stray pointer or a kernel that runs too long; open it again" + cause};
    default: return {Error::Kind::Driver, "Vulkan failed" + cause};
  }
}

/// Runs `work`, turning what Vulkan-Hpp throws into the public Error.
auto translatingErrors(auto work) {
  try {
    return work();
  } catch (const vk::SystemError& error) {
    throw errorFor(error);
  }
}

uint32_t countOf(const auto& range) { return static_cast<uint32_t>(std::size(range)); }

}  // namespace ombre::vulkan
