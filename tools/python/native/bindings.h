#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/set.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/unique_ptr.h>
#include <nanobind/stl/vector.h>

#include <list>

#include "runtime/call/work.h"

// The runtime and ombre::call, nearly as they are. The Python files make a package of them.

namespace ombre::python {

namespace nb = nanobind;

using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

/// Work that holds on to the host's arrays, which may have any dtype.
class HostWork {
 public:
  explicit HostWork(call::Stream& stream) : work(stream) {}

  call::Array upload(nb::handle from);
  void download(const call::Array& from, nb::handle into);
  /// Gives what was printed, if anything was, and how many calls of printf were dropped.
  std::optional<std::pair<nb::bytes, uint32_t>> run();

  call::Work work;

 private:
  struct View : Py_buffer {
    View(nb::handle array, int flags) {
      if (PyObject_GetBuffer(array.ptr(), this, flags) != 0) throw nb::python_error();
    }
    View(const View&) = delete;
    View& operator=(const View&) = delete;
    ~View() { PyBuffer_Release(this); }

    std::span<std::byte> bytes() const { return {static_cast<std::byte*>(buf), static_cast<size_t>(len)}; }
  };

  std::list<View> views_;
};

void bindReflection(nb::module_& m);
void bindWork(nb::module_& m);

}  // namespace ombre::python
