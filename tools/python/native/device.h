#pragma once

#include "bindings.h"
#include "runtime/arrays/texels.h"
#include "runtime/call/work.h"

namespace ombre::python {

struct Storage;

/// The base of `ombre.Device`.
class OpenDevice {
 public:
  OpenDevice(const std::string& name, bool validate, unsigned long mainThread);
  OpenDevice(const OpenDevice&) = delete;
  OpenDevice& operator=(const OpenDevice&) = delete;
  ~OpenDevice() { close(); }

  /// Throws in a process that was forked since it was opened.
  call::Stream& stream();
  /// Waits for what is running, unless Ctrl-C gave up on that: a driver may crash if the process ends under it.
  void close();

  /// The memory that has been behind a pointer. A shader may have stored that, and so reach it unasked.
  std::vector<std::weak_ptr<Storage>> addressed;
  uint64_t changesToAddressed = 0;

 private:
  std::atomic<bool> interrupted_ = false;
  uint32_t forks_;
  call::Stream stream_;
};

struct BoundTexture {
  Texture texture;
  arrays::Texels texels;
};

/// Of an array of 64-bit numbers, while that lives.
Numbers numbersOf(nb::handle array);

}  // namespace ombre::python
