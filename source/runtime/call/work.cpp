#include "runtime/call/work.h"

#include <utility>

namespace ombre::call {
namespace {

/// Copying more, so that it can wait, costs as much as the trip would.
constexpr size_t kMostCopiedBytes = 64 << 10;
// Buffers are not used again while their work waits.
constexpr size_t kMostWaitingBytes = 1 << 20;
constexpr size_t kMostWaitingCalls = 32;

}  // namespace

Buffer Work::upload(std::span<const std::byte> from) {
  Buffer buffer = allocate(from.size(), false);
  if (from.size() > kMostCopiedBytes) hurry();
  batch_.write(buffer, urgent_ ? from : uploads_.emplace_back(from.begin(), from.end()));
  return buffer;
}

Buffer Work::allocate(size_t size, bool cleared) {
  Buffer buffer = Buffer::uninitialized(device_, size);
  bytes_ += size;
  if (cleared) batch_.clear(buffer);
  return buffer;
}

Buffer Work::copy(const Buffer& from) {
  Buffer buffer = allocate(from.size(), false);
  batch_.copy(from, buffer);
  return buffer;
}

uint64_t Work::addressOf(const Buffer& buffer) { return addressed_.emplace_back(buffer).address(); }

void Work::dispatch(const Kernel& kernel, const Arguments& arguments, Grid groups) {
  batch_.dispatch(arguments, groups);
  if (kernel.reports()) hurry();
}

void Work::download(const Buffer& from, std::span<std::byte> into) {
  downloads_.emplace_back(from, into);
  hurry();
}

Printed Stream::run(Work work) {
  for (const auto& [from, into] : work.downloads_) work.batch_.read(from, into);
  const std::lock_guard lock(mutex_);
  // Large work may find no room, and must not take the rest down with it.
  if (work.bytes_ > kMostWaitingBytes) submitWaiting();
  waitingBytes_ += work.bytes_;
  const bool urgent = waiting_.emplace_back(std::move(work)).urgent_;
  return urgent || waitingBytes_ > kMostWaitingBytes || waiting_.size() == kMostWaitingCalls ? submitWaiting()
                                                                                             : Printed();
}

Printed Stream::submitWaiting() {
  std::vector<Work> all = std::exchange(waiting_, {});
  waitingBytes_ = 0;
  Batch batch(device_);
  for (Work& work : all) batch.append(work.batch_);
  return batch.submit();
}

}  // namespace ombre::call
