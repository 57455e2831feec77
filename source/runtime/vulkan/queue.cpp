#include "runtime/vulkan/queue.h"

#include <algorithm>
#include <bit>
#include <chrono>

namespace ombre::vulkan {
namespace {

constexpr std::chrono::nanoseconds kPatience = std::chrono::milliseconds(100);

}  // namespace

Queue::Queue(const Adapter& adapter, vk::Device device, Memory& memory, uint32_t printWords,
             std::function<void()> whileWaiting)
    : device_(device),
      memory_(memory),
      tracesRays_(adapter.info.rayQueries),
      handle_(device.getQueue(adapter.queueFamily, 0)),
      whileWaiting_(whileWaiting ? std::move(whileWaiting) : [] {}),
      pool_(device.createCommandPoolUnique(
          {.flags = vk::CommandPoolCreateFlagBits::eTransient, .queueFamilyIndex = adapter.queueFamily})),
      commands_(device.allocateCommandBuffers({.commandPool = *pool_, .commandBufferCount = 1})[0]),
      done_(device.createFenceUnique({})),
      report_(memory.hostBlock(sizeof(guards::ReportHeader) +
                               (size_t{printWords} + guards::kLongestRecord) * sizeof(uint32_t))) {}

Queue::Turn Queue::takeTurn() {
  Turn turn(mutex_, std::defer_lock);
  while (!turn.try_lock_for(kPatience)) whileWaiting_();
  if (overdue_) wait();
  return turn;
}

void Queue::settle() {
  if (overdue_) takeTurn();
}

void Queue::wait() {
  while (device_.waitForFences(*done_, VK_TRUE, kPatience.count()) == vk::Result::eTimeout) {
    if (!inUse_) continue;
    overdue_ = true;
    whileWaiting_();
  }
  overdue_ = false;
  inUse_.reset();
}

Queue::Turn Queue::begin(const Demand& demand) {
  Turn lock = takeTurn();
  device_.resetCommandPool(*pool_);
  provide(demand);
  new (report_.mapped) guards::ReportHeader;
  commands_.begin({.flags = vk::CommandBufferUsageFlagBits::eOneTimeSubmit});
  return lock;
}

void Queue::provide(const Demand& demand) {
  // Only a texture goes past the limit.
  const bool oversized = scratch_.capacity > kMostScratchBytes && demand.scratchBytes <= kMostScratchBytes;
  if (demand.scratchBytes > scratch_.capacity || oversized) {
    scratch_ = {};
    scratch_ = memory_.hostBlock(demand.scratchBytes);
  }
  if (demand.sets == 0) return;
  if (demand.sets <= provided_.sets && demand.descriptors <= provided_.descriptors) {
    device_.resetDescriptorPool(*descriptors_);
    return;
  }
  const Demand grown{.sets = std::max(provided_.sets, std::bit_ceil(demand.sets)),
                     .descriptors = std::max(provided_.descriptors, std::bit_ceil(demand.descriptors))};
  std::vector<vk::DescriptorPoolSize> sizes;
  for (int type = VK_DESCRIPTOR_TYPE_SAMPLER; type <= VK_DESCRIPTOR_TYPE_STORAGE_BUFFER; ++type) {
    sizes.push_back({static_cast<vk::DescriptorType>(type), grown.descriptors});
  }
  if (tracesRays_) sizes.push_back({vk::DescriptorType::eAccelerationStructureKHR, grown.descriptors});
  descriptors_ = device_.createDescriptorPoolUnique(
      {.maxSets = grown.sets, .poolSizeCount = countOf(sizes), .pPoolSizes = sizes.data()});
  provided_ = grown;
}

void Queue::barrier() const {
  using enum vk::PipelineStageFlagBits;
  using Access = vk::AccessFlagBits;
  const vk::MemoryBarrier everything{.srcAccessMask = Access::eMemoryWrite,
                                     .dstAccessMask = Access::eMemoryRead | Access::eMemoryWrite};
  commands_.pipelineBarrier(eComputeShader | eTransfer, eComputeShader | eTransfer | eHost, {}, everything, {}, {});
}

void Queue::finish(std::shared_ptr<const void> inUse) {
  commands_.end();
  device_.resetFences(*done_);
  handle_.submit(vk::SubmitInfo{.commandBufferCount = 1, .pCommandBuffers = &commands_}, *done_);
  inUse_ = std::move(inUse);
  wait();
}

}  // namespace ombre::vulkan
