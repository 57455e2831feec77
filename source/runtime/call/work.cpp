#include "runtime/call/work.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "runtime/call/partial_sums.h"

namespace ombre::call {
namespace {

/// Copying more, so that it can wait, costs as much as the trip would.
constexpr size_t kMostCopiedBytes = 64 << 10;
// Buffers are not used again while their work waits.
constexpr size_t kMostWaitingBytes = 1 << 20;
constexpr size_t kMostWaitingCalls = 32;

}  // namespace

Grid inRows(const Device& device, size_t groups) {
  const size_t rows = groups / device.info().maxGroups[0] + 1;
  return {static_cast<uint32_t>(piecesIn(groups, rows)), static_cast<uint32_t>(rows)};
}

// Work that waited behind an interrupted submission would be lost to the next interruption.
Work::Work(Stream& stream) : stream_(&stream), batch_(stream.device()) { stream.device().settle(); }

// Nothing else uses a new buffer, so the host fills it at once where it can.

Buffer Work::upload(std::span<const std::byte> from) {
  Buffer buffer = allocate(from.size(), false);
  if (std::byte* const mapped = buffer.mapped()) {
    std::ranges::copy(from, mapped);
    return buffer;
  }
  if (from.size() > kMostCopiedBytes) hurry();
  batch_.write(buffer, urgent_ ? from : uploads_.emplace_back(from.begin(), from.end()));
  return buffer;
}

Buffer Work::allocate(size_t size, bool cleared) {
  Buffer buffer = Buffer::uninitialized(stream_->device(), size);
  bytes_ += size;
  if (cleared && buffer.mapped() != nullptr) std::fill_n(buffer.mapped(), size, std::byte());
  if (cleared && buffer.mapped() == nullptr) batch_.clear(buffer);
  return buffer;
}

Buffer Work::copy(const Buffer& from) {
  Buffer buffer = allocate(from.size(), false);
  batch_.copy(from, buffer);
  return buffer;
}

uint64_t Work::addressOf(const Buffer& buffer) {
  batch_.keep(buffer);
  return buffer.address();
}

void Work::dispatch(const Kernel& kernel, const Arguments& arguments, Grid groups) {
  batch_.dispatch(arguments, groups);
  if (kernel.reports()) hurry();
}

void Work::download(const Buffer& from, std::span<std::byte> into) {
  downloads_.emplace_back(from, into);
  hurry();
}

const Kernel& Stream::adder() {
  std::call_once(adderMade_, [&] { adder_ = compileAdder(device_); });
  return *adder_;
}

Printed Stream::run(Work work) {
  for (const auto& [from, into] : work.downloads_) work.batch_.read(from, into);
  std::unique_lock lock(mutex_, std::defer_lock);
  while (!lock.try_lock_for(std::chrono::milliseconds(100)))
    if (whileWaiting_) whileWaiting_();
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
