#include "submission.h"

#include "runtime/arrays/array.h"
#include "runtime/call/leaves.h"

namespace ombre::python {
namespace {

/// Less is quicker to copy than to share.
constexpr size_t kLeastSharedBytes = 128 << 10;

call::Work startWork(nb::handle device, std::optional<uintptr_t> cudaStream) {
  call::Stream& stream = nb::cast<OpenDevice&>(device).stream();
  return cudaStream ? call::Work(stream, std::bit_cast<cuda::Handle>(*cudaStream)) : call::Work(stream);
}

Printed runWithoutGil(call::Work work) {
  const nb::gil_scoped_release release;
  call::Stream& stream = work.stream();
  return stream.run(std::move(work));
}

call::Shape shapeOf(const HostView& view) { return {view.shape, view.shape + view.ndim}; }

}  // namespace

Submission::Submission(nb::handle device, std::optional<uintptr_t> cudaStream)
    : work(startWork(device, cudaStream)), device_(nb::borrow(device)) {}

std::shared_ptr<const HostView> Submission::viewOf(nb::handle host, int flags) {
  return views_.emplace_back(std::make_shared<HostView>(host, flags));
}

Array Submission::arrayOf(call::Array made, ScalarType dtype) const {
  return {device_, std::make_shared<Storage>(Storage{std::move(made.buffer)}), std::move(made.shape), dtype};
}

Array Submission::upload(nb::handle host) {
  const std::shared_ptr<const HostView> view = viewOf(host, PyBUF_C_CONTIGUOUS);
  return arrayOf({work.upload(view->bytes()), shapeOf(*view)}, dtypeOfHostArray(host));
}

std::optional<Array> Submission::borrow(nb::handle host) {
  const std::shared_ptr<const HostView> view = viewOf(host, PyBUF_C_CONTIGUOUS);
  std::optional<Buffer> buffer = Buffer::borrow(work.stream().device(), view->bytes(), view);
  if (!buffer) return std::nullopt;
  Array array = arrayOf({std::move(*buffer), shapeOf(*view)}, dtypeOfHostArray(host));
  array.storage->shared = array.storage->borrowed = true;
  array.storage->readOnly = view->readonly != 0;
  return array;
}

Array Submission::lend(nb::handle host) {
  const bool isLarge = HostView(host, PyBUF_C_CONTIGUOUS).bytes().size() >= kLeastSharedBytes;
  std::optional<Array> borrowed = isLarge ? borrow(host) : std::nullopt;
  return borrowed ? std::move(*borrowed) : upload(host);
}

Array Submission::allocate(call::Shape shape, ScalarType dtype, bool cleared) {
  return arrayOf({work.allocate(call::elementsIn(shape) * arrays::sizeOf(dtype), cleared), std::move(shape)}, dtype);
}

Array Submission::copy(const Array& array) { return arrayOf({work.copy(use(array)), array.shape}, array.dtype); }

void Submission::assign(const Array& to, const Array& from) { work.copy(use(from), use(to)); }

const Buffer& Submission::use(const Array& array) {
  if (array.storage->shared) work.hurry();
  return array.storage->buffer;
}

Array Submission::hold(const Array& array) {
  const Buffer& buffer = array.storage->buffer;
  if (array.storage->shared) return arrayOf({work.upload({buffer.mapped(), buffer.size()}), array.shape}, array.dtype);
  if (array.storage->frozen) return array;
  Array held = array;
  held.storage = array.storage->held.lock();
  if (!held.storage)
    array.storage->held = held.storage = std::make_shared<Storage>(Storage{.buffer = buffer, .frozen = true});
  return held;
}

void Submission::prepareToChange(const Array& array) {
  if (array.storage->readOnly)
    throw Error(Error::Kind::Usage, "a slice or another read-only array cannot be written to");
  array.storage->changedAt = ++Storage::changes;
  if (array.storage->addressed) ++array.openDevice().changesToAddressed;
  // That copy must be made even if this submission is not.
  if (const std::shared_ptr<Storage> held = array.storage->held.lock()) {
    call::Work copying(work.stream(), work.cudaStream());
    Buffer copy = copying.copy(array.storage->buffer);
    runWithoutGil(std::move(copying));
    held->buffer = std::move(copy);
  }
  array.storage->held.reset();
}

nb::object Submission::fetch(const Array& array) {
  nb::object host = emptyHostArray(array.shape, array.dtype);
  work.download(array.storage->buffer, viewOf(host, PyBUF_C_CONTIGUOUS | PyBUF_WRITABLE)->bytes());
  return host;
}

nb::object Submission::take(const Array& array) {
  const bool isOnHost =
      work.stream().device().info().kind == DeviceInfo::Kind::Cpu && array.storage->buffer.mapped() != nullptr;
  return isOnHost && array.bytes() >= kLeastSharedBytes ? share(array) : fetch(array);
}

nb::object Submission::share(const Array& array) {
  prepareToChange(array);
  array.storage->shared = true;
  work.hurry();
  return hostArrayOn(array);
}

void Submission::finish() {
  const Printed printed = runWithoutGil(std::move(work));
  if (printed.text.empty() && printed.dropped == 0) return;
  fromPackage("_errors", "show_printed")(nb::bytes(printed.text.data(), printed.text.size()), printed.dropped);
}

void bindSubmissions(nb::module_& m) {
  nb::class_<Submission>(m, "Submission")
      .def(nb::init<nb::handle, std::optional<uintptr_t>>(), nb::arg("device"), nb::arg("cuda_stream") = nb::none())
      .def_prop_ro("device", [](const Submission& self) { return nb::borrow<nb::any>(self.device()); })
      .def_prop_ro("is_on_cuda", [](const Submission& self) { return self.work.cudaStream().has_value(); })
      .def("upload", [](Submission& self, nb::handle host) { return wrap(self.upload(host)); })
      .def("borrow",
           [](Submission& self, nb::handle host) {
             std::optional<Array> array = self.borrow(host);
             return array ? wrap(std::move(*array)) : nb::borrow<nb::any>(nb::none());
           })
      .def(
          "allocate",
          [](Submission& self, call::Shape shape, nb::handle dtype, bool cleared) {
            return wrap(self.allocate(std::move(shape), scalarTypeOf(dtype), cleared));
          },
          nb::arg("shape"), nb::arg("dtype"), nb::arg("cleared"))
      .def("copy", [](Submission& self, const Array& array) { return wrap(self.copy(array)); })
      .def("assign", &Submission::assign)
      .def("hold", [](Submission& self, const Array& array) { return wrap(self.hold(array)); })
      .def("prepare_to_change", &Submission::prepareToChange)
      .def("fetch", [](Submission& self, const Array& array) { return nb::borrow<nb::any>(self.fetch(array)); })
      .def("share", [](Submission& self, const Array& array) { return nb::borrow<nb::any>(self.share(array)); })
      .def("hurry", [](Submission& self) { self.work.hurry(); })
      .def("finish", &Submission::finish);
}

}  // namespace ombre::python
