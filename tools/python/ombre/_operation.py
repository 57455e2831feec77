"""A call or one of its derivatives as an operation of PyTorch or JAX. Each derivative of one is another."""

import copy
from collections.abc import Collection, Sequence
from functools import partial
from typing import Any, TypeVar

import numpy as np

from ._array import Array
from ._call import Snapshot
from ._errors import UsageError
from ._grid import Grid
from ._host import Flat, Shape, as_numpy, is_sequence, shape_of
from ._native import Mode, Submission
from ._routine import Routine
from ._writes import commit

_Self = TypeVar("_Self", bound="Operation")


def summed_to(tensor: Any, shape: Shape) -> Any:
    """Undoes broadcasting."""
    extra = len(tensor.shape) - len(shape)
    axes = tuple(axis for axis, size in enumerate(tensor.shape) if axis < extra or size != shape[axis - extra])
    return tensor.sum(axes).reshape(shape) if axes else tensor


def _held(array: Array) -> Any:
    submission = Submission(array.device)
    held = submission.hold(array)
    submission.finish()
    return held


def _frozen(path: str, value: Any, *, blank: bool) -> Any:
    """A value that is no tensor, as it is now. A blank one has only its shape."""
    if type(value) in (float, int, Grid):
        return value
    if isinstance(value, Array):
        return np.broadcast_to(value.dtype.type(), value.shape) if blank else _held(value)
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

    library: Any
    """The framework's own functions of NumPy's names."""

    def __init__(self, routine: Routine, mode: Mode, others: Flat, tensors: Flat, wanted: Sequence[str] = ()) -> None:
        """`others` are the values that are no tensors."""
        self.routine, self.mode, self.others, self.wanted = routine, mode, others, wanted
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

    def apply(self, tensors: Flat) -> Flat:
        """As the framework's own operation."""
        raise NotImplementedError

    def moved_first(self, tensor: Any, axis: int) -> Any:
        return self.library.moveaxis(tensor, axis, 0)

    def _output(self, key: str, array: Any, given: Flat) -> Any:
        """As the framework's own array."""
        raise NotImplementedError

    def _submission(self) -> Submission:
        return Submission(self.routine.device)

    def _sent(self, submission: Submission, tensors: Flat, derivatives_of: Mode = Mode.PRIMAL) -> Flat:
        """As values that a call takes."""
        return tensors

    def follow(self) -> None:
        """Readies a call to be differentiated."""
        blank = self.binding.blank_paths
        self.followed = True
        self.others = {path: _frozen(path, value, blank=path in blank) for path, value in self.live.items()}

    def without_state(self: _Self) -> _Self:
        """A copy that makes the same call, and keeps nothing for a derivative."""
        operation = copy.copy(self)
        operation.followed, operation.live, operation.sinks, operation.snapshot = False, self.others, {}, None
        return operation

    def describe_outputs(self, tensors: Flat) -> list[tuple[Shape, np.dtype[Any] | None]]:
        """The shape of each, and its type, unless that is the one of the tensor with its key."""
        routine, values = self.routine, self.others | tensors
        batches = {path: leaf.batch_of(values[path]) for path, leaf in routine.inputs.items()}
        for path in tensors.keys() & batches.keys():
            shape, element = tuple(tensors[path].shape), routine.inputs[path].shape
            if shape != (*batches[path], *element):
                raise UsageError(f"'{path}' has the shape {shape}, which must end in {element}")
        try:
            calls = self.library.broadcast_shapes((), *batches.values())
        except (RuntimeError, ValueError):
            raise UsageError(f"the leading dimensions do not broadcast: {batches}") from None
        results = {} if self.mode is Mode.BACKWARD else routine.outputs
        return [
            ((*calls, *results[key].shape), results[key].dtype) if key in results else (tensors[key].shape, None)
            for key in self.outputs
        ]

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
        submission, snapshot, self.snapshot = self._submission(), self.snapshot, None
        if self.mode is Mode.PRIMAL:
            return self._run_call(submission, values)
        if snapshot is None:
            snapshot = self._take_snapshot(submission, self.others | self._sent(submission, values), keep=True)
            snapshot.sinks = self.sinks
        along = self._sent(submission, along, self.mode)
        if self.mode is Mode.BACKWARD:
            derivatives = snapshot.backward(along, self.wanted, submission)
        else:
            derivatives = snapshot.forward(along, submission)
        return tuple(self._output(key, derivatives[key], values) for key in self.outputs)

    def _take_snapshot(self, submission: Submission, values: Flat, *, keep: bool) -> Snapshot:
        return Snapshot(self.routine, self.binding, submission, values, keep, not submission.is_on_cuda)

    def _run_call(self, submission: Submission, tensors: Flat) -> tuple[Any, ...]:
        values = self.live | self._sent(submission, tensors)
        snapshot = self._take_snapshot(submission, values, keep=self.followed)
        results, _, changes = snapshot.run(submission, values, None, partial(self._output, given=tensors))
        written = self.outputs[len(results) :]
        contents = [self._output(path, changes.pop(path, values[path]), tensors) for path in written]
        commit(values, changes)
        if self.followed:
            self.snapshot, self.sinks = snapshot, snapshot.sinks
        self.live = self.others
        return *results.values(), *contents

    def first(self, mode: Mode, tensors: Flat, along: Flat, wanted: Sequence[str], snapshot: Snapshot | None) -> Flat:
        """A derivative of the call itself."""
        tensors = tensors | _with(self.routine.prefix, along)
        operation = type(self)(self.routine, mode, self.others, tensors, wanted)
        if self.mode is Mode.PRIMAL:
            operation.sinks, operation.snapshot = self.sinks, snapshot
        return operation.apply(tensors)

    def _second(self, inner: Mode, outer: Mode, tensors: Flat, along: Flat, wanted: Sequence[str] = ()) -> Flat:
        """A derivative of the pushforward or pullback, whose own tangents or seeds are among the tensors."""
        operation, tensors = self._derived(inner, outer, tensors, along, wanted)
        return operation.apply(tensors)

    def _derived(
        self, inner: Mode, outer: Mode, tensors: Flat, along: Flat, wanted: Sequence[str] = ()
    ) -> tuple["Operation", Flat]:
        """The operation that gives such a derivative, and the tensors to apply it to."""
        routine, prefix, values = self.routine, self.routine.prefix, self.others | tensors
        if self.binding.carriers:
            raise UsageError(
                f"the gradient of the buffer '{self.binding.carriers[0]}' has no derivative, as the shader writes to "
                "it; give the new values as a result"
            )
        moving = [it for it in self.binding.pairs if any(prefix + path in tensors for path in it.paths)]
        derived = routine.derived(inner, frozenset(it.root for it in moving))
        zeros = {path: np.zeros(leaf.shape) for path, leaf in derived.inputs.items() if path not in routine.inputs}
        for path in (path for it in moving for path in it.paths if prefix + path not in tensors):
            zeros[prefix + path] = np.zeros(shape_of(path, values[path]), self.binding.dtype_of(path))
        others = self.others | {path: each for path, each in zeros.items() if path not in tensors}
        tensors = tensors | _with(derived.prefix, along)
        return type(self)(derived, outer, others, tensors, wanted), tensors

    def _has_buffer_among(self, gradients: Collection[str]) -> bool:
        """These are about to be differentiated, which for a buffer is done through the pushforward."""
        buffers = [path for path in gradients if path in self.binding.target_of]
        if buffers and self.routine.native.has_backward_rules:
            raise UsageError(
                f"the gradient of the buffer '{buffers[0]}' has no derivative, as '{self.routine.name}' has a custom "
                "backward rule; pass its values as an argument"
            )
        return bool(buffers)

    def pull_back(self, tensors: Flat, seeds: Flat, wanted: Sequence[str], snapshot: Snapshot | None) -> Flat:
        """The gradients of the wanted inputs, from the seeds of the outputs."""
        if self.mode is Mode.PRIMAL:
            return self.first(Mode.BACKWARD, tensors, seeds, wanted, snapshot)
        if self.mode is Mode.FORWARD or (not self._has_buffer_among(seeds) and self.routine.native.has_backward_rules):
            return self._second(self.mode, Mode.BACKWARD, tensors, seeds, wanted)
        # With no backward rule to follow, a pullback's transpose is the pushforward, which needs no second tape.
        values, along = self.split(tensors)
        prefix = self.routine.prefix
        gradients: Flat = {}
        if of_values := [key for key in wanted if key in values]:
            gradients |= self._second(Mode.FORWARD, Mode.BACKWARD, values | _with(prefix, seeds), along, of_values)
        if len(of_values) < len(wanted):
            gradients |= _with(prefix, self.first(Mode.FORWARD, values, seeds, (), None))
        return gradients

    def _hessian_times(self, values: Flat, seeds: Flat, tangents: Flat) -> Flat:
        """The pushforward of a pushforward is linear in the inner tangents, and this is its gradient by them."""
        prefix = self.routine.prefix
        values = values | {prefix + path: self.library.zeros_like(values[path]) for path in self.wanted}
        twice, tensors = self._derived(Mode.FORWARD, Mode.FORWARD, values, tangents)
        gradients = twice.pull_back(tensors, seeds, [prefix + path for path in self.wanted], None)
        return {path: gradients[prefix + path] for path in self.wanted}

    def push_forward(self, tensors: Flat, tangents: Flat, snapshot: Snapshot | None) -> Flat:
        """The tangents of the outputs, from those of the inputs."""
        if self.mode is Mode.PRIMAL:
            return self.first(Mode.FORWARD, tensors, tangents, (), snapshot)
        if not self._has_buffer_among(self.wanted):
            slopes = self._second(self.mode, Mode.FORWARD, tensors, tangents)
            return slopes | {path: summed_to(slopes[path], tensors[path].shape) for path in self.wanted}
        # A pullback is linear in its seeds.
        (values, seeds), (of_values, of_seeds) = self.split(tensors), self.split(tangents)
        terms = []
        if of_values and self.routine.native.has_rules:
            terms.append(self._hessian_times(values, seeds, of_values))
        elif of_values or not of_seeds:  # Without custom rules a Hessian is its own transpose.
            terms.append(self.pull_back(tensors, of_values, self.wanted, None))
        if of_seeds:
            terms.append(self.first(Mode.BACKWARD, values, of_seeds, self.wanted, None))
        return {path: sum(term[path] for term in terms) for path in self.wanted}
