#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "runtime/vulkan/adapter.h"
#include "runtime/vulkan/host_arena.h"

namespace ombre::vulkan {

/// One of the allocations that a device has a limited number of.
struct DeviceMemory {
  vk::UniqueDeviceMemory handle;
  std::shared_ptr<void> counted;
};

/// An allocation that holds one buffer, or several small ones.
struct Slab {
  HostArena::Slice slice;
  std::shared_ptr<const void> lender;  // It keeps imported memory alive.
  DeviceMemory memory;
  size_t size = 0;
  bool external = false;  // Another device or API uses it too.
};

/// A Vulkan buffer, and its memory.
struct Block {
  std::shared_ptr<const Slab> slab;
  vk::UniqueBuffer buffer;
  size_t place = 0;   // Of its contents, in the slab,
  size_t offset = 0;  // and in the buffer. Only imported memory starts late.
  size_t capacity = 0;
  std::byte* mapped = nullptr;  // Where the host can reach it at full speed.
  uint64_t address = 0;
};

/// Allocates for one device. Making a buffer is slow, so it keeps some that were given back, and all
/// small ones until memory runs short.
class Memory {
 public:
  enum class Kind : uint8_t {
    Plain,
    Guarded,     // It comes from a HostArena, if the device allows that.
    Exportable,  // As a file descriptor. The host does not map it.
  };

  Memory(const Adapter& adapter, vk::Device device, Kind kind);

  /// In the device's memory.
  Block take(size_t size);
  void giveBack(Block block);
  /// See Buffer::borrow.
  std::optional<Block> borrow(std::span<std::byte> bytes, std::shared_ptr<const void> lender);
  /// Takes over the descriptor of a slab of that size, which the same physical device exported.
  Block import(int descriptor, size_t size, size_t place);
  /// Whether the device can export and import the memory of buffers, several to an allocation.
  bool canExport() const;
  /// Always mapped.
  Block hostBlock(size_t size);
  DeviceMemory forImage(vk::Image image);
  /// Where a guarded CPU device has all its buffers.
  std::optional<guards::AddressRange> arenaRange() const;

 private:
  using HandleType = vk::ExternalMemoryHandleTypeFlagBits;

  vk::UniqueBuffer createBuffer(size_t size, bool pointers, std::optional<HandleType> handle) const;
  DeviceMemory allocateFor(size_t size, uint32_t type, bool pointers, const void* extension);
  Block adopt(HandleType handle, const void* import, Slab slab, size_t place);
  Block takeSmall(size_t capacity);
  std::vector<Block> createBlocks(size_t size, size_t count, vk::MemoryPropertyFlags required);
  DeviceMemory allocate(const vk::MemoryAllocateInfo& info);
  void dropSpares();
  void dropAllSpares();
  uint32_t chooseType(uint32_t allowed, vk::MemoryPropertyFlags required) const;

  const Adapter& adapter_;
  vk::Device device_;
  vk::PhysicalDeviceMemoryProperties properties_;
  bool exports_;
  std::optional<HostArena> arena_;
  const std::shared_ptr<void> counter_ = std::make_shared<char>();  // Each allocation holds a copy.
  size_t mostSpareBytes_;
  std::mutex mutex_;
  std::multimap<size_t, Block> spare_;
  size_t spareBytes_ = 0;
  std::map<size_t, std::vector<Block>> small_;  // Also spare, by their capacity.
};

}  // namespace ombre::vulkan
