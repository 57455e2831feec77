#include "runtime/vulkan/host_arena.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <bit>

#include "ombre/error.h"

namespace ombre::vulkan {
namespace {

/// At each end. Stray pointers are sent to the first, and no single access is longer than the last.
constexpr size_t kMargin = 16 << 20;

size_t arenaSize() {
  const size_t memory = sysconf(_SC_PHYS_PAGES) * HostArena::pageSize();
  rlimit addresses{};
  getrlimit(RLIMIT_AS, &addresses);
  return std::bit_floor(std::min<size_t>(4 * memory, addresses.rlim_cur / 4));
}

}  // namespace

size_t HostArena::pageSize() { return sysconf(_SC_PAGESIZE); }

HostArena::HostArena() : size_(arenaSize()), used_(kMargin) {
  void* const mapping =
      mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapping == MAP_FAILED) throw Error(Error::Kind::OutOfMemory, "cannot reserve addresses for the device's buffers");
  start_ = static_cast<std::byte*>(mapping);
}

HostArena::~HostArena() { munmap(start_, size_); }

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
  madvise(start, size, MADV_DONTNEED);
  const std::lock_guard lock(mutex_);
  free_[size].push_back(start);
}

guards::AddressRange HostArena::range() const { return {reinterpret_cast<uintptr_t>(start_), size_ - kMargin}; }

}  // namespace ombre::vulkan
