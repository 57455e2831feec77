#pragma once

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

  Queue(const Adapter& adapter, vk::Device device, Memory& memory, uint32_t printWords);

  /// Starts to record. The queue is the caller's while the lock is.
  std::unique_lock<std::mutex> begin(const Demand& demand);
  /// Submits, and waits until the host can see the results.
  void finish();
  /// Makes all that was recorded so far happen before what follows.
  void barrier() const;

  vk::CommandBuffer commands() const { return commands_; }
  vk::DescriptorPool descriptors() const { return *descriptors_; }
  /// Host memory for uniforms and transfers.
  const Block& scratch() const { return scratch_; }
  /// See guards::ReportHeader.
  const Block& report() const { return report_; }

 private:
  void provide(const Demand& demand);

  vk::Device device_;
  Memory& memory_;
  vk::Queue handle_;
  std::mutex mutex_;
  vk::UniqueCommandPool pool_;
  vk::CommandBuffer commands_;
  vk::UniqueFence done_;
  vk::UniqueDescriptorPool descriptors_;
  Demand provided_;
  Block scratch_;
  Block report_;
};

}  // namespace ombre::vulkan
