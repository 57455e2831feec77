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
#include <nanobind/stl/vector.h>

#include "arrays/texels.h"
#include "base/files.h"
#include "base/limits.h"
#include "call/function.h"

// The runtime and ombre::call, nearly as they are. The Python files make a package of them.

namespace nb = nanobind;

namespace ombre::python {
namespace {

using HostArray = nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>;
using WritableArray = nb::ndarray<nb::c_contig, nb::device::cpu>;
using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

/// In the order of ScalarType, as NumPy names them.
std::string_view dtypeName(ScalarType type) {
  static constexpr std::string_view kNames[] = {"bool",   "int8",   "int16",  "int32",   "int64",   "uint8",
                                                "uint16", "uint32", "uint64", "float16", "float32", "float64"};
  return kNames[static_cast<size_t>(type)];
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
  Module(Device device, std::string path, std::optional<std::string> text, std::vector<std::string> includePaths,
         const std::map<std::string, std::string>& macros)
      : device_(std::move(device)), sources_{{std::move(path), std::move(text)}} {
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
    warnings_ = render(probe::Program(sources_, options_, {}).warnings());
    options_.readFile = [files](const std::string& name) {
      return files->contains(name) ? files->at(name) : std::nullopt;
    };
  }

  const std::string& warnings() const { return warnings_; }
  call::Function* function(const std::string& name) const {
    return new call::Function(device_, sources_, options_, name);
  }
  Kernel kernel(const std::string& name) const {
    CompileOptions options = options_;
    options.entryPoints = {name};
    const Compilation compilation = compile(sources_, options);
    if (!compilation.ok()) throw Error(Error::Kind::Compilation, render(compilation.diagnostics));
    return {device_, compilation};
  }

 private:
  Device device_;
  std::vector<Source> sources_;
  CompileOptions options_;
  std::string warnings_;
};

/// A Batch that keeps the host's arrays alive.
struct Work {
  explicit Work(const Device& on) : device(on), batch(on) {}

  Buffer upload(const HostArray& array) {
    Buffer buffer = Buffer::uninitialized(device, array.nbytes());
    batch.write(buffer, bytesOf(sources.emplace_back(array)));
    return buffer;
  }
  Buffer allocate(size_t size, bool cleared) {
    Buffer buffer = Buffer::uninitialized(device, size);
    if (cleared) batch.clear(buffer);
    return buffer;
  }
  void download(const Buffer& buffer, const WritableArray& array) {
    batch.read(buffer, {static_cast<std::byte*>(targets.emplace_back(array).data()), array.nbytes()});
  }

  Device device;
  Batch batch;
  std::vector<HostArray> sources;
  std::vector<WritableArray> targets;
};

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
      .def_prop_ro("dtype", [](const TypeLayout& type) { return dtypeName(type.scalar); })
      .def_prop_ro("holds_texels", [](const TypeLayout& type) { return type.dimension == TextureDimension::Buffer; })
      .def_prop_ro("element",
                   [](const TypeLayout& type) { return type.element ? std::optional(*type.element) : std::nullopt; });
}

void bindRuntime(nb::module_& m) {
  nb::class_<Device>(m, "Device")
      .def("__init__",
           [](Device* self, const std::string& name, bool validate) {
             DeviceOptions options{.device = name};
             if (validate)
               options.onValidationMessage = [](std::string_view text) { fmt::print(stderr, "{}\n", text); };
             new (self) Device(options);
           })
      .def_prop_ro("name", [](const Device& device) { return device.info().name; });
  m.def("device_names", [] {
    std::vector<std::string> names;
    for (const DeviceInfo& device : listDevices()) names.push_back(device.name);
    return names;
  });
  nb::class_<Buffer>(m, "Buffer").def_prop_ro("address", &Buffer::address);
  nb::class_<BoundTexture>(m, "Texture")
      .def("__init__", [](BoundTexture* self, const Device& device, const TypeLayout& type,
                          const HostArray& array) { new (self) BoundTexture(makeTexture(device, type, array)); })
      .def("read", [](const BoundTexture& bound) { return bound.texels.unpack(bound.texture.read()).toDoubles(); });
  nb::class_<Kernel>(m, "Kernel").def("type_of", &Kernel::typeOf, nb::rv_policy::copy);
  nb::class_<Arguments>(m, "Arguments")
      .def(nb::init<const Kernel&>())
      .def("set_buffer", [](Arguments& self, std::string_view name, const Buffer& buffer) { self.set(name, buffer); })
      .def("set_numbers",
           [](Arguments& self, std::string_view name, const HostArray& array) { self.set(name, numbersOf(array)); })
      .def("set_texture",
           [](Arguments& self, std::string_view name, const BoundTexture& bound) { self.set(name, bound.texture); })
      .def("set_sampler", [](Arguments& self, std::string_view name, const Device& device, std::string_view words) {
        self.set(name, Sampler(device, SamplerDescription::parse(words)));
      });
  nb::class_<Work>(m, "Batch")
      .def(nb::init<const Device&>())
      .def("upload", &Work::upload)
      .def("allocate", &Work::allocate)
      .def("download", &Work::download)
      .def(
          "dispatch_threads",
          [](Work& work, const Arguments& arguments, std::array<uint32_t, 3> threads) {
            work.batch.dispatchThreads(arguments, {threads[0], threads[1], threads[2]});
          },
          WithoutGil())
      .def("submit", [](Work& work) {
        const Printed printed = [&] {
          const nb::gil_scoped_release release;
          return work.batch.submit();
        }();
        return std::pair(nb::bytes(printed.text.data(), printed.text.size()), printed.dropped);
      });
}

void bindCalls(nb::module_& m) {
  using call::Function;
  using call::Leaf;
  using Operands = std::vector<std::optional<std::pair<Buffer, std::vector<size_t>>>>;
  nb::enum_<probe::Mode>(m, "Mode")
      .value("PRIMAL", probe::Mode::Primal)
      .value("FORWARD", probe::Mode::Forward)
      .value("BACKWARD", probe::Mode::Backward);
  nb::class_<Leaf>(m, "Leaf")
      .def_ro("path", &Leaf::path)
      .def_ro("shape", &Leaf::shape)
      .def_ro("pointer", &Leaf::pointer)
      .def_ro("differentiable", &Leaf::differentiable)
      .def_prop_ro("dtype", [](const Leaf& leaf) { return dtypeName(leaf.scalar); })
      .def_prop_ro("stored", [](const Leaf& leaf) { return dtypeName(leaf.stored()); })
      .def_prop_ro("summed", [](const Leaf& leaf) { return dtypeName(leaf.summed()); });
  nb::class_<Function::Dispatch>(m, "Dispatch")
      .def_ro("kernel", &Function::Dispatch::kernel)
      .def_rw("arguments", &Function::Dispatch::arguments)
      .def(
          "record",
          [](const Function::Dispatch& self, Work& work) { work.batch.dispatch(self.arguments, self.groups); },
          WithoutGil());
  nb::class_<Function>(m, "Function")
      .def_prop_ro("parameter_names", &Function::parameterNames)
      .def_prop_ro("differentiable", &Function::differentiable)
      .def_prop_ro("inputs", [](const Function& function) { return function.signature().inputs; })
      .def_prop_ro("outputs", [](const Function& function) { return function.signature().outputs; })
      .def(
          "prepare",
          [](Function& function, probe::Mode mode, const std::vector<size_t>& shape, const Operands& given) {
            std::vector<call::Operand> operands;
            operands.reserve(given.size());
            for (const auto& each : given)
              operands.push_back(each ? call::Operand{each->first, each->second} : call::Operand());
            return function.prepare(mode, shape, operands);
          },
          WithoutGil());
  nb::class_<Module>(m, "Module")
      .def(nb::init<Device, std::string, std::optional<std::string>, std::vector<std::string>,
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
  ombre::python::bindRuntime(m);
  ombre::python::bindCalls(m);
}
