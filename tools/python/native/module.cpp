#include "analysis/wrapper/declarations.h"
#include "base/files.h"
#include "base/limits.h"
#include "device.h"
#include "runtime/call/function.h"

namespace ombre::python {
namespace {

using Files = std::map<std::string, nb::bytes>;

using Warned = std::set<std::tuple<std::string, uint32_t, uint32_t, std::string>>;

/// Each of a module's kernels may find the same fault. One that Python's filters make an error is raised every time.
void warnOnce(const Diagnostic& warning, Warned& warned) {
  const nb::gil_scoped_acquire acquire;
  const Warned::value_type key(warning.file, warning.line, warning.column, warning.message);
  if (warned.contains(key)) return;
  const std::string text = render({warning});
  fromPackage("_errors", "warn_at")(warning.file, warning.line, nb::bytes(text.data(), text.size()));
  warned.insert(key);
}

/// A source file and what it imports, as they were when it was loaded.
class Module {
 public:
  /// With `files`, it reads those in the place of the disk.
  Module(OpenDevice& device, std::string path, std::optional<std::string> text, std::vector<std::string> includePaths,
         const std::map<std::string, std::string>& macros, bool checksBounds, const std::optional<Files>& files)
      : device_(device.stream().device()), source_{std::move(path), std::move(text)}, checksBounds_(checksBounds) {
    options_.includePaths = std::move(includePaths);
    for (const auto& [name, value] : macros) options_.macros.push_back({name, value});
    // Buffers then hold what NumPy does.
    options_.layout = {.rowMajor = true, .buffers = BufferLayout::Scalar};
    options_.features = device_.info().features;
    options_.language.checksIndices = checksBounds;
    options_.readFile = [texts = texts_](const std::string& name) {
      return texts->contains(name) ? std::optional(texts->at(name)) : std::nullopt;
    };

    CompileOptions first = options_;
    for (const auto& [name, bytes] : files.value_or(Files())) (*texts_)[name].assign(bytes.c_str(), bytes.size());
    if (!files) {
      first.readFile = [&](const std::string& name) {
        std::optional<std::string> read = readFile(name, limits::kSourceBytes);
        if (read) (*texts_)[name] = *read;
        return read;
      };
    }
    warnings_ = render(wrapper::Project({source_}, first, {}).warnings());
  }

  const std::string& warnings() const { return warnings_; }
  Files files() const {
    Files files;
    for (const auto& [name, text] : *texts_) files.try_emplace(name, text.data(), text.size());
    return files;
  }
  std::vector<wrapper::Declaration> declarations() const { return wrapper::declarationsOf(source_, options_); }
  /// `addition` is compiled as a part of the module.
  std::unique_ptr<call::Function> function(const std::string& name, bool isEntryPoint, std::string addition) const {
    using Role = call::Function::Role;
    std::vector<Source> sources{source_};
    if (!addition.empty()) sources.push_back({"<call>", std::move(addition)});
    return std::make_unique<call::Function>(device_, sources, options_, name,
                                            isEntryPoint ? Role::EntryPoint : Role::Mapped, checksBounds_,
                                            [warned = warned_](const Diagnostic& it) { warnOnce(it, *warned); });
  }

 private:
  Device device_;
  Source source_;
  bool checksBounds_;
  std::shared_ptr<std::map<std::string, std::string>> texts_ = std::make_shared<std::map<std::string, std::string>>();
  CompileOptions options_;
  std::string warnings_;
  std::shared_ptr<Warned> warned_ = std::make_shared<Warned>();
};

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    const char* name = error.kind() == Error::Kind::Usage ? "UsageError" : "DeviceError";
    if (error.kind() == Error::Kind::Compilation) name = "CompileError";
    const std::string_view text = error.what();
    const nb::object message = nb::steal(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
    PyErr_SetObject(fromPackage("_errors", name).ptr(), message.ptr());
  }
}

void bindFunctions(nb::module_& m) {
  using call::Function;
  nb::class_<Function>(m, "Function")
      .def_prop_ro("parameter_names", &Function::parameterNames)
      .def_prop_ro("aggregates", &Function::aggregates, nb::rv_policy::copy)
      .def_prop_ro("inputs", [](const Function& function) { return function.signature().inputs; })
      .def_prop_ro("outputs", [](const Function& function) { return function.signature().outputs; })
      .def_prop_ro("prefix", &Function::prefix)
      .def_prop_ro("has_derivative", &Function::hasDerivative)
      .def("threads_meet", &Function::threadsMeet)
      .def_prop_ro("asks_place", [](const Function& function) { return function.signature().asksPlace; })
      .def_prop_ro("has_rules", &Function::hasRules)
      .def_prop_ro("has_backward_rules", &Function::hasBackwardRules)
      .def_prop_ro("has_group_size", &Function::hasGroupSize)
      .def("derived", &Function::derived)
      .def("prototype", &Function::prototype, nb::rv_policy::copy, WithoutGil())
      .def("footprint", &Function::footprint, nb::rv_policy::copy, WithoutGil());
  nb::class_<Module>(m, "Module")
      .def(nb::init<OpenDevice&, std::string, std::optional<std::string>, std::vector<std::string>,
                    const std::map<std::string, std::string>&, bool, const std::optional<Files>&>(),
           nb::arg("device"), nb::arg("path"), nb::arg("text").none(), nb::arg("include_paths"), nb::arg("macros"),
           nb::arg("checks_bounds"), nb::arg("files").none())
      .def("files", &Module::files)
      .def("declarations", &Module::declarations)
      .def_prop_ro("warnings", &Module::warnings)
      .def("function", &Module::function, WithoutGil());
}

}  // namespace

nb::object fromPackage(const std::string& module, const char* name) {
  return nb::module_::import_(("ombre." + module).c_str()).attr(name);
}

}  // namespace ombre::python

NB_MODULE(_native, m) {
  nanobind::set_leak_warnings(false);
  nanobind::register_exception_translator(ombre::python::translate);
  ombre::python::bindReflection(m);
  ombre::python::bindDevices(m);
  ombre::python::bindArrays(m);
  ombre::python::bindSubmissions(m);
  ombre::python::bindSnapshots(m);
  ombre::python::bindFunctions(m);
}
