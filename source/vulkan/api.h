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

inline Error::Kind kindOf(vk::Result result) {
  switch (result) {
    case vk::Result::eErrorOutOfHostMemory:
    case vk::Result::eErrorOutOfDeviceMemory:
    case vk::Result::eErrorTooManyObjects: return Error::Kind::OutOfMemory;
    case vk::Result::eErrorDeviceLost: return Error::Kind::DeviceLost;
    default: return Error::Kind::Driver;
  }
}

/// Runs `work`, turning what Vulkan-Hpp throws into the public Error.
auto translatingErrors(auto work) {
  try {
    return work();
  } catch (const vk::SystemError& error) {
    throw Error(kindOf(static_cast<vk::Result>(error.code().value())), std::string("Vulkan failed: ") + error.what());
  }
}

uint32_t countOf(const auto& range) { return static_cast<uint32_t>(std::size(range)); }

}  // namespace ombre::vulkan
