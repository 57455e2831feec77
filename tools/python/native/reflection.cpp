#include "analysis/wrapper/declarations.h"
#include "bindings.h"
#include "runtime/arrays/packing.h"
#include "runtime/call/aggregates.h"
#include "runtime/call/footprint.h"
#include "runtime/call/leaves.h"

namespace ombre::python {
namespace {

ScalarType storedAs(const TypeLayout& type) {
  if (type.kind == TypeKind::Pointer) return ScalarType::UInt64;
  return type.scalar == ScalarType::Bool && type.alignment > 1 ? ScalarType::UInt32 : type.scalar;
}

void bindLayouts(nb::module_& m) {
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
      .value("SAMPLER", TypeKind::Sampler)
      .value("ACCELERATION_STRUCTURE", TypeKind::AccelerationStructure);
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
  nb::class_<Kernel>(m, "Kernel").def("has", &Kernel::has).def("type_of", &Kernel::typeOf, nb::rv_policy::copy);
}

void bindDeclarations(nb::module_& m) {
  using wrapper::Declaration;
  using wrapper::Term;
  nb::class_<Term>(m, "Term")
      .def_ro("text", &Term::text)
      .def_ro("head", &Term::head)
      .def_ro("arguments", &Term::arguments, nb::rv_policy::copy);
  nb::class_<Declaration>(m, "Declaration")
      .def_ro("name", &Declaration::name)
      .def_ro("type", &Declaration::type)
      .def_ro("modifiers", &Declaration::modifiers)
      .def_ro("value", &Declaration::value)
      .def_prop_ro("comment", [](const Declaration& it) { return nb::bytes(it.comment.data(), it.comment.size()); })
      .def_ro("space", &Declaration::space)
      .def_ro("line", &Declaration::line)
      .def_prop_ro("is_value", [](const Declaration& it) { return it.kind == Declaration::Kind::Value; })
      .def_prop_ro("is_function", [](const Declaration& it) { return it.kind == Declaration::Kind::Function; })
      .def_prop_ro("is_struct", [](const Declaration& it) { return it.kind == Declaration::Kind::Struct; })
      .def_prop_ro("is_interface", [](const Declaration& it) { return it.kind == Declaration::Kind::Interface; })
      .def_ro("is_differentiable", &Declaration::isDifferentiable)
      .def_ro("is_kernel", &Declaration::isKernel)
      .def_ro("generics", &Declaration::generics, nb::rv_policy::copy)
      .def_ro("parameters", &Declaration::parameters, nb::rv_policy::copy);
}

}  // namespace

const char* dtypeName(ScalarType type) {
  static constexpr const char* kNames[] = {"bool",   "int8",   "int16",  "int32",   "int64",   "uint8",
                                           "uint16", "uint32", "uint64", "float16", "float32", "float64"};
  return kNames[static_cast<size_t>(type)];
}

void bindReflection(nb::module_& m) {
  using call::Aggregate;
  using call::Footprint;
  using call::Leaf;
  bindLayouts(m);
  bindDeclarations(m);
  nb::enum_<wrapper::Mode>(m, "Mode")
      .value("PRIMAL", wrapper::Mode::Primal)
      .value("FORWARD", wrapper::Mode::Forward)
      .value("BACKWARD", wrapper::Mode::Backward);
  nb::class_<Leaf>(m, "Leaf")
      .def_ro("path", &Leaf::path)
      .def_ro("shape", &Leaf::shape)
      .def_ro("pointer", &Leaf::pointer)
      .def_ro("detached", &Leaf::detached)
      .def_ro("differentiable", &Leaf::differentiable)
      .def_prop_ro("dtype", [](const Leaf& leaf) { return dtypeName(leaf.scalar); })
      .def_prop_ro(
          "pointee",
          [](const Leaf& leaf) { return leaf.pointee ? std::optional(dtypeName(*leaf.pointee)) : std::nullopt; })
      .def_prop_ro("stored", [](const Leaf& leaf) { return dtypeName(leaf.stored()); })
      .def_prop_ro("summed", [](const Leaf& leaf) { return dtypeName(leaf.summed()); });
  nb::class_<Aggregate>(m, "Aggregate")
      .def_ro("name", &Aggregate::name)
      .def_ro("fields", &Aggregate::fields)
      .def_ro("plain_floats", &Aggregate::plainFloats)
      .def_ro("is_list", &Aggregate::isList);
  nb::class_<Footprint>(m, "Footprint")
      .def_ro("read", &Footprint::read)
      .def_ro("written", &Footprint::written)
      .def_ro("cooperates", &Footprint::cooperates)
      .def("depends_on_groups", &Footprint::dependsOnGroups)
      .def_ro("written_by_rules", &Footprint::writtenByRules);
  m.attr("STRAY_POINTER") = call::kStrayPointer;
}

}  // namespace ombre::python
