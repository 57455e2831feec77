#include "device.h"

#include <fmt/format.h>

#include "array.h"
#include "runtime/arrays/shapes.h"

namespace ombre::python {
namespace {

using HostArray = nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>;
template <class Scalar>
using Row = nb::ndarray<const Scalar, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

uint32_t forksSoFar = 0;

Numbers numbersIn(const HostArray& array) {
  const std::span bytes(static_cast<const std::byte*>(array.data()), array.nbytes());
  if (array.dtype() == nb::dtype<int64_t>()) return {ScalarType::Int64, bytes};
  if (array.dtype() == nb::dtype<uint64_t>()) return {ScalarType::UInt64, bytes};
  if (array.dtype() == nb::dtype<double>()) return {ScalarType::Float64, bytes};
  throw nb::type_error("numbers must be 64 bits wide");
}

BoundTexture makeTexture(const Device& device, const TypeLayout& type, const HostArray& array) {
  const arrays::Texels texels(type, std::vector<size_t>(array.shape_ptr(), array.shape_ptr() + array.ndim()));
  return {Texture(device, texels.description(), texels.pack(numbersIn(array))), texels};
}

nb::bytes readTexture(const BoundTexture& bound) {
  const std::vector<double> texels = bound.texels.unpack(bound.texture.read()).toDoubles();
  return nb::bytes(texels.data(), std::span(texels).size_bytes());
}

/// Lets other threads run, and Ctrl-C end the wait.
void attendToPython(unsigned long mainThread, std::atomic<bool>& interrupted) {
  if (PyGILState_Check() != 0) const nb::gil_scoped_release release;
  if (PyThread_get_thread_ident() != mainThread) return;
  const nb::gil_scoped_acquire acquire;
  if (PyErr_CheckSignals() == 0) return;
  interrupted = true;
  throw nb::python_error();
}

void printValidationMessage(std::string_view text) { fmt::print(stderr, "{}\n", text); }

}  // namespace

Numbers numbersOf(nb::handle array) { return numbersIn(nb::cast<HostArray>(array, false)); }

OpenDevice::OpenDevice(const std::string& name, bool validate, unsigned long mainThread)
    : forks_(forksSoFar),
      stream_({.device = name,
               .onValidationMessage = validate ? printValidationMessage : nullptr,
               .whileWaiting = [this, mainThread] { attendToPython(mainThread, interrupted_); }}) {}

call::Stream& OpenDevice::stream() {
  // The driver's threads are gone, so a call would never end.
  if (forks_ != forksSoFar)
    throw Error(Error::Kind::Unsupported, "a device does not survive a fork; start processes by 'spawn'");
  return stream_;
}

void OpenDevice::close() {
  try {
    if (!interrupted_) stream().device().settle();
  } catch (const std::exception&) {
    interrupted_ = true;
  }
}

void bindDevices(nb::module_& m) {
  nb::class_<OpenDevice>(m, "Device")
      .def(nb::init<const std::string&, bool, unsigned long>())
      .def_prop_ro("name", [](OpenDevice& self) { return self.stream().device().info().name; })
      .def_ro("_changes_to_addressed", &OpenDevice::changesToAddressed)
      .def("_addressed", addressedArrays)
      .def("_link_to_cuda", [](OpenDevice& self) { return self.stream().cuda().ordinal(); })
      .def("_close", &OpenDevice::close);
  m.def("note_fork", [] { ++forksSoFar; });
  m.def("parse_sampler", [](std::string_view words) {
    const SamplerDescription sampler = SamplerDescription::parse(words);
    return std::pair(sampler.linear, static_cast<int>(sampler.edge));
  });
  m.def("shape_field", [](std::string_view field, size_t count, const call::Shape& shape, const call::Shape& element) {
    return arrays::shapeField(field, count, shape, element);
  });
  m.def("device_names", [] {
    std::vector<std::string> names;
    for (const DeviceInfo& device : listDevices()) names.push_back(device.name);
    return names;
  });
  nb::class_<AccelerationStructure>(m, "AccelerationStructure")
      .def("__init__", [](AccelerationStructure* self, OpenDevice& device, const Row<float>& vertices,
                          const Row<uint32_t>& indices) {
        new (self) AccelerationStructure(device.stream().device(), {vertices.data(), vertices.size()},
                                         {indices.data(), indices.size()});
      });
  nb::class_<BoundTexture>(m, "Texture")
      .def("__init__",
           [](BoundTexture* self, OpenDevice& device, const TypeLayout& type, const HostArray& array) {
             new (self) BoundTexture(makeTexture(device.stream().device(), type, array));
           })
      .def("read", readTexture);
}

}  // namespace ombre::python
