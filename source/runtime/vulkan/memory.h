#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "runtime/vulkan/adapter.h"
#include "runtime/vulkan/host_arena.h"

namespace ombre::vulkan {

/// One of the allocations that a device has a limited number of.
struct DeviceMemory {
  vk::UniqueDeviceMemory handle;
  std::shared_ptr<void> counted;
};

/// A Vulkan buffer with its own memory.
struct Block {
  HostArena::Slice slice;
  DeviceMemory memory;
  vk::UniqueBuffer buffer;
  size_t capacity = 0;
  std::byte* mapped = nullptr;  // Where the host can reach it at full speed.
  uint64_t address = 0;
};

/// Allocates for one device. Making a buffer is slow, so it keeps some that were given back.
class Memory {
 public:
  Memory(const Adapter& adapter, vk::Device device, bool guardsHost);

  /// In the device's memory.
  Block take(size_t size);
  void giveBack(Block block);
  /// Always mapped.
  Block hostBlock(size_t size);
  DeviceMemory forImage(vk::Image image);
  /// Where a guarded CPU device has all its buffers.
  std::optional<guards::AddressRange> arenaRange() const;

 private:
  Block createBlock(size_t size, vk::MemoryPropertyFlags required);
  DeviceMemory allocate(const vk::MemoryAllocateInfo& info);
  void dropSpares();
  uint32_t chooseType(uint32_t allowed, vk::MemoryPropertyFlags required) const;

  const Adapter& adapter_;
  vk::Device device_;
  vk::PhysicalDeviceMemoryProperties properties_;
  std::optional<HostArena> arena_;
  const std::shared_ptr<void> counter_ = std::make_shared<char>();  // Each allocation holds a copy.
  size_t mostSpareBytes_;
  std::mutex mutex_;
  std::multimap<size_t, Block> spare_;
  size_t spareBytes_ = 0;
};

}  // namespace ombre::vulkan
