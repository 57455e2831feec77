#pragma once

#include "runtime/call/function.h"
#include "submission.h"

namespace ombre::python {

/// Where one of a call's values goes. What needs no conversion is taken here, and Python's own object converts the
/// rest.
struct Slot {
  /// The value, if it is an array of the device's or of NumPy's that fits. Otherwise null.
  nb::object asItIs(Submission& submission, nb::handle value) const;

  nb::object path;                  // None if no single value is what it takes.
  std::optional<ScalarType> dtype;  // Any, if there is none.
  call::Shape element;              // What an array's shape ends in.
  bool isBool = false;
};

/// One of the `Leaf`s of a `Routine`.
struct LeafSlot : Slot {
  LeafSlot(const call::Leaf& of, nb::handle python);
  /// An array of the device's or of NumPy's.
  nb::object arrayFor(Submission& submission, nb::handle value, bool isDerivative) const;

  const call::Leaf* leaf;
  nb::object convert;
  nb::object convertDerivative;
};

/// One of the `Target`s of a `Binding`.
struct TargetSlot : Slot {
  TargetSlot(nb::handle python, nb::handle binding);
  /// Such an array, or a float or 64-bit numbers for a uniform, a texture, a scene or the words of a sampler.
  nb::object valueAmong(Submission& submission, const nb::dict& values) const;

  std::string name;         // Empty for a pointer among the arguments, whose address goes to a leaf.
  std::string derivatives;  // The name of the buffer beside it, for a DiffBuffer.
  nb::object root;          // The path of the whole, which `paths` are the fields of.
  nb::list paths;
  nb::object convert;
  bool isNumbers = false;
  bool isPointer = false;
  bool writable = false;
  bool written = false;
  bool onlyWritten = false;
  bool replayed = false;
};

/// What a `Binding` has worked out, for each of its calls to follow.
struct Slots {
  Slots(nb::handle routine, nb::handle binding);

  nb::object owner;  // Of the function.
  call::Function& function;
  std::vector<LeafSlot> inputs;
  std::vector<LeafSlot> outputs;
  std::vector<TargetSlot> targets;
  bool isDerived;
  bool changesArrays;
};

}  // namespace ombre::python
