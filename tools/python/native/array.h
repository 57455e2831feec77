#pragma once

#include "device.h"

namespace ombre::python {

/// The memory of one array, or of several that are views of each other.
struct Storage {
  Buffer buffer;
  std::weak_ptr<Storage> held;  // Its present contents, for those who need them to stay. It shares the buffer so far.
  bool shared = false;          // Another library uses the memory too, at any time that no call is running.
  bool borrowed = false;        // It is even that library's own.
  bool readOnly = false;
  bool frozen = false;     // It is what another one has `held`.
  bool addressed = false;  // See OpenDevice::addressed.
  uint64_t changedAt = 0;  // By `changes`.

  static inline uint64_t changes = 0;  // To any array so far. The GIL guards it.
};

/// The base of `ombre.Array`.
struct Array {
  size_t bytes() const { return storage->buffer.size(); }
  OpenDevice& openDevice() const { return *nb::inst_ptr<OpenDevice>(device); }
  /// Notes that it has been behind a pointer.
  void markAddressed() const;

  nb::object device;
  std::shared_ptr<Storage> storage;
  call::Shape shape;
  ScalarType dtype = ScalarType::Float32;
  bool isGrid = false;  // See call::Array.
};

/// As an `ombre.Array`.
nb::any wrap(Array array);
/// Null for anything else.
const Array* asArray(nb::handle value);
/// OpenDevice::addressed, as arrays of bytes.
nb::list addressedArrays(nb::handle device);

/// The memory of one of NumPy's arrays, which lives as long as this does.
struct HostView : Py_buffer {
  HostView(nb::handle array, int flags) {
    if (PyObject_GetBuffer(array.ptr(), this, flags) != 0) throw nb::python_error();
  }
  HostView(const HostView&) = delete;
  HostView& operator=(const HostView&) = delete;
  ~HostView() {
    const nb::gil_scoped_acquire acquire;
    PyBuffer_Release(this);
  }

  std::span<std::byte> bytes() const { return {static_cast<std::byte*>(buf), static_cast<size_t>(len)}; }
};

/// Whether it is one of NumPy's arrays, of that type and in row-major order.
bool isHostArrayOf(nb::handle value, ScalarType dtype);
bool isHostArray(nb::handle value);
ScalarType scalarTypeOf(nb::handle dtype);
ScalarType dtypeOfHostArray(nb::handle array);
nb::object emptyHostArray(const call::Shape& shape, ScalarType dtype);
/// One of NumPy's, on the memory of an array that the host has mapped.
nb::object hostArrayOn(const Array& array);

}  // namespace ombre::python
