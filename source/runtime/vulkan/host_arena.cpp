#include "runtime/vulkan/host_arena.h"

#include <algorithm>
#include <bit>

#include "base/system.h"
#include "ombre/error.h"

namespace ombre::vulkan {
namespace {

/// At each end. Stray pointers are sent to the first, and no single access is longer than the last.
constexpr size_t kMargin = 16 << 20;

size_t arenaSize() { return std::bit_floor(std::min(4 * system::physicalMemory(), system::addressLimit() / 4)); }

}  // namespace

size_t HostArena::pageSize() { return system::pageSize(); }

HostArena::HostArena() : size_(arenaSize()), start_(system::mapZeros(size_)), used_(kMargin) {
  if (start_ == nullptr) throw Error(Error::Kind::OutOfMemory, "cannot reserve addresses for the device's buffers");
}

HostArena::~HostArena() { system::unmap(start_, size_); }

HostArena::Slice HostArena::take(size_t size) {
  size = std::bit_ceil(std::max(size, pageSize()));
  const std::lock_guard lock(mutex_);
  std::vector<std::byte*>& free = free_[size];
  if (free.empty()) {
    if (used_ + size + kMargin > size_) throw Error(Error::Kind::OutOfMemory, "the device is out of memory");
    free.push_back(start_ + used_);
    used_ += size;
  }
  Slice slice(free.back(), {this, size});
  free.pop_back();
  return slice;
}

void HostArena::giveBack(std::byte* start, size_t size) {
  system::discardPages(start, size);
  const std::lock_guard lock(mutex_);
  free_[size].push_back(start);
}

guards::AddressRange HostArena::range() const { return {reinterpret_cast<uintptr_t>(start_), size_ - kMargin}; }

}  // namespace ombre::vulkan
