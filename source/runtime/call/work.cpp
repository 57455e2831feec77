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
// Nor while it runs. A CPU is quickest on buffers that are still in its caches.
constexpr size_t kMostRunningBytes = 256 << 20;
constexpr size_t kMostRunningBytesOnCpu = 4 << 20;
constexpr size_t kMostRunningTrips = 8;

}  // namespace

Grid inRows(const Device& device, size_t groups) {
  const size_t rows = groups / device.info().maxGroups[0] + 1;
  return {static_cast<uint32_t>(piecesIn(groups, rows)), static_cast<uint32_t>(rows)};
}

Work::Work(Stream& stream, std::optional<cuda::Handle> cudaStream)
    : stream_(&stream), cudaStream_(cudaStream), batch_(stream.device()) {
  if (cudaStream) stream.cuda().enter(*cudaStream);
}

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
  Buffer buffer =
      cudaStream_ && size > 0 ? stream_->cuda().allocate(size) : Buffer::uninitialized(stream_->device(), size);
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

const Kernel& Stream::adder(bool toHalves) {
  const size_t which = toHalves ? 1 : 0;
  std::call_once(addersMade_[which], [&] { adders_[which] = compileAdder(device_, toHalves); });
  return *adders_[which];
}

cuda::Link& Stream::cuda() {
  const std::lock_guard lock(cudaMutex_);
  return cuda_ ? *cuda_ : cuda_.emplace(device_);
}

Printed Stream::run(Work work) {
  for (const auto& [from, into] : work.downloads_) work.batch_.read(from, into);
  std::unique_lock lock(mutex_, std::defer_lock);
  while (!lock.try_lock_for(std::chrono::milliseconds(100)))
    if (whileWaiting_) whileWaiting_();
  // Large work may find no room, and must not take the rest down with it.
  if (work.bytes_ > kMostWaitingBytes && !waiting_.empty()) submitWaiting(false, std::nullopt);
  const bool isFull = waitingBytes_ + work.bytes_ > kMostWaitingBytes || waiting_.size() == kMostWaitingCalls;
  if (const bool waits = work.urgent_; waits || isFull || work.cudaStream_)
    return submitWaiting(waits, std::move(work));
  waitingBytes_ += work.bytes_;
  waiting_.push_back(std::move(work));
  return {};
}

Printed Stream::submitWaiting(bool waits, std::optional<Work> last) {
  const size_t most = device_.info().kind == DeviceInfo::Kind::Cpu ? kMostRunningBytesOnCpu : kMostRunningBytes;
  const size_t bytes = waitingBytes_ + (last ? last->bytes_ : 0);
  const std::optional<cuda::Handle> cudaStream = last ? last->cudaStream_ : std::nullopt;
  // Any wait for older work comes first, so that giving it up loses none of what is waiting.
  const bool drains = waits || (runningBytes_ > most && !cudaStream);
  device_.settle(drains ? 0 : kMostRunningTrips - 1);
  runningBytes_ = waits ? 0 : bytes + (drains ? 0 : runningBytes_);

  std::vector<Work> all = std::exchange(waiting_, {});
  waitingBytes_ = 0;
  Batch batch(device_);
  for (Work& work : all) batch.append(work.batch_);
  if (last) batch.append(last->batch_);
  if (!cudaStream) return waits ? batch.submit() : batch.start();
  Printed printed = cuda().run(batch, *cudaStream);
  if (waits) device_.settle();
  return printed;
}

}  // namespace ombre::call
