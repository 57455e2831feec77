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

#include "ombre/runtime.h"

// The runtime and ombre::call, with what each call does anew. The Python files make a package of them.

namespace ombre::python {

namespace nb = nanobind;

using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

inline bool contains(nb::handle container, nb::handle item) {
  return PySequence_Contains(container.ptr(), item.ptr()) == 1;
}

/// As NumPy names it.
const char* dtypeName(ScalarType type);
/// A function or class of the package, such as `_errors`' `UsageError`.
nb::object fromPackage(const std::string& module, const char* name);

void bindReflection(nb::module_& m);
void bindDevices(nb::module_& m);
void bindArrays(nb::module_& m);
void bindSubmissions(nb::module_& m);
void bindSnapshots(nb::module_& m);

}  // namespace ombre::python
