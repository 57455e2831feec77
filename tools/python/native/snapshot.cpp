// A call's values on the device, and the runs that start from them. _call.py says how it is used.

#include <fmt/format.h>

#include <algorithm>

#include "slots.h"

namespace ombre::python {
namespace {

using wrapper::Mode;

/// What a target is given.
struct Value {
  /// Without storage, it stands for contents that nothing will read.
  std::optional<Array> array;
  nb::object other;
};

using Values = std::vector<Value>;
/// By target, the buffer that holds the derivatives of a DiffBuffer.
using Partners = std::vector<std::optional<Array>>;
using Flat = nb::typed<nb::dict, nb::str, nb::any>;

nb::handle find(const nb::dict& values, nb::handle path) { return PyDict_GetItem(values.ptr(), path.ptr()); }

Value valueOf(nb::handle object) {
  const Array* array = asArray(object);
  return array != nullptr ? Value{*array} : Value{{}, nb::borrow(object)};
}

/// What to bind so that writes reach nothing.
Value scratchFor(Submission& submission, const Value& value) {
  if (const std::optional<Array>& array = value.array)
    return {array->storage ? submission.copy(*array) : submission.allocate(array->shape, array->dtype, false)};
  const auto& [texture, texels] = nb::cast<const BoundTexture&>(value.other);
  const Device& device = submission.work.stream().device();
  return {{}, nb::cast(BoundTexture{Texture(device, texture.description(), texture.read()), texels})};
}

void bindTarget(Submission& submission, Arguments& arguments, const TargetSlot& target, const Value& value) {
  if (value.array) {
    if (!target.name.empty()) arguments.set(target.name, submission.use(*value.array));
  } else if (PyFloat_CheckExact(value.other.ptr())) {
    arguments.set(target.name, {nb::cast<double>(value.other)});
  } else if (target.isNumbers) {
    arguments.set(target.name, numbersOf(value.other));
  } else if (nb::isinstance<nb::str>(value.other)) {
    const SamplerDescription sampler = SamplerDescription::parse(nb::cast<std::string_view>(value.other));
    arguments.set(target.name, Sampler(submission.work.stream().device(), sampler));
  } else if (nb::isinstance<AccelerationStructure>(value.other)) {
    arguments.set(target.name, nb::cast<const AccelerationStructure&>(value.other));
  } else {
    arguments.set(target.name, nb::cast<const BoundTexture&>(value.other).texture);
    submission.work.hurry();  // Waiting would hold its memory.
  }
}

class Snapshot {
 public:
  /// It can be replayed only with `keeps`. Results stay on the device if any value is there, unless `onHost`.
  Snapshot(const Slots& slots, Submission& submission, const nb::dict& values, call::Shape group,
           std::array<uint32_t, 3> threads, bool keeps, bool onHost)
      : slots_(slots), group_(std::move(group)), threads_{threads[0], threads[1], threads[2]} {
    for (const auto [path, value] : values) onDevice_ = onDevice_ || (!onHost && asArray(value) != nullptr);
    inputs_.reserve(slots.inputs.size());
    for (const LeafSlot& input : slots.inputs) {
      inputs_.emplace_back();
      if (input.leaf->pointer) continue;
      inputs_.back() = toRead(submission, input.arrayFor(submission, values[input.path], false), keeps);
    }
    live_.reserve(slots.targets.size());
    sent_.reserve(slots.targets.size());
    for (const TargetSlot& target : slots.targets)
      send(submission, target, target.valueAmong(submission, values), keeps);
  }

  bool onDevice() const { return onDevice_; }
  /// What the call is about to write to.
  nb::any live(size_t target) const {
    const Value& value = live_.at(target);
    return value.array ? wrap(*value.array) : nb::borrow<nb::any>(value.other);
  }
  /// Of a buffer.
  call::Shape shapeOf(size_t target) const { return sent_.at(target).array.value().shape; }

  /// Makes the call, once. With tangents, it gives those of the results too.
  std::pair<Flat, Flat> run(Submission& submission, const std::optional<nb::dict>& tangents, const nb::dict& partners) {
    const Values live = std::exchange(live_, {});
    for (size_t i = 0; i < live.size(); ++i)
      if (slots_.targets[i].written && live[i].array) submission.prepareToChange(*live[i].array);
    call::Request request{tangents ? Mode::Forward : Mode::Primal};
    if (tangents) request.derivatives = derivativesFor(submission, slots_.inputs, *tangents);
    Partners buffers = partnersAmong(partners);
    std::vector<call::Array> made = launch(submission, std::move(request), live, buffers);
    std::pair<Flat, Flat> outcome;
    for (size_t i = 0; i < slots_.outputs.size(); ++i) {
      const LeafSlot& output = slots_.outputs[i];
      outcome.first[output.path] = receive(submission, submission.arrayOf(std::move(made[i]), output.leaf->stored()));
    }
    if (tangents) outcome.second = tangentsAmong(submission, made);
    return outcome;
  }

  /// The tangents of the results, and of what the RWDiffBuffers end with. `sinks` take the place of some targets, and
  /// with `redoes` the call is first run again, on scratch memory.
  Flat forward(Submission& submission, const nb::dict& tangents, const nb::dict& partners, const nb::dict& sinks,
               bool redoes) const {
    const Values bound = bindReplay(submission, sinks, redoes);
    call::Request request{Mode::Forward, true};
    request.derivatives = derivativesFor(submission, slots_.inputs, tangents);
    Partners buffers = partnersAmong(partners);
    for (size_t i = 0; i < buffers.size(); ++i)
      if (slots_.targets[i].written) providePartner(submission, buffers, i);
    std::vector<call::Array> made = launch(submission, std::move(request), bound, buffers);
    Flat slopes = tangentsAmong(submission, made);
    for (size_t i = 0; i < buffers.size(); ++i)
      if (slots_.targets[i].written) receivePartner(submission, buffers, i, slopes);
    return slopes;
  }

  /// The gradients of the wanted values. Each is added to its place in `totals`, if it has one, where an RWDiffBuffer
  /// has its seed.
  Flat backward(Submission& submission, const nb::dict& seeds, nb::handle wanted, const nb::dict& totals,
                const nb::dict& sinks, bool redoes) const {
    const Values bound = bindReplay(submission, sinks, redoes);
    call::Request request{Mode::Backward, true};
    request.derivatives = derivativesFor(submission, slots_.outputs, seeds);
    for (const LeafSlot& input : slots_.inputs) {
      request.wanted.push_back(input.leaf->differentiable && contains(wanted, input.path));
      const nb::handle total = find(totals, input.path);
      request.totals.push_back(total ? std::optional(submission.use(nb::cast<const Array&>(total))) : std::nullopt);
    }
    const std::vector<bool> made = request.wanted;
    const auto isWanted = [&](size_t target) {
      for (const nb::handle path : slots_.targets[target].paths)
        if (contains(wanted, path)) return true;
      return false;
    };
    Partners buffers = partnersAmong(totals);
    for (size_t i = 0; i < buffers.size(); ++i)
      if (isWanted(i)) providePartner(submission, buffers, i);

    std::vector<call::Array> results = launch(submission, std::move(request), bound, buffers);
    Flat gradients;
    auto result = results.begin();
    for (size_t i = 0; i < made.size(); ++i) {
      const LeafSlot& input = slots_.inputs[i];
      if (made[i]) gradients[input.path] = receive(submission, submission.arrayOf(*result++, input.leaf->summed()));
    }
    for (size_t i = 0; i < buffers.size(); ++i)
      if (isWanted(i)) receivePartner(submission, buffers, i, gradients);
    return gradients;
  }

 private:
  /// An array as it is now. That lasts only for this submission, unless it `keeps`.
  Array toRead(Submission& submission, nb::handle value, bool keeps) const {
    const bool mayBorrow = !slots_.function.hasPointers();
    const Array* array = asArray(value);
    if (array == nullptr) return !keeps && mayBorrow ? submission.lend(value) : submission.upload(value);
    const bool holds = keeps || slots_.changesArrays || (array->storage->borrowed && !mayBorrow);
    return holds ? submission.hold(*array) : *array;
  }

  void send(Submission& submission, const TargetSlot& target, nb::handle object, bool keeps) {
    const bool isOnHost = !target.isNumbers && isHostArray(object);
    Value live = isOnHost ? Value() : valueOf(object);
    if (live.array) requireFit(target, *live.array);
    Value sent = live;
    if (target.written) {
      if (isOnHost) live.array = submission.upload(object);
      const bool isReplayed = keeps && target.replayed;
      if (live.array && !isReplayed)
        sent.array = Array{live.array->device, {}, live.array->shape, live.array->dtype};
      else if (live.array && !isOnHost)
        sent.array = submission.hold(*live.array);
      else if (keeps)
        sent = scratchFor(submission, live);
    } else if (isOnHost || live.array) {
      sent.array = toRead(submission, object, keeps);
      // A pointer sees what is written through another.
      if (isOnHost || !target.isPointer) live = sent;
    }
    live_.push_back(std::move(live));
    sent_.push_back(std::move(sent));
  }

  static void requireFit(const TargetSlot& target, const Array& array) {
    const auto refuse = [&](const char* text) {
      throw Error(Error::Kind::Usage, fmt::format(fmt::runtime(text), nb::cast<std::string_view>(target.root)));
    };
    if (target.written && array.storage->readOnly)
      refuse("the shader writes to '{}', which is a slice or otherwise read-only; give it the whole array, or a copy");
    if (target.isPointer && array.storage->borrowed)
      refuse("'{}' is a pointer, which cannot reach another library's memory; copy it with ombre.array");
    if (target.isPointer) array.markAddressed();
  }

  std::vector<std::optional<call::Array>> derivativesFor(Submission& submission, const std::vector<LeafSlot>& leaves,
                                                         const nb::dict& given) const {
    std::vector<std::optional<call::Array>> derivatives(leaves.size());
    for (size_t i = 0; i < leaves.size(); ++i) {
      const nb::handle value = leaves[i].leaf->differentiable ? find(given, leaves[i].path) : nb::handle();
      if (!value || value.is_none()) continue;
      const Array array = toRead(submission, leaves[i].arrayFor(submission, value, true), false);
      derivatives[i] = call::Array{submission.use(array), array.shape, array.isGrid};
    }
    return derivatives;
  }

  Partners partnersAmong(const nb::dict& given) const {
    Partners partners(slots_.targets.size());
    for (size_t i = 0; i < partners.size(); ++i) {
      if (const nb::handle array = find(given, slots_.targets[i].root); array && !slots_.targets[i].derivatives.empty())
        partners[i] = nb::cast<const Array&>(array);
    }
    return partners;
  }

  /// Of zeros, if a DiffBuffer has none yet.
  void providePartner(Submission& submission, Partners& partners, size_t target) const {
    const std::optional<Array>& values = sent_[target].array;
    if (values && !partners[target] && !slots_.targets[target].derivatives.empty())
      partners[target] = submission.allocate(values->shape, values->dtype, true);
  }

  /// A buffer of structs always comes to the host, as rows of bytes.
  void receivePartner(Submission& submission, const Partners& partners, size_t target, Flat& into) const {
    const TargetSlot& slot = slots_.targets[target];
    if (const std::optional<Array>& partner = partners[target])
      into[slot.root] = slot.path.is_none() ? submission.take(*partner) : receive(submission, *partner);
  }

  nb::object receive(Submission& submission, Array array) const {
    return onDevice_ ? nb::object(wrap(std::move(array))) : submission.take(array);
  }

  Flat tangentsAmong(Submission& submission, std::vector<call::Array>& made) const {
    Flat tangents;
    size_t next = slots_.outputs.size();
    for (const LeafSlot& output : slots_.outputs) {
      if (!output.leaf->differentiable) continue;
      tangents[output.path] = receive(submission, submission.arrayOf(std::move(made[next++]), output.leaf->stored()));
    }
    return tangents;
  }

  Values bindReplay(Submission& submission, const nb::dict& sinks, bool redoes) const {
    Values bound = sent_;
    std::map<const Storage*, Value> copies;  // Parameters that shared an array share its copy.
    const auto storageOf = [&](size_t i) { return sent_[i].array ? sent_[i].array->storage.get() : nullptr; };
    for (size_t i = 0; i < bound.size(); ++i) {
      if (!(slots_.isDerived ? slots_.targets[i].writable : slots_.targets[i].written)) continue;
      const auto shared = copies.find(storageOf(i));
      bound[i] = shared != copies.end() ? shared->second : scratchFor(submission, sent_[i]);
      if (storageOf(i) != nullptr) copies.try_emplace(storageOf(i), bound[i]);
    }
    for (size_t i = 0; i < bound.size(); ++i)
      if (slots_.targets[i].isPointer && copies.contains(storageOf(i))) bound[i] = copies.at(storageOf(i));
    if (redoes) redo(submission, bound);
    for (size_t i = 0; i < bound.size(); ++i)
      if (const nb::handle sink = find(sinks, slots_.targets[i].root)) bound[i] = valueOf(sink);
    return bound;
  }

  /// Fills in what the call only wrote, and leaves what it read as it was.
  void redo(Submission& submission, Values bound) const {
    for (size_t i = 0; i < bound.size(); ++i)
      if (slots_.targets[i].written && !slots_.targets[i].onlyWritten) bound[i] = scratchFor(submission, sent_[i]);
    Partners none(bound.size());
    launch(submission, {Mode::Primal, true}, bound, none);
  }

  call::Array addressFor(Submission& submission, const LeafSlot& input, const Values& bound) const {
    const auto target =
        std::ranges::find_if(slots_.targets, [&](const TargetSlot& it) { return it.root.equal(input.path); });
    const uint64_t address =
        submission.work.addressOf(submission.use(bound[target - slots_.targets.begin()].array.value()));
    return {submission.work.upload(std::as_bytes(std::span(&address, 1))), {}};
  }

  std::vector<call::Array> launch(Submission& submission, call::Request request, const Values& bound,
                                  Partners& partners) const {
    request.group = group_;
    for (size_t i = 0; i < bound.size() && (request.mode != Mode::Primal || !slots_.isDerived); ++i) {
      const TargetSlot& target = slots_.targets[i];
      if (!target.derivatives.empty() && !target.written && !partners[i])
        request.constantBuffers.push_back(target.derivatives);
    }
    request.inputs.reserve(inputs_.size());
    for (size_t i = 0; i < inputs_.size(); ++i) {
      const std::optional<Array>& input = inputs_[i];
      request.inputs.push_back(input ? call::Array{submission.use(*input), input->shape, input->isGrid}
                                     : addressFor(submission, slots_.inputs[i], bound));
    }
    // Either step may compile a kernel.
    call::Launch launch = [&] {
      const nb::gil_scoped_release release;
      return slots_.function.prepare(submission.work, request, threads_);
    }();
    for (size_t i = 0; i < bound.size(); ++i) {
      const TargetSlot& target = slots_.targets[i];
      if (slots_.isDerived && !launch.has(target.name)) continue;
      bindTarget(submission, launch.arguments, target, bound[i]);
      if (target.derivatives.empty() || launch.ignores(target.derivatives)) continue;
      providePartner(submission, partners, i);
      launch.setDerivatives(submission.work, target.derivatives, submission.use(partners[i].value()));
    }
    const nb::gil_scoped_release release;
    launch.dispatch(submission.work);
    return std::move(launch.results);
  }

  const Slots& slots_;
  call::Shape group_;
  Grid threads_;
  bool onDevice_ = false;
  std::vector<std::optional<Array>> inputs_;  // None for a pointer.
  Values live_;                               // What the call itself binds, until it has.
  Values sent_;                               // As they were before it.
};

}  // namespace

void bindSnapshots(nb::module_& m) {
  nb::class_<Slots>(m, "Slots").def(nb::init<nb::handle, nb::handle>());
  nb::class_<Snapshot>(m, "Snapshot")
      .def(nb::init<const Slots&, Submission&, const nb::dict&, call::Shape, std::array<uint32_t, 3>, bool, bool>(),
           nb::keep_alive<1, 2>())
      .def_prop_ro("on_device", &Snapshot::onDevice)
      .def("live", &Snapshot::live)
      .def("shape_of", &Snapshot::shapeOf)
      .def("run", &Snapshot::run, nb::arg("submission"), nb::arg("tangents").none(), nb::arg("partners"))
      .def("forward", &Snapshot::forward)
      .def("backward", &Snapshot::backward);
}

}  // namespace ombre::python
