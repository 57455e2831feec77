#include <fmt/format.h>
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/unique_ptr.h>
#include <nanobind/stl/vector.h>

#include <list>

#include "base/files.h"
#include "base/limits.h"
#include "runtime/arrays/texels.h"
#include "runtime/call/function.h"

// The runtime and ombre::call, nearly as they are. The Python files make a package of them.

namespace nb = nanobind;

namespace ombre::python {
namespace {

using HostArray = nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>;
using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

/// In the order of ScalarType, as NumPy names them.
std::string_view dtypeName(ScalarType type) {
  static constexpr std::string_view kNames[] = {"bool",   "int8",   "int16",  "int32",   "int64",   "uint8",
                                                "uint16", "uint32", "uint64", "float16", "float32", "float64"};
  return kNames[static_cast<size_t>(type)];
}

ScalarType storedAs(const TypeLayout& type) {
  if (type.kind == TypeKind::Pointer) return ScalarType::UInt64;
  return type.scalar == ScalarType::Bool && type.alignment > 1 ? ScalarType::UInt32 : type.scalar;
}

std::span<const std::byte> bytesOf(const HostArray& array) {
  return {static_cast<const std::byte*>(array.data()), array.nbytes()};
}

Numbers numbersOf(const HostArray& array) {
  if (array.dtype() == nb::dtype<int64_t>()) return {ScalarType::Int64, bytesOf(array)};
  if (array.dtype() == nb::dtype<uint64_t>()) return {ScalarType::UInt64, bytesOf(array)};
  if (array.dtype() == nb::dtype<double>()) return {ScalarType::Float64, bytesOf(array)};
  throw nb::type_error("numbers must be 64 bits wide");
}

/// A source file and what it imports, as they were when it was loaded.
class Module {
 public:
  Module(const call::Stream& stream, std::string path, std::optional<std::string> text,
         std::vector<std::string> includePaths, const std::map<std::string, std::string>& macros)
      : device_(stream.device()), sources_{{std::move(path), std::move(text)}} {
    options_.includePaths = std::move(includePaths);
    for (const auto& [name, value] : macros) options_.macros.push_back({name, value});
    // Buffers then hold what NumPy does.
    options_.layout = {.rowMajor = true, .buffers = BufferLayout::Scalar};
    options_.features = device_.info().features;

    using Files = std::map<std::string, std::optional<std::string>>;
    const auto files = std::make_shared<Files>();
    options_.readFile = [files](const std::string& name) {
      return (*files)[name] = readFile(name, limits::kSourceBytes);
    };
    warnings_ = render(wrapper::Project(sources_, options_, {}).warnings());
    options_.readFile = [files](const std::string& name) {
      return files->contains(name) ? files->at(name) : std::nullopt;
    };
  }

  const std::string& warnings() const { return warnings_; }
  std::unique_ptr<call::Function> function(const std::string& name) const {
    return std::make_unique<call::Function>(device_, sources_, options_, name);
  }
  Kernel kernel(const std::string& name) const {
    CompileOptions options = options_;
    options.entryPoints = {name};
    const Compilation compilation = compile(sources_, options);
    if (!compilation.ok()) throw wrapper::compileError(compilation.diagnostics);
    return {device_, compilation};
  }

 private:
  Device device_;
  std::vector<Source> sources_;
  CompileOptions options_;
  std::string warnings_;
};

nb::tuple tupleOf(const call::Shape& shape) {
  nb::list sizes;
  for (const size_t size : shape) sizes.append(size);
  return nb::tuple(sizes);
}

/// Work that holds on to the host's arrays, which may have any dtype.
class HostWork {
 public:
  explicit HostWork(call::Stream& stream) : work(stream.device()), stream_(stream) {}

  call::Array upload(nb::handle from) {
    const Py_buffer& view = hold(from, PyBUF_C_CONTIGUOUS);
    return {work.upload(bytesIn(view)), call::Shape(view.shape, view.shape + view.ndim)};
  }
  void download(const call::Array& from, nb::handle into) {
    work.download(from.buffer, bytesIn(hold(into, PyBUF_C_CONTIGUOUS | PyBUF_WRITABLE)));
  }
  std::optional<std::pair<nb::bytes, uint32_t>> run() {
    const Printed printed = [&] {
      const nb::gil_scoped_release release;
      return stream_.run(std::exchange(work, call::Work(stream_.device())));
    }();
    if (printed.text.empty() && printed.dropped == 0) return std::nullopt;
    return {{nb::bytes(printed.text.data(), printed.text.size()), printed.dropped}};
  }

  call::Work work;

 private:
  struct View : Py_buffer {
    View(nb::handle array, int flags) {
      if (PyObject_GetBuffer(array.ptr(), this, flags) != 0) throw nb::python_error();
    }
    View(const View&) = delete;
    View& operator=(const View&) = delete;
    ~View() { PyBuffer_Release(this); }
  };

  static std::span<std::byte> bytesIn(const Py_buffer& view) {
    return {static_cast<std::byte*>(view.buf), static_cast<size_t>(view.len)};
  }
  const Py_buffer& hold(nb::handle array, int flags) { return views_.emplace_back(array, flags); }

  call::Stream& stream_;
  std::list<View> views_;
};

bool ignores(const Kernel& kernel, std::string_view name) {
  return std::ranges::any_of(kernel.layout().descriptors,
                             [&](const Descriptor& it) { return it.name == name && !it.used; });
}

struct BoundTexture {
  Texture texture;
  arrays::Texels texels;
};

BoundTexture makeTexture(const Device& device, const TypeLayout& type, const HostArray& array) {
  const arrays::Texels texels(type, std::vector<size_t>(array.shape_ptr(), array.shape_ptr() + array.ndim()));
  return {Texture(device, texels.description(), texels.pack(numbersOf(array))), texels};
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    const char* name = error.kind() == Error::Kind::Usage ? "UsageError" : "DeviceError";
    if (error.kind() == Error::Kind::Compilation) name = "CompileError";
    const std::string_view text = error.what();
    const nb::object message = nb::steal(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
    PyErr_SetObject(nb::module_::import_("ombre._errors").attr(name).ptr(), message.ptr());
  }
}

void bindReflection(nb::module_& m) {
  nb::enum_<TypeKind>(m, "Kind")
      .value("SCALAR", TypeKind::Scalar)
      .value("VECTOR", TypeKind::Vector)
      .value("MATRIX", TypeKind::Matrix)
      .value("ARRAY", TypeKind::Array)
      .value("STRUCT", TypeKind::Struct)
      .value("POINTER", TypeKind::Pointer)
      .value("STRUCTURED_BUFFER", TypeKind::StructuredBuffer)
      .value("BYTE_BUFFER", TypeKind::ByteAddressBuffer)
      .value("CONSTANT_BUFFER", TypeKind::ConstantBuffer)
      .value("PARAMETER_BLOCK", TypeKind::ParameterBlock)
      .value("TEXTURE", TypeKind::Texture)
      .value("SAMPLER", TypeKind::Sampler);
  auto layout = nb::class_<TypeLayout>(m, "Layout");
  nb::class_<FieldLayout>(m, "Field")
      .def_ro("name", &FieldLayout::name)
      .def_prop_ro("type", [](const FieldLayout& field) { return *field.type; })
      .def_prop_ro("offset", [](const FieldLayout& field) { return field.offset.bytes; });
  layout.def_ro("kind", &TypeLayout::kind)
      .def_ro("count", &TypeLayout::count)
      .def_ro("columns", &TypeLayout::columns)
      .def_ro("stride", &TypeLayout::stride)
      .def_ro("column_major", &TypeLayout::columnMajor)
      .def_ro("writable", &TypeLayout::writable)
      .def_ro("fields", &TypeLayout::fields)
      .def_prop_ro("name", [](const TypeLayout& type) { return arrays::nameOf(type); })
      .def_prop_ro("size", [](const TypeLayout& type) { return type.size.bytes; })
      .def_prop_ro("dtype", [](const TypeLayout& type) { return dtypeName(storedAs(type)); })
      .def_prop_ro("holds_texels", [](const TypeLayout& type) { return type.dimension == TextureDimension::Buffer; })
      .def_prop_ro("element",
                   [](const TypeLayout& type) { return type.element ? std::optional(*type.element) : std::nullopt; });
}

void bindDevices(nb::module_& m) {
  using call::Array;
  using call::Stream;
  nb::class_<Stream>(m, "Device")
      .def("__init__",
           [](Stream* self, const std::string& name, bool validate) {
             DeviceOptions options{.device = name};
             if (validate)
               options.onValidationMessage = [](std::string_view text) { fmt::print(stderr, "{}\n", text); };
             new (self) Stream(Device(options));
           })
      .def_prop_ro("name", [](const Stream& stream) { return stream.device().info().name; });
  m.def("device_names", [] {
    std::vector<std::string> names;
    for (const DeviceInfo& device : listDevices()) names.push_back(device.name);
    return names;
  });
  nb::class_<Array>(m, "Array").def_prop_ro("shape", [](const Array& array) { return tupleOf(array.shape); });
  nb::class_<BoundTexture>(m, "Texture")
      .def("__init__",
           [](BoundTexture* self, const Stream& stream, const TypeLayout& type, const HostArray& array) {
             new (self) BoundTexture(makeTexture(stream.device(), type, array));
           })
      .def("read", [](const BoundTexture& bound) { return bound.texels.unpack(bound.texture.read()).toDoubles(); });
  nb::class_<Kernel>(m, "Kernel").def("type_of", &Kernel::typeOf, nb::rv_policy::copy);
}

void bindWork(nb::module_& m) {
  using call::Array;
  using Call = call::Function::Call;
  nb::class_<Call>(m, "Call")
      .def("__init__",
           [](Call* self, const Kernel& kernel) {
             new (self) Call{kernel, Arguments(kernel)};
           })
      .def_ro("results", &Call::results, nb::rv_policy::copy)
      .def("ignores", [](const Call& self, std::string_view name) { return ignores(self.kernel, name); })
      .def("set_buffer",
           [](Call& self, std::string_view name, const Array& array) { self.arguments.set(name, array.buffer); })
      .def("set_numbers", [](Call& self, std::string_view name,
                             const HostArray& array) { self.arguments.set(name, numbersOf(array)); })
      .def("set_texture", [](Call& self, std::string_view name,
                             const BoundTexture& bound) { self.arguments.set(name, bound.texture); })
      .def("set_sampler",
           [](Call& self, std::string_view name, const call::Stream& stream, std::string_view words) {
             self.arguments.set(name, Sampler(stream.device(), SamplerDescription::parse(words)));
           })
      .def(
          "cover",
          [](Call& self, uint32_t x, uint32_t y, uint32_t z) {
            self.groups = self.arguments.groupsCovering({x, y, z});
          },
          WithoutGil());
  nb::class_<HostWork>(m, "Work")
      .def(nb::init<call::Stream&>(), nb::keep_alive<1, 2>())
      .def("upload", &HostWork::upload)
      .def("download", &HostWork::download)
      .def("zeros_like",
           [](HostWork& self, const Array& array) {
             return Array{self.work.allocate(array.buffer.size(), true), array.shape};
           })
      .def("copy",
           [](HostWork& self, const Array& array) {
             return Array{self.work.copy(array.buffer), array.shape};
           })
      .def("address_of", [](HostWork& self, const Array& array) { return self.work.addressOf(array.buffer); })
      .def("hurry", [](HostWork& self) { self.work.hurry(); })
      .def(
          "dispatch",
          [](HostWork& self, const Call& call) { self.work.dispatch(call.kernel, call.arguments, call.groups); },
          WithoutGil())
      .def("run", &HostWork::run);
}

void bindFunctions(nb::module_& m) {
  using call::Array;
  using call::Function;
  using call::Leaf;
  nb::enum_<wrapper::Mode>(m, "Mode")
      .value("PRIMAL", wrapper::Mode::Primal)
      .value("FORWARD", wrapper::Mode::Forward)
      .value("BACKWARD", wrapper::Mode::Backward);
  nb::class_<Leaf>(m, "Leaf")
      .def_ro("path", &Leaf::path)
      .def_ro("shape", &Leaf::shape)
      .def_ro("pointer", &Leaf::pointer)
      .def_ro("differentiable", &Leaf::differentiable)
      .def_prop_ro("dtype", [](const Leaf& leaf) { return dtypeName(leaf.scalar); })
      .def_prop_ro("stored", [](const Leaf& leaf) { return dtypeName(leaf.stored()); })
      .def_prop_ro("summed", [](const Leaf& leaf) { return dtypeName(leaf.summed()); });
  nb::class_<Function>(m, "Function")
      .def_prop_ro("parameter_names", &Function::parameterNames)
      .def_prop_ro("inputs", [](const Function& function) { return function.signature().inputs; })
      .def_prop_ro("outputs", [](const Function& function) { return function.signature().outputs; })
      .def_prop_ro("tangent_prefix", &Function::tangentPrefix)
      .def("pushforward", &Function::pushforward)
      .def("prototype", &Function::prototype, WithoutGil())
      .def(
          "prepare",
          [](Function& function, HostWork& work, wrapper::Mode mode, std::vector<Array> inputs,
             std::vector<std::optional<Array>> derivatives, std::vector<bool> wanted) {
            return function.prepare(work.work, {mode, std::move(inputs), std::move(derivatives), std::move(wanted)});
          },
          WithoutGil());
  nb::class_<Module>(m, "Module")
      .def(nb::init<const call::Stream&, std::string, std::optional<std::string>, std::vector<std::string>,
                    const std::map<std::string, std::string>&>(),
           nb::arg("device"), nb::arg("path"), nb::arg("text").none(), nb::arg("include_paths"), nb::arg("macros"))
      .def_prop_ro("warnings", &Module::warnings)
      .def("function", &Module::function, WithoutGil())
      .def("kernel", &Module::kernel, WithoutGil());
}

}  // namespace
}  // namespace ombre::python

NB_MODULE(_native, m) {
  nb::set_leak_warnings(false);
  nb::register_exception_translator(ombre::python::translate);
  ombre::python::bindReflection(m);
  ombre::python::bindDevices(m);
  ombre::python::bindWork(m);
  ombre::python::bindFunctions(m);
}
