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
      family_(adapter.queueFamily),
      handle_(device.getQueue(family_, 0)),
      whileWaiting_(whileWaiting ? std::move(whileWaiting) : [] {}),
      report_(memory.hostBlock(sizeof(guards::ReportHeader) +
                               (size_t{printWords} + guards::kLongestRecord) * sizeof(uint32_t))) {}

Queue::Turn Queue::takeTurn() {
  Turn turn(mutex_, std::defer_lock);
  while (!turn.try_lock_for(kPatience)) whileWaiting_();
  if (overdue_) wait(0);
  return turn;
}

void Queue::settle(size_t leaving) {
  if (!overdue_ && runningCount_ <= leaving) return;
  const Turn turn = takeTurn();
  wait(leaving);
}

void Queue::wait(size_t leaving) {
  while (running_.size() > leaving) {
    while (device_.waitForFences(*running_.front().done, VK_TRUE, kPatience.count()) == vk::Result::eTimeout)
      if (running_.back().inUse) whileWaiting_();
    retireOldest();
  }
  overdue_ = false;
}

void Queue::retireOldest() {
  idle_.splice(idle_.begin(), running_, running_.begin());
  runningCount_ = running_.size();
  idle_.front().inUse.reset();
}

Queue::Frame Queue::createFrame() const {
  Frame frame{device_.createCommandPoolUnique(
      {.flags = vk::CommandPoolCreateFlagBits::eTransient, .queueFamilyIndex = family_})};
  frame.commands = device_.allocateCommandBuffers({.commandPool = *frame.pool, .commandBufferCount = 1})[0];
  frame.done = device_.createFenceUnique({});
  return frame;
}

Queue::Turn Queue::begin(const Demand& demand) {
  Turn lock = takeTurn();
  // Only one frame gets much scratch memory.
  wait(demand.scratchBytes > kMostScratchBytes / kMostRunning ? 0 : kMostRunning - 1);
  while (!running_.empty() && device_.getFenceStatus(*running_.front().done) == vk::Result::eSuccess) retireOldest();
  if (idle_.empty()) idle_.push_back(createFrame());
  const auto roomiest = std::ranges::max_element(idle_, {}, [](const Frame& it) { return it.scratch.capacity; });
  idle_.splice(idle_.begin(), idle_, roomiest);
  Frame& frame = idle_.front();
  device_.resetCommandPool(*frame.pool);
  provide(frame, demand);
  new (report_.mapped) guards::ReportHeader;
  frame.commands.begin({.flags = vk::CommandBufferUsageFlagBits::eOneTimeSubmit});
  return lock;
}

void Queue::provide(Frame& frame, const Demand& demand) {
  // Only a texture goes past the limit.
  const bool oversized = frame.scratch.capacity > kMostScratchBytes && demand.scratchBytes <= kMostScratchBytes;
  if (demand.scratchBytes > frame.scratch.capacity || oversized) {
    frame.scratch = {};
    frame.scratch = memory_.hostBlock(demand.scratchBytes);
  }
  if (demand.sets == 0) return;
  if (demand.sets <= frame.provided.sets && demand.descriptors <= frame.provided.descriptors) {
    device_.resetDescriptorPool(*frame.descriptors);
    return;
  }
  const Demand grown{.sets = std::max(frame.provided.sets, std::bit_ceil(demand.sets)),
                     .descriptors = std::max(frame.provided.descriptors, std::bit_ceil(demand.descriptors))};
  std::vector<vk::DescriptorPoolSize> sizes;
  for (int type = VK_DESCRIPTOR_TYPE_SAMPLER; type <= VK_DESCRIPTOR_TYPE_STORAGE_BUFFER; ++type) {
    sizes.push_back({static_cast<vk::DescriptorType>(type), grown.descriptors});
  }
  if (tracesRays_) sizes.push_back({vk::DescriptorType::eAccelerationStructureKHR, grown.descriptors});
  frame.descriptors = device_.createDescriptorPoolUnique(
      {.maxSets = grown.sets, .poolSizeCount = countOf(sizes), .pPoolSizes = sizes.data()});
  frame.provided = grown;
}

void Queue::barrier() const {
  using enum vk::PipelineStageFlagBits;
  using Access = vk::AccessFlagBits;
  const vk::MemoryBarrier everything{.srcAccessMask = Access::eMemoryWrite,
                                     .dstAccessMask = Access::eMemoryRead | Access::eMemoryWrite};
  commands().pipelineBarrier(eComputeShader | eTransfer, eComputeShader | eTransfer | eHost, {}, everything, {}, {});
}

void Queue::start(std::shared_ptr<const void> inUse, const Handover& handover) {
  Frame& frame = idle_.front();
  frame.commands.end();
  device_.resetFences(*frame.done);
  const vk::Semaphore timeline = handover.timeline ? **handover.timeline : vk::Semaphore();
  const uint32_t waits = timeline ? 1 : 0;
  const uint32_t signals = handover.signalled != 0 ? waits : 0;
  const vk::PipelineStageFlags stage = vk::PipelineStageFlagBits::eAllCommands;
  const vk::TimelineSemaphoreSubmitInfo values{.waitSemaphoreValueCount = waits,
                                               .pWaitSemaphoreValues = &handover.awaited,
                                               .signalSemaphoreValueCount = signals,
                                               .pSignalSemaphoreValues = &handover.signalled};
  handle_.submit(vk::SubmitInfo{.pNext = timeline ? &values : nullptr,
                                .waitSemaphoreCount = waits,
                                .pWaitSemaphores = &timeline,
                                .pWaitDstStageMask = &stage,
                                .commandBufferCount = 1,
                                .pCommandBuffers = &frame.commands,
                                .signalSemaphoreCount = signals,
                                .pSignalSemaphores = &timeline},
                 *frame.done);
  frame.inUse = std::move(inUse);
  running_.splice(running_.end(), idle_, idle_.begin());
  runningCount_ = running_.size();
}

void Queue::finish(std::shared_ptr<const void> inUse, const Handover& handover) {
  start(std::move(inUse), handover);
  overdue_ = true;
  wait(0);
}

}  // namespace ombre::vulkan
