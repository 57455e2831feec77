#pragma once

#include "array.h"

namespace ombre::python {

/// What one call does on the device. It holds on to the host's arrays until it has finished.
class Submission {
 public:
  /// See call::Work for `cudaStream`.
  Submission(nb::handle device, std::optional<uintptr_t> cudaStream);

  nb::handle device() const { return device_; }
  bool isOwn(const Array& array) const { return array.device.is(device_); }
  Array arrayOf(call::Array made, ScalarType dtype) const;
  /// Of a contiguous array of NumPy's.
  Array upload(nb::handle host);
  /// On that array's own memory, if the device can use it.
  std::optional<Array> borrow(nb::handle host);
  /// Whichever of the two is quicker, for an array that only this submission reads.
  Array lend(nb::handle host);
  Array allocate(call::Shape shape, ScalarType dtype, bool cleared);
  Array copy(const Array& array);
  void assign(const Array& to, const Array& from);
  /// For a kernel to read or write.
  const Buffer& use(const Array& array);

  /// Its contents as they are now. They share its memory until it is about to change.
  Array hold(const Array& array);
  /// Comes before anything is bound, since whatever holds its old contents gets other memory for them.
  void prepareToChange(const Array& array);

  // What these give is filled once this has finished.
  /// A copy on the host.
  nb::object fetch(const Array& array);
  /// Likewise, of an array that nothing else has, and so perhaps its very memory.
  nb::object take(const Array& array);
  /// Its very memory, which must be mapped. From now on, another library may use it.
  nb::object share(const Array& array);

  void finish();

  call::Work work;

 private:
  std::shared_ptr<const HostView> viewOf(nb::handle host, int flags);

  nb::object device_;
  std::vector<std::shared_ptr<const HostView>> views_;
};

}  // namespace ombre::python
