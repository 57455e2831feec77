#include "array.h"

#include <algorithm>

#include "runtime/arrays/array.h"
#include "runtime/call/leaves.h"

namespace ombre::python {
namespace {

constexpr size_t kDtypeCount = static_cast<size_t>(ScalarType::Float64) + 1;

/// These are never released.
struct {
  nb::handle arrayType;
  nb::handle hostArrayType;
  nb::handle empty;
  nb::handle dtypeName;
  std::array<nb::handle, kDtypeCount> dtypes;
} known;

void learnTypes(nb::handle arrayType) {
  const nb::module_ numpy = nb::module_::import_("numpy");
  known.arrayType = arrayType.inc_ref();
  known.hostArrayType = nb::getattr(numpy, "ndarray").release();
  known.empty = nb::getattr(numpy, "empty").release();
  known.dtypeName = PyUnicode_InternFromString("dtype");
  for (size_t i = 0; i < kDtypeCount; ++i)
    known.dtypes[i] = numpy.attr("dtype")(dtypeName(static_cast<ScalarType>(i))).release();
}

nb::handle dtypeOf(ScalarType type) { return known.dtypes[static_cast<size_t>(type)]; }

nb::tuple tupleOf(const call::Shape& shape) {
  auto sizes = nb::steal<nb::tuple>(PyTuple_New(std::ssize(shape)));
  for (size_t i = 0; i < shape.size(); ++i)
    PyTuple_SET_ITEM(sizes.ptr(), static_cast<Py_ssize_t>(i), PyLong_FromSize_t(shape[i]));
  return sizes;
}

nb::dlpack::dtype dlpackType(ScalarType type) {
  using Code = nb::dlpack::dtype_code;
  Code code = type <= ScalarType::Int64 ? Code::Int : Code::UInt;
  if (type == ScalarType::Bool) code = Code::Bool;
  if (arrays::isFloat(type)) code = Code::Float;
  return {static_cast<uint8_t>(code), static_cast<uint8_t>(8 * arrays::sizeOf(type)), 1};
}

/// It keeps the buffer alive.
template <class Framework>
nb::object exported(const Array& array, void* address, int deviceType, int deviceIndex) {
  const nb::capsule owner(new Buffer(array.storage->buffer),
                          [](void* it) noexcept { delete static_cast<Buffer*>(it); });
  return nb::ndarray<Framework>(address, array.shape.size(), array.shape.data(), owner, nullptr,
                                dlpackType(array.dtype), deviceType, deviceIndex)
      .cast(nb::rv_policy::reference);
}

Array reshaped(const Array& array, call::Shape shape) {
  if (call::elementsIn(shape) != call::elementsIn(array.shape)) {
    throw Error(Error::Kind::Usage, "an array of the shape " + arrays::shapeText(array.shape) +
                                        " cannot take the shape " + arrays::shapeText(shape));
  }
  return {array.device, array.storage, std::move(shape), array.dtype};
}

nb::object onCuda(const Array& array) {
  cuda::Link& link = array.openDevice().stream().cuda();
  const cuda::Address address = array.bytes() == 0 ? 0 : link.addressOf(array.storage->buffer);
  return exported<nb::array_api>(array, std::bit_cast<void*>(address), nb::device::cuda::value, link.ordinal());
}

}  // namespace

void Array::markAddressed() const {
  if (std::exchange(storage->addressed, true)) return;
  std::vector<std::weak_ptr<Storage>>& all = openDevice().addressed;
  if (all.size() == all.capacity()) std::erase_if(all, [](const auto& it) { return it.expired(); });
  all.push_back(storage);
}

nb::any wrap(Array array) {
  const nb::object wrapped = nb::inst_alloc(known.arrayType);
  new (nb::inst_ptr<Array>(wrapped)) Array(std::move(array));
  nb::inst_mark_ready(wrapped);
  return nb::borrow<nb::any>(wrapped);
}

const Array* asArray(nb::handle value) {
  return value.type().is(known.arrayType) ? nb::inst_ptr<Array>(value) : nullptr;
}

nb::list addressedArrays(nb::handle device) {
  nb::list all;
  for (const std::weak_ptr<Storage>& each : nb::cast<OpenDevice&>(device).addressed) {
    if (const std::shared_ptr<Storage> storage = each.lock())
      all.append(wrap({nb::borrow(device), storage, {storage->buffer.size()}, ScalarType::UInt8}));
  }
  return all;
}

bool isHostArray(nb::handle value) { return value.type().is(known.hostArrayType); }

bool isHostArrayOf(nb::handle value, ScalarType dtype) {
  if (!isHostArray(value) || !nb::getattr(value, known.dtypeName).is(dtypeOf(dtype))) return false;
  const HostView view(value, PyBUF_STRIDES);
  return PyBuffer_IsContiguous(&view, 'C') != 0;
}

ScalarType scalarTypeOf(nb::handle dtype) {
  auto found = std::ranges::find_if(known.dtypes, [&](nb::handle it) { return it.is(dtype); });
  if (found == known.dtypes.end())
    found = std::ranges::find_if(known.dtypes, [&](nb::handle it) { return it.equal(dtype); });
  if (found == known.dtypes.end())
    throw Error(Error::Kind::Usage, std::string("a device has no numbers of the type ") + nb::str(dtype).c_str());
  return static_cast<ScalarType>(found - known.dtypes.begin());
}

ScalarType dtypeOfHostArray(nb::handle array) { return scalarTypeOf(nb::getattr(array, known.dtypeName)); }

nb::object emptyHostArray(const call::Shape& shape, ScalarType dtype) {
  return known.empty(tupleOf(shape), dtypeOf(dtype));
}

nb::object hostArrayOn(const Array& array) {
  return exported<nb::numpy>(array, array.storage->buffer.mapped(), nb::device::cpu::value, 0);
}

void bindArrays(nb::module_& m) {
  m.def("set_array_type", learnTypes);
  const auto asAny = [](nb::handle value) { return nb::borrow<nb::any>(value); };
  using Sizes = nb::typed<nb::tuple, int, nb::ellipsis>;
  nb::class_<Array>(m, "Array")
      .def_prop_ro("shape", [](const Array& self) { return Sizes(tupleOf(self.shape)); })
      .def_prop_ro("dtype", [=](const Array& self) { return asAny(dtypeOf(self.dtype)); })
      .def_prop_ro("device", [=](const Array& self) { return asAny(self.device); })
      .def_prop_ro(
          "address",
          [](const Array& self) {
            self.markAddressed();
            return self.storage->buffer.address();
          },
          "For a pointer that is stored in another array. It holds while this array lives.")
      .def_prop_ro("_key", [](const Array& self) { return reinterpret_cast<uintptr_t>(self.storage.get()); })
      .def_static("_now", [] { return Storage::changes; })
      .def("_changed_since", [](const Array& self, uint64_t then) { return self.storage->changedAt > then; })
      .def_prop_ro("_is_mapped", [](const Array& self) { return self.storage->buffer.mapped() != nullptr; })
      .def_prop_rw(
          "_read_only", [](const Array& self) { return self.storage->readOnly; },
          [](const Array& self, bool readOnly) { self.storage->readOnly = readOnly; })
      .def("_reshaped", [](const Array& self, call::Shape shape) { return wrap(reshaped(self, std::move(shape))); })
      .def("_as_grid",
           [](const Array& self, call::Shape shape) {
             return wrap({self.device, self.storage, std::move(shape), self.dtype, true});
           })
      .def("_on_cuda", [=](const Array& self) { return asAny(onCuda(self)); });
}

}  // namespace ombre::python
