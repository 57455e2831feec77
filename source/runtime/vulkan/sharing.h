#pragma once

#include <array>
#include <memory>

#include "ombre/runtime.h"

namespace ombre::vulkan {

/// Shares memory with another device or API on the same hardware, and takes turns with it. Both pass as Vulkan's opaque
/// file descriptors, which belong to whoever imports them.
class Sharing {
 public:
  /// Where a buffer lies in an allocation, which others may lie in too.
  struct Placement {
    std::weak_ptr<const void> memory;
    size_t memorySize = 0;
    size_t offset = 0;
  };

  /// Throws Error if the device cannot export memory.
  explicit Sharing(const Device& device);
  Sharing(const Sharing&) = delete;
  Sharing& operator=(const Sharing&) = delete;
  ~Sharing();

  std::array<uint8_t, 16> uuid() const;

  /// Like Buffer::uninitialized, for a buffer that can be exported.
  Buffer allocate(size_t bytes) const;
  static Placement placementOf(const Buffer& buffer);
  /// Of all the allocation that it lies in.
  int exportMemory(const Buffer& buffer) const;
  Buffer importMemory(int descriptor, const Placement& placement, size_t bytes) const;

  /// Of a timeline semaphore, which starts at 0. Throws Error if the device cannot export one.
  int exportTimeline() const;
  /// Makes the batch wait until the timeline has a value, and then set it to the next.
  void takeTurn(Batch& batch, uint64_t after) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace ombre::vulkan
