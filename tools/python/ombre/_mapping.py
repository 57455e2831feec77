"""Runs a function, or a derivative of it, once for each element of broadcast arrays."""

from collections.abc import Container, Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from . import _native
from ._device import Array, Device, Submission
from ._errors import UsageError
from ._host import Flat, Shape, as_numpy, converted, flatten
from ._native import Mode
from ._parameters import Binder, Kept, Parameters


class Leaf:
    """A part of the arguments or results that one array holds."""

    def __init__(self, native: _native.Leaf) -> None:
        self.path = native.path
        self.shape: Shape = tuple(native.shape)
        self.differentiable = native.differentiable
        self.pointer = native.pointer
        self.dtype, self.stored, self.summed = (np.dtype(name) for name in (native.dtype, native.stored, native.summed))

    def send(self, submission: Submission, value: Any) -> _native.Array:
        if self.pointer:
            if not isinstance(value, Array):
                raise UsageError(f"'{self.path}' is a pointer, which takes an ombre.array")
            value = np.uint64(submission.work.address_of(submission.accept(self.path, value)))
        if isinstance(value, Array):
            return submission.accept(self.path, value, self.stored)
        array = converted(self.path, as_numpy(self.path, value), self.dtype)
        return submission.work.upload(array.astype(self.stored, copy=False))

    def send_derivative(self, submission: Submission, value: Any) -> _native.Array | None:
        if value is None or not self.differentiable:
            return None
        if not isinstance(value, Array):
            value = as_numpy(self.path, value)
            if value.ndim == 0:
                value = np.full(self.shape, value)
            elif 0 in value.strides:  # The seed of a sum is one number, repeated.
                steps = value.strides[: max(value.ndim - len(self.shape), 0)]
                value = value[(*(slice(None if step else 1) for step in steps), ...)]
        return self.send(submission, value)


class Mapper:
    """Takes and gives values by their paths."""

    def __init__(self, native: _native.Function, device: Device) -> None:
        self._native = native
        self._device = device
        self.tangent_prefix = native.tangent_prefix
        self.inputs = {leaf.path: leaf for leaf in map(Leaf, native.inputs)}
        self.outputs = {leaf.path: leaf for leaf in map(Leaf, native.outputs)}
        self.followed = {path: leaf.stored for path, leaf in self.outputs.items() if leaf.differentiable}
        """The outputs that have a derivative."""
        self._stored = [leaf.stored for leaf in self.outputs.values()]
        self._booleans = [path for path, leaf in self.outputs.items() if leaf.dtype == bool]

    @cached_property
    def parameters(self) -> Parameters:
        return Parameters(self._native.prototype())

    @cached_property
    def pushforward(self) -> "Mapper":
        return Mapper(self._native.pushforward(), self._device)

    def flatten(self, items: Iterable[tuple[str, Any]]) -> Flat:
        return flatten(items, lambda path: path not in self.inputs and self.parameters.is_list(path))

    def is_diff_buffer(self, path: str) -> bool:
        """Or a field of one."""
        return path not in self.inputs and self.parameters[path].differentiable

    def overwritten(self, paths: Iterable[str]) -> list[str]:
        """Those of them that are RWDiffBuffers."""
        return [path for path in paths if self.is_diff_buffer(path) and self.parameters[path].layout.writable]

    def primal(self, values: Flat, kept: Kept | None = None) -> Flat:
        return self._outputs_among(self._run(Mode.PRIMAL, values, kept, self._stored)[0])

    def forward(self, values: Flat, tangents: Flat, kept: Kept | None = None) -> tuple[Flat, Flat]:
        """The results and their tangents."""
        results, _ = self._run(Mode.FORWARD, values, kept, [*self._stored, *self.followed.values()], tangents)
        return self._outputs_among(results), dict(zip(self.followed, results[len(self.outputs) :], strict=True))

    def backward(self, values: Flat, seeds: Flat, wanted: Container[str], kept: Kept | None = None) -> Flat:
        """The gradients of the wanted values that have one."""
        summed = {path: leaf.summed for path, leaf in self.inputs.items() if leaf.differentiable and path in wanted}
        gradients, of_buffers = self._run(Mode.BACKWARD, values, kept, summed.values(), seeds, wanted)
        return dict(zip(summed, gradients, strict=True)) | of_buffers

    def _outputs_among(self, results: Sequence[Any]) -> Flat:
        outputs = dict(zip(self.outputs, results, strict=False))
        for path in self._booleans:
            if not isinstance(outputs[path], Array):
                outputs[path] = outputs[path].astype(bool)
        return outputs

    def _send_inputs(self, submission: Submission, values: Flat, kept: Kept | None) -> list[_native.Array]:
        if kept is not None and kept.inputs:
            return kept.inputs
        if not self.inputs.keys() <= values.keys():
            missing = (repr(path) for path in self.inputs if path not in values)
            raise UsageError(f"a value is missing for {', '.join(missing)}")
        inputs = [leaf.send(submission, values[path]) for path, leaf in self.inputs.items()]
        if kept is not None:
            kept.inputs = inputs
        return inputs

    def _run(
        self,
        mode: Mode,
        values: Flat,
        kept: Kept | None,
        dtypes: Iterable[np.dtype[Any]],
        derivatives: Flat | None = None,
        wanted: Container[str] = (),
    ) -> tuple[list[Any], Flat]:
        """The arrays that the dispatch fills, and the gradients of its DiffBuffers."""
        submission = Submission(self._device)
        inputs = self._send_inputs(submission, values, kept)
        sent, flags = [], []
        if derivatives is not None:
            leaves = self.inputs if mode is Mode.FORWARD else self.outputs
            sent = [leaf.send_derivative(submission, derivatives.get(path)) for path, leaf in leaves.items()]
            flags = [leaf.differentiable and path in wanted for path, leaf in self.inputs.items()]
        call = self._native.prepare(submission.work, mode, inputs, sent, flags)

        gradients: Flat = {}
        if len(values) > len(inputs):
            named = {path: value for path, value in values.items() if path not in self.inputs}
            Binder(call, submission, mode, kept, derivatives or {}, wanted, gradients).bind(self.parameters, named)
        submission.work.dispatch(call)

        made = zip(call.results, dtypes, strict=True)
        if Array in map(type, values.values()):
            results: list[Any] = [Array(array, dtype, self._device) for array, dtype in made]
        else:
            results = [submission.fetch(array, dtype) for array, dtype in made]
        submission.finish()
        return results, gradients
