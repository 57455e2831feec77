"""Runs a function, or a derivative of it, once for each element of broadcast arrays."""

import math
from collections.abc import Container
from typing import Any

import numpy as np

from . import _native
from ._device import Array, Device, Submission
from ._errors import UsageError
from ._host import Flat, Shape, as_numpy, batch_of, converted
from ._native import Mode
from ._parameters import Derivatives, Parameters

Operand = tuple[_native.Buffer, Shape] | None


class Leaf:
    """A part of the arguments or results that one array holds."""

    def __init__(self, native: _native.Leaf) -> None:
        self.path = ".".join(native.path)
        self.shape: Shape = tuple(native.shape)
        self.differentiable = native.differentiable
        self.pointer = native.pointer
        self.dtype, self.stored, self.summed = (np.dtype(name) for name in (native.dtype, native.stored, native.summed))

    def send(self, submission: Submission, value: Any) -> tuple[_native.Buffer, Shape]:
        if self.pointer:
            if not isinstance(value, Array):
                raise UsageError(f"'{self.path}' is a pointer, which takes an ombre.array")
            value = np.uint64(submission.buffer_of(self.path, value).address)
        if isinstance(value, Array):
            return submission.buffer_of(self.path, value, self.stored), batch_of(self.path, value.shape, self.shape)
        array = converted(self.path, as_numpy(self.path, value), self.dtype).astype(self.stored, copy=False)
        return submission.batch.upload(array), batch_of(self.path, array.shape, self.shape)

    def send_derivative(self, submission: Submission, value: Any, shape: Shape) -> Operand:
        if value is None or not self.differentiable:
            return None
        if not isinstance(value, Array):
            value = as_numpy(self.path, value)
            value = np.broadcast_to(value, self.shape) if value.ndim == 0 else value
        batch = batch_of(self.path, value.shape, self.shape)
        if len(batch) > len(shape) or any(
            size not in (1, whole) for size, whole in zip(batch[::-1], shape[::-1], strict=False)
        ):
            raise UsageError(f"the derivative of '{self.path}' has the shape {value.shape}, not {shape + self.shape}")
        if not isinstance(value, Array):
            # The seed of a sum is one number, repeated by strides of zero.
            value = value[(*(slice(None if step else 1) for step in value.strides[: len(batch)]), ...)]
        return self.send(submission, value)


class Mapper:
    def __init__(self, native: _native.Function, device: Device) -> None:
        self._native = native
        self._device = device
        self.differentiable = native.differentiable
        self.inputs = {leaf.path: leaf for leaf in map(Leaf, native.inputs)}
        self.outputs = {leaf.path: leaf for leaf in map(Leaf, native.outputs)}
        self._parameters: Parameters | None = None

    def primal(self, values: Flat) -> Flat:
        run = _Run(self, values)
        results = run.make_results(self.outputs)
        run.skip(len(self.inputs) + len(self.outputs))
        run.finish(Derivatives())
        return self._as_declared(results)

    def forward(self, values: Flat, tangents: Flat) -> tuple[Flat, Flat]:
        """The results and their tangents."""
        run = _Run(self, values)
        results = run.make_results(self.outputs)
        run.send_derivatives(self.inputs, tangents)
        result_tangents = run.make_results(self.outputs, only_differentiable=True)
        run.finish(Derivatives(Mode.FORWARD, tangents))
        return self._as_declared(results), result_tangents

    def backward(self, values: Flat, seeds: Flat, wanted: Container[str]) -> Flat:
        """The gradients of the wanted values that have one."""
        run = _Run(self, values)
        run.skip(len(self.outputs))
        gradients = run.make_gradients(wanted)
        run.send_derivatives(self.outputs, seeds)
        run.finish(Derivatives(Mode.BACKWARD, gradients=gradients))
        return gradients

    def _as_declared(self, results: Flat) -> Flat:
        for path, result in results.items():
            if self.outputs[path].dtype == bool and not isinstance(result, Array):
                results[path] = result.astype(bool)
        return results


class _Run:
    """Gathers the operands in the order that the kernel takes them, starting with the inputs."""

    def __init__(self, mapper: Mapper, values: Flat) -> None:
        missing = [path for path in mapper.inputs if path not in values]
        if missing:
            raise UsageError(f"a value is missing for {', '.join(map(repr, missing))}")
        self._mapper = mapper
        self._values = values
        self._on_device = any(isinstance(value, Array) for value in values.values())
        self._submission = Submission(mapper._device)
        inputs = {path: leaf.send(self._submission, values[path]) for path, leaf in mapper.inputs.items()}
        self._batches = {path: batch for path, (_, batch) in inputs.items()}
        self._operands: list[Operand] = list(inputs.values())
        self._shape = _broadcast(self._batches)

    def skip(self, count: int) -> None:
        self._operands += [None] * count

    def send_derivatives(self, leaves: dict[str, Leaf], given: Flat) -> None:
        self._operands += [
            leaf.send_derivative(self._submission, given.get(path), self._shape) for path, leaf in leaves.items()
        ]

    def make_results(self, leaves: dict[str, Leaf], only_differentiable: bool = False) -> Flat:
        results: Flat = {}
        for path, leaf in leaves.items():
            if leaf.differentiable or not only_differentiable:
                results[path] = self._make(self._shape, leaf.shape, leaf.stored)
            else:
                self.skip(1)
        return results

    def make_gradients(self, wanted: Container[str]) -> Flat:
        gradients: Flat = {}
        for path, leaf in self._mapper.inputs.items():
            if leaf.differentiable and path in wanted:
                gradients[path] = self._make(self._batches[path], leaf.shape, leaf.summed)
            else:
                self.skip(1)
        return gradients

    def _make(self, batch: Shape, element: Shape, dtype: np.dtype[Any]) -> Any:
        summed = math.prod(batch) != math.prod(self._shape)
        array = self._submission.allocate(batch + element, dtype, cleared=summed)
        self._operands.append((array._buffer, batch))
        return array if self._on_device else self._submission.fetch(array._buffer, array.shape, dtype)

    def finish(self, derivatives: Derivatives) -> None:
        mapper = self._mapper
        dispatch = mapper._native.prepare(derivatives.mode, self._shape, self._operands)
        if len(self._values) > len(mapper.inputs):
            # All of a function's kernels have the same parameters.
            mapper._parameters = mapper._parameters or Parameters(dispatch.kernel)
            named = {path: value for path, value in self._values.items() if path not in mapper.inputs}
            mapper._parameters.bind(dispatch.arguments, self._submission, named, derivatives)
        dispatch.record(self._submission.batch)
        self._submission.finish()


def _broadcast(batches: dict[str, Shape]) -> Shape:
    distinct = set(batches.values()) - {()}
    try:
        return np.broadcast_shapes(*distinct) if len(distinct) > 1 else next(iter(distinct), ())
    except ValueError:
        shapes = ", ".join(f"'{path}' {batch}" for path, batch in batches.items() if batch)
        raise UsageError(f"the leading dimensions do not broadcast: {shapes}") from None
