#include "runtime/vulkan/memory.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "base/layout_rules.h"

namespace ombre::vulkan {
namespace {

using MemoryProperty = vk::MemoryPropertyFlagBits;

constexpr vk::MemoryPropertyFlags kMappable = MemoryProperty::eHostVisible | MemoryProperty::eHostCoherent;
constexpr vk::MemoryPropertyFlags kQuickForHost = kMappable | MemoryProperty::eHostCached;
constexpr size_t kMostSpareBlocks = 256;
// Some drivers allow only 4,096 allocations, and the tape of a simulation holds more buffers than that.
constexpr size_t kMostSmallBytes = 256 << 10;
constexpr size_t kSlabBytes = 2 << 20;
constexpr size_t kMostBlocksInSlab = 64;
/// What DLPack asks for.
constexpr size_t kLeastAlignment = 256;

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

/// Whether buffers can use such memory, several to an allocation. Having the extension does not say so.
bool offers(const Adapter& adapter, vk::ExternalMemoryHandleTypeFlagBits handle,
            vk::ExternalMemoryFeatureFlagBits feature) {
  const vk::ExternalMemoryProperties offered =
      adapter.handle
          .getExternalBufferProperties(
              {.usage = bufferUsage(adapter.info.pointers, adapter.info.rayQueries), .handleType = handle})
          .externalMemoryProperties;
  return (offered.externalMemoryFeatures & (feature | vk::ExternalMemoryFeatureFlagBits::eDedicatedOnly)) == feature;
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

Memory::Memory(const Adapter& adapter, vk::Device device, Kind kind)
    : adapter_(adapter),
      device_(device),
      properties_(adapter.handle.getMemoryProperties()),
      exports_(kind == Kind::Exportable),
      mostSpareBytes_(spareLimit(properties_)) {
  if (kind == Kind::Guarded && adapter.has(VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME) &&
      offers(adapter, HandleType::eHostAllocationEXT, vk::ExternalMemoryFeatureFlagBits::eImportable)) {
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
  if (capacity <= kMostSmallBytes) return takeSmall(capacity);
  if (const std::lock_guard lock(mutex_); auto spare = spare_.extract(capacity)) {
    spareBytes_ -= capacity;
    return std::move(spare.mapped());
  }
  return std::move(createBlocks(capacity, 1, MemoryProperty::eDeviceLocal)[0]);
}

Block Memory::takeSmall(size_t capacity) {
  std::unique_lock lock(mutex_);
  if (small_[capacity].empty()) {
    lock.unlock();
    const size_t count = std::min(kSlabBytes / capacity, kMostBlocksInSlab);
    std::vector<Block> fresh = createBlocks(capacity, count, MemoryProperty::eDeviceLocal);
    lock.lock();
    std::ranges::move(fresh, std::back_inserter(small_[capacity]));
  }
  std::vector<Block>& spares = small_[capacity];
  Block block = std::move(spares.back());
  spares.pop_back();
  return block;
}

void Memory::giveBack(Block block) {
  const size_t capacity = block.capacity;
  if (capacity > mostSpareBytes_) return;
  const std::lock_guard lock(mutex_);
  if (capacity <= kMostSmallBytes) return small_[capacity].push_back(std::move(block));
  if (spareBytes_ + capacity > mostSpareBytes_ || spare_.size() == kMostSpareBlocks) dropSpares();
  spare_.emplace(capacity, std::move(block));
  spareBytes_ += capacity;
}

void Memory::dropSpares() {
  spare_.clear();
  spareBytes_ = 0;
}

/// A small block is worth dropping only with all the others of its slab.
void Memory::dropAllSpares() {
  dropSpares();
  for (auto& [capacity, blocks] : small_) {
    std::map<const Slab*, long> inUse;
    for (const Block& block : blocks) --inUse.try_emplace(block.slab.get(), block.slab.use_count()).first->second;
    std::erase_if(blocks, [&](const Block& block) { return inUse.at(block.slab.get()) == 0; });
  }
}

DeviceMemory Memory::allocate(const vk::MemoryAllocateInfo& info) {
  const uint64_t heap = properties_.memoryHeaps[properties_.memoryTypes[info.memoryTypeIndex].heapIndex].size;
  if (info.allocationSize > heap) {
    throw Error(Error::Kind::OutOfMemory, fmt::format("{} bytes do not fit in the memory of {}, whose heap has {}",
                                                      info.allocationSize, adapter_.info.name, heap));
  }
  const std::lock_guard lock(mutex_);
  const uint32_t most = adapter_.limits().maxMemoryAllocationCount;
  if (counter_.use_count() > most) dropAllSpares();
  adapter_.requireWithin(counter_.use_count(), "buffers and textures", most, "maxMemoryAllocationCount");
  try {
    return {device_.allocateMemoryUnique(info), counter_};
  } catch (const vk::OutOfDeviceMemoryError&) {
    dropAllSpares();
    return {device_.allocateMemoryUnique(info), counter_};
  }
}

Block Memory::hostBlock(size_t size) { return std::move(createBlocks(sizeClass(size), 1, kMappable)[0]); }

vk::UniqueBuffer Memory::createBuffer(size_t size, bool pointers, std::optional<HandleType> handle) const {
  const vk::ExternalMemoryBufferCreateInfo external{.handleTypes = handle.value_or(HandleType())};
  return device_.createBufferUnique(
      {.pNext = handle ? &external : nullptr, .size = size, .usage = bufferUsage(pointers, adapter_.info.rayQueries)});
}

DeviceMemory Memory::allocateFor(size_t size, uint32_t type, bool pointers, const void* extension) {
  vk::MemoryAllocateFlagsInfo flags{.pNext = extension};
  if (pointers) flags.flags = vk::MemoryAllocateFlagBits::eDeviceAddress;
  return allocate({.pNext = &flags, .allocationSize = size, .memoryTypeIndex = type});
}

std::vector<Block> Memory::createBlocks(size_t size, size_t count, vk::MemoryPropertyFlags required) {
  // The host's own blocks get no address and stay out of the arena, and so out of any pointer's reach.
  const bool inArena = arena_ && required != kMappable;
  const bool pointers = adapter_.info.pointers && required != kMappable;
  std::optional<HandleType> handle;
  if (inArena || exports_) handle = exports_ ? HandleType::eOpaqueFd : HandleType::eHostAllocationEXT;
  std::vector<Block> blocks(count);
  for (Block& block : blocks) block.buffer = createBuffer(size, pointers, handle);

  const vk::MemoryRequirements needs = device_.getBufferMemoryRequirements(*blocks[0].buffer);
  const size_t step = layout::roundUp(needs.size, std::max<size_t>(needs.alignment, kLeastAlignment));
  const uint32_t type = chooseType(needs.memoryTypeBits, required);
  const auto slab = std::make_shared<Slab>();
  slab->size = inArena ? layout::roundUp(step * count, HostArena::pageSize()) : step * count;
  slab->external = exports_;
  if (inArena) slab->slice = arena_->take(slab->size);
  const vk::ImportMemoryHostPointerInfoEXT import{.handleType = HandleType::eHostAllocationEXT,
                                                  .pHostPointer = slab->slice.get()};
  const vk::ExportMemoryAllocateInfo exported{.handleTypes = HandleType::eOpaqueFd};
  const void* extension = inArena ? &import : nullptr;
  slab->memory = allocateFor(slab->size, type, pointers, exports_ ? &exported : extension);

  const bool isQuick = !exports_ && (properties_.memoryTypes[type].propertyFlags & kQuickForHost) == kQuickForHost;
  void* const mapped =
      required == kMappable || isQuick ? device_.mapMemory(*slab->memory.handle, 0, VK_WHOLE_SIZE) : nullptr;
  for (size_t i = 0; i < count; ++i) {
    Block& block = blocks[i];
    block.slab = slab;
    block.place = i * step;
    block.capacity = size;
    device_.bindBufferMemory(*block.buffer, *slab->memory.handle, block.place);
    if (mapped != nullptr) block.mapped = static_cast<std::byte*>(mapped) + block.place;
    if (pointers) block.address = device_.getBufferAddress({.buffer = *block.buffer});
  }
  return blocks;
}

/// The buffer spans all of the memory.
Block Memory::adopt(HandleType handle, const void* import, Slab slab, size_t place) {
  const bool pointers = adapter_.info.pointers;
  Block block{.buffer = createBuffer(slab.size, pointers, handle), .place = place, .offset = place};
  const uint32_t types = device_.getBufferMemoryRequirements(*block.buffer).memoryTypeBits;
  slab.memory = allocateFor(slab.size, chooseType(types, MemoryProperty::eDeviceLocal), pointers, import);
  device_.bindBufferMemory(*block.buffer, *slab.memory.handle, 0);
  if (pointers) block.address = device_.getBufferAddress({.buffer = *block.buffer}) + place;
  block.slab = std::make_shared<Slab>(std::move(slab));
  return block;
}

/// Vulkan imports whole pages, so this takes in those that the bytes lie on.
std::optional<Block> Memory::borrow(std::span<std::byte> bytes, std::shared_ptr<const void> lender) {
  const size_t place = reinterpret_cast<uintptr_t>(bytes.data()) % HostArena::pageSize();
  const size_t size = layout::roundUp(place + bytes.size(), HostArena::pageSize());
  const vk::PhysicalDeviceLimits& limits = adapter_.limits();
  const size_t alignment = std::max({limits.minStorageBufferOffsetAlignment, limits.minUniformBufferOffsetAlignment,
                                     limits.minTexelBufferOffsetAlignment});
  if (!arena_ || bytes.empty() || bytes.size() % 4 != 0 || place % alignment != 0 || size > adapter_.largestAllocation)
    return std::nullopt;
  const vk::ImportMemoryHostPointerInfoEXT import{.handleType = HandleType::eHostAllocationEXT,
                                                  .pHostPointer = bytes.data() - place};
  Block block = adopt(import.handleType, &import, {.lender = std::move(lender), .size = size}, place);
  block.mapped = bytes.data();
  return block;
}

Block Memory::import(int descriptor, size_t size, size_t place) {
  const vk::ImportMemoryFdInfoKHR import{.handleType = HandleType::eOpaqueFd, .fd = descriptor};
  return adopt(import.handleType, &import, {.size = size, .external = true}, place);
}

bool Memory::canExport() const {
  return adapter_.has(VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME) &&
         offers(adapter_, HandleType::eOpaqueFd, vk::ExternalMemoryFeatureFlagBits::eExportable);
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
