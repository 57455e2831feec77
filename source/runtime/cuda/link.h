#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <optional>

#include "runtime/cuda/driver.h"
#include "runtime/vulkan/sharing.h"

namespace ombre::cuda {

/// Lets CUDA use a device's buffers, and puts batches in the order of a CUDA stream. Any thread may use it.
class Link {
 public:
  /// It proves itself by a round trip. Throws Error with the reason if that fails.
  explicit Link(const Device& device);
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;
  ~Link();

  /// CUDA's number for the device.
  int ordinal() const { return ordinal_; }
  Buffer allocate(size_t bytes) const { return sharing_.allocate(bytes); }
  /// Of a buffer from `allocate`, in CUDA.
  Address addressOf(const Buffer& buffer);
  /// Comes before a stream uses new buffers, which another stream may have been using.
  void enter(Handle stream);
  /// Runs the batch after what the stream holds now, and before what it gets later. The host waits for neither.
  Printed run(Batch& batch, Handle stream);

 private:
  class Current;
  struct Mapping {
    Handle memory = nullptr;
    Address address = 0;
  };

  void prove(const Device& device);
  void unmap(const Mapping& mapping) const;
  void close();

  vulkan::Sharing sharing_;
  Driver driver_;
  int ordinal_ = 0;
  Handle context_ = nullptr;  // The primary one, which PyTorch uses too.
  Handle timeline_ = nullptr;
  uint64_t time_ = 0;  // The last value that the timeline was promised.
  std::optional<Handle> onlyStream_;
  std::atomic<bool> severalStreams_ = false;
  std::mutex turnMutex_;
  std::mutex mutex_;
  std::map<std::weak_ptr<const void>, Mapping, std::owner_less<>> mappings_;
};

}  // namespace ombre::cuda
