#pragma once

#include <atomic>
#include <functional>
#include <list>
#include <mutex>

#include "runtime/vulkan/memory.h"

namespace ombre::vulkan {

/// A submission waits until a timeline semaphore has one value, and gives it another when it is done.
struct Handover {
  std::shared_ptr<const vk::UniqueSemaphore> timeline;
  uint64_t awaited = 0;
  uint64_t signalled = 0;  // Or 0 for none.
};

/// The device's queue. Submissions take turns to be recorded, and run in that order.
class Queue {
 public:
  /// Work is divided so that one submission needs no more, as a GPU's driver pins this memory.
  static constexpr size_t kMostScratchBytes = 64 << 20;
  /// One more waits for the oldest.
  static constexpr size_t kMostRunning = 16;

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
  /// Submits. `inUse` holds all that the commands need, and lives until they are done.
  void start(std::shared_ptr<const void> inUse, const Handover& handover = {});
  /// Submits, and waits until the host can see the results. The wait can be given up only if there is an `inUse`.
  void finish(std::shared_ptr<const void> inUse = {}, const Handover& handover = {});
  /// See Device::settle.
  void settle(size_t leaving = 0);
  /// Makes all that was recorded so far happen before what follows.
  void barrier() const;

  // These are of the submission that is being recorded, or has just finished.
  vk::CommandBuffer commands() const { return idle_.front().commands; }
  vk::DescriptorPool descriptors() const { return *idle_.front().descriptors; }
  /// Host memory for uniforms and transfers.
  const Block& scratch() const { return idle_.front().scratch; }
  /// See guards::ReportHeader. Only a submission that is waited for may use it.
  const Block& report() const { return report_; }

 private:
  /// All that one submission needs. Later ones use it again.
  struct Frame {
    vk::UniqueCommandPool pool;
    vk::CommandBuffer commands;
    vk::UniqueFence done;
    vk::UniqueDescriptorPool descriptors;
    Demand provided;
    Block scratch;
    std::shared_ptr<const void> inUse;  // It holds the context too, so a device is never closed under running work.
  };

  Turn takeTurn();
  void wait(size_t leaving);
  void retireOldest();
  Frame createFrame() const;
  void provide(Frame& frame, const Demand& demand);

  vk::Device device_;
  Memory& memory_;
  bool tracesRays_;
  uint32_t family_;
  vk::Queue handle_;
  std::function<void()> whileWaiting_;
  std::timed_mutex mutex_;
  std::atomic<bool> overdue_ = false;  // The wait for the last submission is not over, and may have been given up.
  std::atomic<size_t> runningCount_ = 0;
  std::list<Frame> running_;  // The oldest first.
  std::list<Frame> idle_;
  Block report_;
};

}  // namespace ombre::vulkan
