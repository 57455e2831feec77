#pragma once

#include <mutex>
#include <vector>

#include "ombre/runtime.h"

namespace ombre::call {

using Shape = std::vector<size_t>;

/// On the device, in row-major order.
struct Array {
  Buffer buffer;
  Shape shape;
};

/// All that one call does on the device. The host memory that it is given must last until Stream::run returns.
class Work {
 public:
  explicit Work(const Device& device) : device_(device), batch_(device) {}

  Buffer upload(std::span<const std::byte> from);
  Buffer allocate(size_t size, bool cleared);
  Buffer copy(const Buffer& from);
  /// For a buffer that a kernel reaches by its address alone.
  uint64_t addressOf(const Buffer& buffer);
  void dispatch(const Kernel& kernel, const Arguments& arguments, Grid groups);
  /// This comes after all the rest.
  void download(const Buffer& from, std::span<std::byte> into);
  /// For a caller that will look at the device in some other way.
  void hurry() { urgent_ = true; }

 private:
  friend class Stream;

  Device device_;
  Batch batch_;
  std::vector<Buffer> addressed_;
  std::vector<std::vector<std::byte>> uploads_;
  std::vector<std::pair<Buffer, std::span<std::byte>>> downloads_;
  size_t bytes_ = 0;  // Of the buffers that it made.
  bool urgent_ = false;
};

/// Runs work in order. A trip to the device costs more than a small call, so work that has nothing to tell the host
/// waits to share the next trip. Any thread may use it.
class Stream {
 public:
  explicit Stream(Device device) : device_(std::move(device)) {}

  const Device& device() const { return device_; }
  Printed run(Work work);

 private:
  Printed submitWaiting();

  Device device_;
  std::mutex mutex_;
  std::vector<Work> waiting_;
  size_t waitingBytes_ = 0;
};

}  // namespace ombre::call
