"""The parts of a function's arguments and results that one array each holds, with an element for each call."""

from typing import Any

import numpy as np

from . import _native
from ._device import Array, Submission
from ._errors import UsageError
from ._grid import Grid
from ._host import Shape, as_numpy, converted, shape_of

_MOST_GRID_AXES = 32


class Leaf:
    def __init__(self, native: _native.Leaf) -> None:
        self.path = native.path
        self.shape: Shape = tuple(native.shape)
        self.differentiable = native.differentiable
        self.detached = native.detached
        self.pointer = native.pointer
        self.dtype, self.stored, self.summed = (np.dtype(name) for name in (native.dtype, native.stored, native.summed))

    def batch_of(self, value: Any) -> Shape:
        """The leading dimensions of a value."""
        if isinstance(value, Grid):
            return value.along(self.path, self.shape[0] if self.shape else 1)[0]
        shape = shape_of(self.path, value)
        return () if self.pointer else shape[: len(shape) - len(self.shape)]

    def send(self, submission: Submission, value: Any) -> Array:
        """As it is now, whatever happens to it later."""
        if isinstance(value, Array):
            return submission.accept(self.path, value, self.stored)._hold()
        if isinstance(value, Grid):
            return self._send_grid(submission, value)
        array = converted(self.path, as_numpy(self.path, value), self.dtype)
        return submission.upload(array.astype(self.stored, copy=False))

    def _send_grid(self, submission: Submission, grid: Grid) -> Array:
        if len(self.shape) > 1 or self.shape > (_MOST_GRID_AXES,) or self.dtype.kind == "b":
            raise UsageError(f"'{self.path}' is no number, vector or short array, so it cannot take a grid")
        shape, lines = grid.along(self.path, self.shape[0] if self.shape else 1)
        ends = [start + step * max(size - 1, 0) for size, (start, step) in zip(shape, lines, strict=True)]
        converted(self.path, np.array([*ends, *(start for start, _ in lines)]), self.dtype)
        table = submission.work.upload(np.array(lines, np.int32))
        return Array(table.as_grid(shape + self.shape), self.stored, submission.device)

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
        return self.send(submission, value)._native
