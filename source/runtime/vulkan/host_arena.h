#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "runtime/guards/guards.h"

namespace ombre::vulkan {

/// One range of the host's addresses that holds all the buffers of a CPU device and nothing else. A shader's pointer
/// is kept off the rest of the process by one comparison. Only the pages that are touched take up memory.
class HostArena {
 public:
  struct Release {
    HostArena* arena;
    size_t size;
    void operator()(std::byte* start) const { arena->giveBack(start, size); }
  };
  using Slice = std::unique_ptr<std::byte, Release>;

  /// Every slice is a multiple of this, and so aligned.
  static size_t pageSize();

  HostArena();
  HostArena(const HostArena&) = delete;
  HostArena& operator=(const HostArena&) = delete;
  ~HostArena();

  Slice take(size_t size);
  /// An access that starts in here ends in the arena.
  guards::AddressRange range() const;

 private:
  void giveBack(std::byte* start, size_t size);

  size_t size_;
  std::byte* start_;
  std::mutex mutex_;
  size_t used_;
  std::map<size_t, std::vector<std::byte*>> free_;
};

}  // namespace ombre::vulkan
