#pragma once

#include <mutex>
#include <optional>
#include <vector>

#include "ombre/runtime.h"
#include "runtime/cuda/link.h"

namespace ombre::call {

using Shape = std::vector<size_t>;

/// On the device, in row-major order.
struct Array {
  Buffer buffer;
  Shape shape;
  /// Then its values are made from each call's place among the calls. The buffer holds two 32-bit integers for each
  /// of the last axes: the value at the start, and the step.
  bool isGrid = false;
};

constexpr size_t piecesIn(size_t whole, size_t piece) { return (whole + piece - 1) / piece; }
/// At least that many groups. They come in rows, as one axis may not have room for them all.
Grid inRows(const Device& device, size_t groups);

class Stream;

/// All that one call does on the device. The host memory that it is given must last until Stream::run returns.
class Work {
 public:
  /// With a stream of CUDA's, it runs in the order of that, and CUDA can use the buffers that it makes.
  explicit Work(Stream& stream, std::optional<cuda::Handle> cudaStream = {});

  Stream& stream() const { return *stream_; }
  std::optional<cuda::Handle> cudaStream() const { return cudaStream_; }
  Buffer upload(std::span<const std::byte> from);
  Buffer allocate(size_t size, bool cleared);
  Buffer copy(const Buffer& from);
  void copy(const Buffer& from, const Buffer& to) { batch_.copy(from, to); }
  /// For a buffer that a kernel reaches by its address alone.
  uint64_t addressOf(const Buffer& buffer);
  void dispatch(const Kernel& kernel, const Arguments& arguments, Grid groups);
  /// This comes after all the rest.
  void download(const Buffer& from, std::span<std::byte> into);
  /// For a caller that will look at the device in some other way, and so must wait for it.
  void hurry() { urgent_ = true; }

 private:
  friend class Stream;

  Stream* stream_;
  std::optional<cuda::Handle> cudaStream_;
  Batch batch_;
  std::vector<std::vector<std::byte>> uploads_;
  std::vector<std::pair<Buffer, std::span<std::byte>>> downloads_;
  size_t bytes_ = 0;  // Of the buffers that it made.
  bool urgent_ = false;
};

/// Runs work in order. A trip to the device costs more than a small call, so work that has nothing to tell the host
/// waits to share the next trip, and the host does not wait for that. Any thread may use it.
class Stream {
 public:
  explicit Stream(const DeviceOptions& options) : device_(options), whileWaiting_(options.whileWaiting) {}

  const Device& device() const { return device_; }
  /// See compileAdder.
  const Kernel& adder(bool toHalves);
  /// It is made when it is first asked for. Throws Error if it cannot be.
  cuda::Link& cuda();
  Printed run(Work work);

 private:
  Printed submitWaiting(bool waits, std::optional<Work> last);

  Device device_;
  std::function<void()> whileWaiting_;
  std::array<std::once_flag, 2> addersMade_;
  std::array<std::optional<Kernel>, 2> adders_;
  std::mutex cudaMutex_;
  std::optional<cuda::Link> cuda_;
  std::timed_mutex mutex_;
  std::vector<Work> waiting_;
  size_t waitingBytes_ = 0;
  size_t runningBytes_ = 0;  // Since the host last waited.
};

}  // namespace ombre::call
