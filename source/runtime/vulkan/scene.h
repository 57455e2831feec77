#pragma once

#include "runtime/vulkan/context.h"

namespace ombre::vulkan {

/// What an AccelerationStructure is a handle to: one instance of one opaque mesh.
class Scene {
 public:
  Scene(std::shared_ptr<Context> owner, std::span<const float> vertices, std::span<const uint32_t> indices);

  const vk::AccelerationStructureKHR& handle() const { return *top_.handle; }

  const std::shared_ptr<Context> context;

 private:
  struct Level {
    std::unique_ptr<Allocation> storage;
    vk::UniqueHandle<vk::AccelerationStructureKHR, vk::DispatchLoaderDynamic> handle;
  };
  /// What a level is built from: its bytes go to the device, and `describe` gets their address.
  struct Input {
    std::span<const std::byte> bytes;
    uint32_t count = 0;
    std::function<vk::AccelerationStructureGeometryKHR(uint64_t)> describe;
  };

  Level build(vk::AccelerationStructureTypeKHR type, const Input& input);

  vk::DispatchLoaderDynamic extensions_;
  Level bottom_;
  Level top_;
};

}  // namespace ombre::vulkan
