#include "runtime/vulkan/memory.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace ombre::vulkan {
namespace {

using MemoryProperty = vk::MemoryPropertyFlagBits;

constexpr vk::MemoryPropertyFlags kMappable = MemoryProperty::eHostVisible | MemoryProperty::eHostCoherent;
constexpr vk::MemoryPropertyFlags kQuickForHost = kMappable | MemoryProperty::eHostCached;
constexpr size_t kMostSpareBlocks = 256;

/// Few enough sizes that blocks get used again, and at most an eighth wasted.
size_t sizeClass(size_t size) {
  const size_t step = std::max(HostArena::pageSize(), std::bit_floor(size) / 8);
  return (std::max<size_t>(size, 1) + step - 1) / step * step;
}

vk::BufferUsageFlags bufferUsage(bool pointers, bool rayQueries) {
  using enum vk::BufferUsageFlagBits;
  const vk::BufferUsageFlags always =
      eStorageBuffer | eUniformBuffer | eStorageTexelBuffer | eUniformTexelBuffer | eTransferSrc | eTransferDst;
  if (!pointers) return always;
  const vk::BufferUsageFlags forRays = eAccelerationStructureBuildInputReadOnlyKHR | eAccelerationStructureStorageKHR;
  return always | eShaderDeviceAddress | (rayQueries ? forRays : vk::BufferUsageFlags());
}

/// A small part of the device's memory, which other programs may want too.
size_t spareLimit(const vk::PhysicalDeviceMemoryProperties& memory) {
  size_t limit = 256 << 20;
  for (const vk::MemoryHeap& heap : std::span(memory.memoryHeaps).first(memory.memoryHeapCount)) {
    if (heap.flags & vk::MemoryHeapFlagBits::eDeviceLocal) limit = std::max<size_t>(limit, heap.size / 32);
  }
  return limit;
}

}  // namespace

Memory::Memory(const Adapter& adapter, vk::Device device, bool guardsHost)
    : adapter_(adapter),
      device_(device),
      properties_(adapter.handle.getMemoryProperties()),
      mostSpareBytes_(spareLimit(properties_)) {
  if (guardsHost && adapter.has(VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME)) {
    arena_.emplace();
  }
}

Block Memory::take(size_t size) {
  if (size > adapter_.largestAllocation) {
    throw Error(Error::Kind::OutOfMemory,
                fmt::format("a buffer of {} bytes is past this device's maxMemoryAllocationSize, {}; split it", size,
                            adapter_.largestAllocation));
  }
  const size_t capacity = std::min<size_t>(sizeClass(size), adapter_.largestAllocation);
  if (const std::lock_guard lock(mutex_); auto spare = spare_.extract(capacity)) {
    spareBytes_ -= capacity;
    return std::move(spare.mapped());
  }
  return createBlock(capacity, MemoryProperty::eDeviceLocal);
}

void Memory::giveBack(Block block) {
  const size_t capacity = block.capacity;
  if (capacity > mostSpareBytes_) return;
  const std::lock_guard lock(mutex_);
  if (spareBytes_ + capacity > mostSpareBytes_ || spare_.size() == kMostSpareBlocks) dropSpares();
  spare_.emplace(capacity, std::move(block));
  spareBytes_ += capacity;
}

void Memory::dropSpares() {
  spare_.clear();
  spareBytes_ = 0;
}

DeviceMemory Memory::allocate(const vk::MemoryAllocateInfo& info) {
  const uint64_t heap = properties_.memoryHeaps[properties_.memoryTypes[info.memoryTypeIndex].heapIndex].size;
  if (info.allocationSize > heap) {
    throw Error(Error::Kind::OutOfMemory, fmt::format("{} bytes do not fit in the memory of {}, whose heap has {}",
                                                      info.allocationSize, adapter_.info.name, heap));
  }
  const std::lock_guard lock(mutex_);
  const uint32_t most = adapter_.limits().maxMemoryAllocationCount;
  if (counter_.use_count() > most) dropSpares();
  adapter_.requireWithin(counter_.use_count(), "buffers and textures", most, "maxMemoryAllocationCount");
  try {
    return {device_.allocateMemoryUnique(info), counter_};
  } catch (const vk::OutOfDeviceMemoryError&) {
    dropSpares();
    return {device_.allocateMemoryUnique(info), counter_};
  }
}

Block Memory::hostBlock(size_t size) { return createBlock(sizeClass(size), kMappable); }

Block Memory::createBlock(size_t size, vk::MemoryPropertyFlags required) {
  constexpr auto kHostHandle = vk::ExternalMemoryHandleTypeFlagBits::eHostAllocationEXT;
  // The host's own blocks get no address and stay out of the arena, and so out of any pointer's reach.
  const bool inArena = arena_ && required != kMappable;
  const bool pointers = adapter_.info.pointers && required != kMappable;
  Block block{.capacity = size};
  const vk::ExternalMemoryBufferCreateInfo external{.handleTypes = kHostHandle};
  block.buffer = device_.createBufferUnique(
      {.pNext = inArena ? &external : nullptr, .size = size, .usage = bufferUsage(pointers, adapter_.info.rayQueries)});

  const vk::MemoryRequirements needs = device_.getBufferMemoryRequirements(*block.buffer);
  const uint32_t type = chooseType(needs.memoryTypeBits, required);
  if (inArena) block.slice = arena_->take(needs.size);
  const vk::ImportMemoryHostPointerInfoEXT import{.handleType = kHostHandle, .pHostPointer = block.slice.get()};
  vk::MemoryAllocateFlagsInfo flags{.pNext = inArena ? &import : nullptr};
  if (pointers) flags.flags = vk::MemoryAllocateFlagBits::eDeviceAddress;
  block.memory = allocate({.pNext = &flags, .allocationSize = needs.size, .memoryTypeIndex = type});
  device_.bindBufferMemory(*block.buffer, *block.memory.handle, 0);

  if (required == kMappable || (properties_.memoryTypes[type].propertyFlags & kQuickForHost) == kQuickForHost) {
    block.mapped = static_cast<std::byte*>(device_.mapMemory(*block.memory.handle, 0, VK_WHOLE_SIZE));
  }
  if (pointers) block.address = device_.getBufferAddress({.buffer = *block.buffer});
  return block;
}

DeviceMemory Memory::forImage(vk::Image image) {
  const vk::MemoryRequirements needs = device_.getImageMemoryRequirements(image);
  DeviceMemory memory = allocate({.allocationSize = needs.size,
                                  .memoryTypeIndex = chooseType(needs.memoryTypeBits, MemoryProperty::eDeviceLocal)});
  device_.bindImageMemory(image, *memory.handle, 0);
  return memory;
}

uint32_t Memory::chooseType(uint32_t allowed, vk::MemoryPropertyFlags required) const {
  for (const vk::MemoryPropertyFlags wanted : {required | kQuickForHost, required}) {
    for (uint32_t type = 0; type < properties_.memoryTypeCount; ++type) {
      if ((allowed >> type & 1) != 0 && (properties_.memoryTypes[type].propertyFlags & wanted) == wanted) return type;
    }
  }
  throw Error(Error::Kind::Driver, "the device lacks a kind of memory that Vulkan promises");
}

std::optional<guards::AddressRange> Memory::arenaRange() const {
  return arena_ ? std::optional(arena_->range()) : std::nullopt;
}

}  // namespace ombre::vulkan
