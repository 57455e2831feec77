#include "slots.h"

#include <algorithm>

namespace ombre::python {
namespace {

bool endsIn(std::span<const size_t> shape, std::span<const size_t> element) {
  return shape.size() >= element.size() && std::ranges::equal(shape.last(element.size()), element);
}

template <class T>
nb::object uploaded(Submission& submission, T number, ScalarType dtype) {
  return wrap(submission.arrayOf({submission.work.upload(std::as_bytes(std::span(&number, 1))), {}}, dtype));
}

/// Null if it takes more than a cast.
nb::object fromNumber(Submission& submission, nb::handle value, ScalarType dtype) {
  if (PyFloat_CheckExact(value.ptr()) && dtype == ScalarType::Float32)
    return uploaded(submission, static_cast<float>(PyFloat_AS_DOUBLE(value.ptr())), dtype);
  int32_t integer = 0;
  if (!PyLong_CheckExact(value.ptr()) || !nb::try_cast(value, integer)) return {};
  if (dtype == ScalarType::Float32) return uploaded(submission, static_cast<float>(integer), dtype);
  const bool fits = dtype == ScalarType::Int32 || (dtype == ScalarType::UInt32 && integer >= 0);
  return fits ? uploaded(submission, integer, dtype) : nb::object();
}

bool isTrue(nb::handle object, const char* attribute) { return nb::cast<bool>(object.attr(attribute)); }

}  // namespace

nb::object Slot::asItIs(Submission& submission, nb::handle value) const {
  if (const Array* array = asArray(value)) {
    const bool fits = submission.isOwn(*array) && array->dtype == dtype.value_or(array->dtype);
    return fits && endsIn(array->shape, element) ? nb::borrow(value) : nb::object();
  }
  if (!dtype || isBool || !isHostArrayOf(value, *dtype)) return {};
  const HostView view(value, PyBUF_C_CONTIGUOUS);
  return endsIn(call::Shape(view.shape, view.shape + view.ndim), element) ? nb::borrow(value) : nb::object();
}

LeafSlot::LeafSlot(const call::Leaf& of, nb::handle python)
    : Slot{python.attr("path"), of.stored(), of.shape, of.scalar == ScalarType::Bool},
      leaf(&of),
      convert(python.attr("convert")),
      convertDerivative(python.attr("convert_derivative")) {}

nb::object LeafSlot::arrayFor(Submission& submission, nb::handle value, bool isDerivative) const {
  nb::object array = asItIs(submission, value);
  if (!array && element.empty() && !isBool) array = fromNumber(submission, value, leaf->scalar);
  if (array) return array;
  return (isDerivative ? convertDerivative : convert)(nb::find(submission), value);
}

TargetSlot::TargetSlot(nb::handle python, nb::handle binding)
    : Slot{python.attr("only_path")},
      name(nb::cast<std::string>(python.attr("bound_as"))),
      derivatives(nb::cast<std::string>(python.attr("derivatives"))),
      root(python.attr("root")),
      paths(python.attr("paths")),
      convert(python.attr("convert")),
      isNumbers(isTrue(python, "is_numbers")),
      isPointer(isTrue(python, "pointer")),
      writable(isTrue(python, "writable")),
      written(contains(binding.attr("written"), python)),
      onlyWritten(contains(binding.attr("only_written"), python)),
      replayed(contains(binding.attr("replayed"), python)) {
  if (const nb::object type = python.attr("dtype"); !type.is_none()) dtype = scalarTypeOf(type);
  element = nb::cast<call::Shape>(python.attr("element"));
}

nb::object TargetSlot::valueAmong(Submission& submission, const nb::dict& values) const {
  if (!path.is_none()) {
    nb::object value = values[path];
    if (isNumbers && PyFloat_CheckExact(value.ptr())) return value;
    if (nb::object array = isNumbers ? nb::object() : asItIs(submission, value)) return array;
  }
  return convert(nb::find(submission), values);
}

Slots::Slots(nb::handle routine, nb::handle binding)
    : owner(routine.attr("native")),
      function(nb::cast<call::Function&>(owner)),
      isDerived(isTrue(routine, "is_derived")),
      changesArrays(!nb::list(binding.attr("written")).empty() || isTrue(binding, "writes_strays")) {
  for (const call::Leaf& leaf : function.signature().inputs)
    inputs.emplace_back(leaf, routine.attr("inputs")[leaf.path.c_str()]);
  for (const call::Leaf& leaf : function.signature().outputs)
    outputs.emplace_back(leaf, routine.attr("outputs")[leaf.path.c_str()]);
  for (const nb::handle target : nb::list(binding.attr("targets"))) targets.emplace_back(target, binding);
}

}  // namespace ombre::python
