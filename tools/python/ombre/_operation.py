"""A call or one of its derivatives as an operation of autograd. Each derivative of one is another."""

from collections.abc import Collection, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch

from ._autograd import apply
from ._call import Snapshot
from ._device import Array, Submission
from ._errors import UsageError
from ._host import Flat, as_numpy, is_sequence
from ._native import Mode
from ._routine import Routine
from ._writes import commit


def to_tensor(path: str, array: Any, device: Any, *, wide: bool = False) -> Any:
    """PyTorch can do little with unsigned integers of more than a byte, so they become int64, unless `wide`."""
    array = np.asarray(array, order="C")
    if array.dtype.kind == "u" and array.itemsize > 1 and not wide:
        array = array.astype(np.int64)
        if (array < 0).any():
            raise UsageError(f"'{path}' has values that int64 cannot hold; give an argument the type torch.uint64")
    tensor = torch.from_numpy(array)
    return tensor if device.type == "cpu" else tensor.to(device)


def _frozen(path: str, value: Any, *, blank: bool) -> Any:
    """A value that is no tensor, as it is now. A blank one has only its shape."""
    if isinstance(value, Array):
        return np.broadcast_to(value.dtype.type(), value.shape) if blank else value._hold()
    if not (is_sequence(value) or hasattr(value, "__array__") or hasattr(value, "tobytes")):
        return value
    array = as_numpy(path, value)
    return np.broadcast_to(array.dtype.type(), array.shape) if blank else array.copy()


def _with(prefix: str, flat: Flat) -> Flat:
    return {prefix + key: value for key, value in flat.items()}


class Operation:
    """It takes and gives tensors by path. The tangents or seeds that it takes have the routine's prefix.

    Mode      Takes                Gives
    PRIMAL    values               results, and the new contents of the tensors that are written
    FORWARD   values and tangents  the tangents of those
    BACKWARD  values and seeds     the gradients of `wanted`
    """

    def __init__(self, routine: Routine, mode: Mode, others: Flat, tensors: Flat, wanted: Sequence[str] = ()) -> None:
        """`others` are the values that are no tensors."""
        self.routine, self.mode, self.others, self.wanted = routine, mode, others, wanted
        self.devices = {key: tensor.device for key, tensor in tensors.items()}
        self.keys = list(tensors)
        self.binding = routine.binding([*others, *self.split(tensors)[0]])
        if mode is Mode.BACKWARD:
            self.outputs = list(wanted)
        elif mode is Mode.FORWARD:
            self.outputs = [*routine.followed, *(path for path in self.binding.carriers if path in tensors)]
        else:
            self.outputs = [*routine.outputs, *(path for path in self.binding.written_paths if path in tensors)]
        self.followed = mode is not Mode.PRIMAL
        self.live = others
        """The caller's own objects, which the call may write to."""
        self.sinks: Flat = {}
        self.snapshot: Snapshot | None = None

    def follow(self) -> None:
        """Readies a call to be differentiated."""
        blank = self.binding.blank_paths
        self.followed = True
        self.others = {path: _frozen(path, value, blank=path in blank) for path, value in self.live.items()}

    def split(self, tensors: Flat) -> tuple[Flat, Flat]:
        """The values, and the tangents or seeds."""
        if self.mode is Mode.PRIMAL:
            return tensors, {}
        prefix = self.routine.prefix
        values = {key: tensor for key, tensor in tensors.items() if not key.startswith(prefix)}
        return values, {key.removeprefix(prefix): tensor for key, tensor in tensors.items() if key not in values}

    def has_derivative(self, output: str) -> bool:
        return self.mode is not Mode.PRIMAL or output in self.routine.followed or output in self.binding.carriers

    def differentiable_among(self, keys: Collection[str]) -> list[str]:
        """Of the inputs that autograd follows. It raises if the gradient of another would be lost."""
        for key in keys if self.mode is Mode.PRIMAL else ():
            self.binding.require_gradient(key)
        return [key for key in keys if key in self.binding.differentiable or key.startswith(self.routine.prefix)]

    def run(self, given: Sequence[Any]) -> tuple[Any, ...]:
        """On plain tensors, outside any graph."""
        values, along = self.split(dict(zip(self.keys, given, strict=True)))
        if self.mode is Mode.PRIMAL:
            return self._run_call(values)
        submission, snapshot, self.snapshot = Submission(self.routine.device), self.snapshot, None
        if snapshot is None:
            snapshot = Snapshot(self.routine, submission, self.others | values, on_host=True)
            snapshot.sinks = self.sinks
        if self.mode is Mode.BACKWARD:
            return tuple(self.gradients(snapshot.backward(along, self.wanted, submission), self.wanted).values())
        slopes = snapshot.forward(along, submission)
        return tuple(self._output(values, key, slopes[key]) for key in self.outputs)

    def _run_call(self, tensors: Flat) -> tuple[Any, ...]:
        values, submission = self.live | tensors, Submission(self.routine.device)
        snapshot = Snapshot(self.routine, submission, values, on_host=True)
        outcome = snapshot.run(submission, values, keep=self.followed, convert=partial(self._output, tensors))
        written = self.outputs[len(outcome.results) :]
        contents = [self._output(tensors, path, outcome.changes.pop(path)) for path in written]
        commit(values, outcome.changes)
        self.snapshot, self.sinks, self.live = snapshot, snapshot.sinks, {}
        return *outcome.results.values(), *contents

    def _output(self, values: Flat, key: str, array: Any) -> Any:
        """Results go to the first tensor's device, and new contents are like the old."""
        if key not in self.routine.outputs:
            return to_tensor(key, array, self.devices[key], wide=True).to(values[key].dtype)
        wide = array.dtype == np.uint64 and any(each.dtype == torch.uint64 for each in values.values())
        return to_tensor(key, array, self.devices[self.keys[0]], wide=wide)

    def gradients(self, arrays: Flat, wanted: Sequence[str]) -> Flat:
        return {path: to_tensor(path, arrays[path], self.devices[path]) for path in wanted}

    def _first(self, mode: Mode, tensors: Flat, along: Flat, wanted: Sequence[str], snapshot: Snapshot | None) -> Flat:
        tensors = tensors | _with(self.routine.prefix, along)
        operation = Operation(self.routine, mode, self.others, tensors, wanted)
        if self.mode is Mode.PRIMAL:
            operation.sinks, operation.snapshot = self.sinks, snapshot
        return apply(operation, tensors)

    def _second(self, inner: Mode, outer: Mode, tensors: Flat, along: Flat, wanted: Sequence[str] = ()) -> Flat:
        """A derivative of the pushforward or pullback, whose own tangents or seeds are among the tensors."""
        routine, derived = self.routine, self.routine.derived(inner)
        zeros = {path: np.zeros(leaf.shape) for path, leaf in derived.inputs.items() if path not in routine.inputs}
        others = self.others | {path: each for path, each in zeros.items() if path not in tensors}
        tensors = tensors | _with(derived.prefix, along)
        return apply(Operation(derived, outer, others, tensors, wanted), tensors)

    def _require_arguments(self, paths: Collection[str]) -> None:
        """These are the paths whose first derivatives are about to be differentiated."""
        for path in (*self.binding.carriers, *paths):
            if path in self.binding.target_of:
                raise UsageError(
                    f"the gradient of the buffer '{path}' has no derivative; pass its values as an argument"
                )

    def pull_back(self, tensors: Flat, seeds: Flat, wanted: Sequence[str], snapshot: Snapshot | None) -> Flat:
        """The gradients of the wanted inputs, from the seeds of the outputs."""
        if self.mode is Mode.PRIMAL:
            return self._first(Mode.BACKWARD, tensors, seeds, wanted, snapshot)
        values, along = self.split(tensors)
        self._require_arguments([*along, *seeds])
        if self.mode is Mode.FORWARD or self.routine.native.has_backward_rules:
            return self._second(self.mode, Mode.BACKWARD, tensors, seeds, wanted)
        # With no backward rule to follow, a pullback's transpose is the pushforward, which needs no second tape.
        prefix = self.routine.prefix
        gradients: Flat = {}
        if of_values := [key for key in wanted if key in values]:
            gradients |= self._second(Mode.FORWARD, Mode.BACKWARD, values | _with(prefix, seeds), along, of_values)
        if len(of_values) < len(wanted):
            gradients |= _with(prefix, self._first(Mode.FORWARD, values, seeds, (), None))
        return gradients

    def push_forward(self, tensors: Flat, tangents: Flat, snapshot: Snapshot | None) -> Flat:
        """The tangents of the outputs, from those of the inputs."""
        if self.mode is Mode.PRIMAL:
            return self._first(Mode.FORWARD, tensors, tangents, (), snapshot)
        self._require_arguments([*self.split(tensors)[1], *self.wanted])
        slopes = self._second(self.mode, Mode.FORWARD, tensors, tangents)
        return slopes | {path: slopes[path].sum_to_size(tensors[path].shape) for path in self.wanted}
