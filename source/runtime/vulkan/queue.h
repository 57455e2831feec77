#pragma once

#include <atomic>
#include <functional>
#include <mutex>

#include "runtime/vulkan/memory.h"

namespace ombre::vulkan {

/// The device's queue, with all that one submission needs. Submissions take turns, so these are used again by each.
class Queue {
 public:
  /// Work is divided so that one submission needs no more, as a GPU's driver pins this memory.
  static constexpr size_t kMostScratchBytes = 64 << 20;

  /// How much a submission needs.
  struct Demand {
    size_t scratchBytes = 0;
    uint32_t sets = 0;
    uint32_t descriptors = 0;
  };

  using Turn = std::unique_lock<std::timed_mutex>;

  Queue(const Adapter& adapter, vk::Device device, Memory& memory, uint32_t printWords,
        std::function<void()> whileWaiting);

  /// Starts to record. The queue is the caller's while the lock is.
  Turn begin(const Demand& demand);
  /// Submits, and waits until the host can see the results. The wait can be given up only if `inUse` holds all that
  /// the commands need, which then lives until they are done.
  void finish(std::shared_ptr<const void> inUse = {});
  /// Waits for a submission that was given up.
  void settle();
  /// Makes all that was recorded so far happen before what follows.
  void barrier() const;

  vk::CommandBuffer commands() const { return commands_; }
  vk::DescriptorPool descriptors() const { return *descriptors_; }
  /// Host memory for uniforms and transfers.
  const Block& scratch() const { return scratch_; }
  /// See guards::ReportHeader.
  const Block& report() const { return report_; }

 private:
  Turn takeTurn();
  void wait();
  void provide(const Demand& demand);

  vk::Device device_;
  Memory& memory_;
  bool tracesRays_;
  vk::Queue handle_;
  std::function<void()> whileWaiting_;
  std::timed_mutex mutex_;
  std::atomic<bool> overdue_ = false;  // The last submission took long, and may have been given up.
  std::shared_ptr<const void> inUse_;  // It holds the context too, so a device is never closed under running work.
  vk::UniqueCommandPool pool_;
  vk::CommandBuffer commands_;
  vk::UniqueFence done_;
  vk::UniqueDescriptorPool descriptors_;
  Demand provided_;
  Block scratch_;
  Block report_;
};

}  // namespace ombre::vulkan
