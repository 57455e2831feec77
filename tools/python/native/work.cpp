#include <fmt/format.h>

#include "bindings.h"
#include "runtime/arrays/shapes.h"
#include "runtime/arrays/texels.h"
#include "runtime/call/launch.h"

namespace ombre::python {
namespace {

using call::Array;
using call::Launch;
using call::Stream;
using HostArray = nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>;

std::span<const std::byte> bytesOf(const HostArray& array) {
  return {static_cast<const std::byte*>(array.data()), array.nbytes()};
}

Numbers numbersOf(const HostArray& array) {
  if (array.dtype() == nb::dtype<int64_t>()) return {ScalarType::Int64, bytesOf(array)};
  if (array.dtype() == nb::dtype<uint64_t>()) return {ScalarType::UInt64, bytesOf(array)};
  if (array.dtype() == nb::dtype<double>()) return {ScalarType::Float64, bytesOf(array)};
  throw nb::type_error("numbers must be 64 bits wide");
}

nb::tuple tupleOf(const call::Shape& shape) {
  nb::list sizes;
  for (const size_t size : shape) sizes.append(size);
  return nb::tuple(sizes);
}

struct BoundTexture {
  Texture texture;
  arrays::Texels texels;
};

BoundTexture makeTexture(const Device& device, const TypeLayout& type, const HostArray& array) {
  const arrays::Texels texels(type, std::vector<size_t>(array.shape_ptr(), array.shape_ptr() + array.ndim()));
  return {Texture(device, texels.description(), texels.pack(numbersOf(array))), texels};
}

nb::bytes readTexture(const BoundTexture& bound) {
  const std::vector<double> texels = bound.texels.unpack(bound.texture.read()).toDoubles();
  return nb::bytes(texels.data(), std::span(texels).size_bytes());
}

/// Lets other threads run, and Ctrl-C end the wait.
void attendToPython(unsigned long mainThread) {
  if (PyGILState_Check() != 0) const nb::gil_scoped_release release;
  if (PyThread_get_thread_ident() != mainThread) return;
  const nb::gil_scoped_acquire acquire;
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

void bindDevices(nb::module_& m) {
  nb::class_<Stream>(m, "Device")
      .def("__init__",
           [](Stream* self, const std::string& name, bool validate, unsigned long mainThread) {
             DeviceOptions options{.device = name, .whileWaiting = [mainThread] { attendToPython(mainThread); }};
             if (validate)
               options.onValidationMessage = [](std::string_view text) { fmt::print(stderr, "{}\n", text); };
             new (self) Stream(options);
           })
      .def_prop_ro("name", [](const Stream& stream) { return stream.device().info().name; });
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
  nb::class_<Array>(m, "Array")
      .def_prop_ro("shape", [](const Array& array) { return tupleOf(array.shape); })
      .def("as_grid", [](const Array& array, call::Shape shape) {
        return Array{array.buffer, std::move(shape), true};
      });
  nb::class_<BoundTexture>(m, "Texture")
      .def("__init__",
           [](BoundTexture* self, const Stream& stream, const TypeLayout& type, const HostArray& array) {
             new (self) BoundTexture(makeTexture(stream.device(), type, array));
           })
      .def("read", readTexture);
}

void bindLaunch(nb::module_& m) {
  nb::class_<Launch>(m, "Launch")
      .def_ro("results", &Launch::results, nb::rv_policy::copy)
      .def("ignores", &Launch::ignores)
      .def("set_derivatives", [](Launch& self, std::string name,
                                 const Array& array) { self.setDerivatives(std::move(name), array.buffer); })
      .def("set_buffer",
           [](Launch& self, std::string_view name, const Array& array) { self.arguments.set(name, array.buffer); })
      .def("set_numbers", [](Launch& self, std::string_view name,
                             const HostArray& array) { self.arguments.set(name, numbersOf(array)); })
      .def("set_texture", [](Launch& self, std::string_view name,
                             const BoundTexture& bound) { self.arguments.set(name, bound.texture); })
      .def("set_sampler", [](Launch& self, std::string_view name, const call::Stream& stream, std::string_view words) {
        self.arguments.set(name, Sampler(stream.device(), SamplerDescription::parse(words)));
      });
}

}  // namespace

Array HostWork::upload(nb::handle from) {
  const View& view = views_.emplace_back(from, PyBUF_C_CONTIGUOUS);
  return {work.upload(view.bytes()), call::Shape(view.shape, view.shape + view.ndim)};
}

void HostWork::download(const Array& from, nb::handle into) {
  work.download(from.buffer, views_.emplace_back(into, PyBUF_C_CONTIGUOUS | PyBUF_WRITABLE).bytes());
}

std::optional<std::pair<nb::bytes, uint32_t>> HostWork::run() {
  const Printed printed = [&] {
    const nb::gil_scoped_release release;
    Stream& stream = work.stream();
    return stream.run(std::move(work));
  }();
  if (printed.text.empty() && printed.dropped == 0) return std::nullopt;
  return {{nb::bytes(printed.text.data(), printed.text.size()), printed.dropped}};
}

void bindWork(nb::module_& m) {
  bindDevices(m);
  bindLaunch(m);
  nb::class_<HostWork>(m, "Work")
      .def(nb::init<Stream&>(), nb::keep_alive<1, 2>())
      .def("upload", &HostWork::upload)
      .def("download", &HostWork::download)
      .def("allocate",
           [](HostWork& self, const call::Shape& shape, size_t itemSize, bool cleared) {
             return Array{self.work.allocate(call::elementsIn(shape) * itemSize, cleared), shape};
           })
      .def("copy",
           [](HostWork& self, const Array& array) {
             return Array{self.work.copy(array.buffer), array.shape};
           })
      .def("assign", [](HostWork& self, const Array& to, const Array& from) { self.work.copy(from.buffer, to.buffer); })
      .def("address_of", [](HostWork& self, const Array& array) { return self.work.addressOf(array.buffer); })
      .def("hurry", [](HostWork& self) { self.work.hurry(); })
      .def(
          "dispatch", [](HostWork& self, Launch& launch) { launch.dispatch(self.work); }, WithoutGil())
      .def("run", &HostWork::run);
}

}  // namespace ombre::python
