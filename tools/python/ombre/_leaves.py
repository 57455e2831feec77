"""The parts of a function's arguments and results that one array each holds, with an element for each call."""

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._array import Array, accept, array
from ._device import Device
from ._errors import UsageError
from ._grid import Grid
from ._host import Shape, as_numpy, converted, shape_of
from ._native import Submission

_MOST_GRID_AXES = 32


class Leaf:
    def __init__(self, native: _native.Leaf, device: Device) -> None:
        self._device = device
        self.path = native.path
        self.shape: Shape = tuple(native.shape)
        self.differentiable = native.differentiable
        self.detached = native.detached
        self.pointer = native.pointer
        self.pointee = np.dtype(native.pointee) if native.pointee else None
        self.dtype, self.stored, self.summed = (np.dtype(name) for name in (native.dtype, native.stored, native.summed))

    def batch_of(self, value: Any) -> Shape:
        """The leading dimensions of a value."""
        if isinstance(value, Grid):
            return value.along(self.path, self.shape[0] if self.shape else 1)[0]
        shape = shape_of(self.path, value)
        return () if self.pointer else shape[: len(shape) - len(self.shape)]

    def convert(self, submission: Submission, value: Any) -> Array | NDArray[Any]:
        """As the kernel reads it."""
        if isinstance(value, Grid):
            return _table_for(value, self.path, self.shape, self.dtype, self._device)
        if isinstance(value, Array):
            return accept(submission, self.path, value, self.stored)
        return converted(self.path, as_numpy(self.path, value), self.dtype).astype(self.stored, copy=False)

    def convert_derivative(self, submission: Submission, value: Any) -> Array | NDArray[Any]:
        if not isinstance(value, Array):
            value = as_numpy(self.path, value)
            if value.ndim == 0:
                value = np.full(self.shape, value)
            elif 0 in value.strides:  # The seed of a sum is one number, repeated.
                steps = value.strides[: max(value.ndim - len(self.shape), 0)]
                value = value[(*(slice(None if step else 1) for step in steps), ...)]
        return self.convert(submission, value)


@functools.lru_cache(256)
def _table_for(grid: Grid, path: str, element: Shape, dtype: np.dtype[Any], device: Device) -> Array:
    if len(element) > 1 or element > (_MOST_GRID_AXES,) or dtype.kind == "b":
        raise UsageError(f"'{path}' is no number, vector or short array, so it cannot take a grid")
    shape, lines = grid.along(path, element[0] if element else 1)
    ends = [start + step * max(size - 1, 0) for size, (start, step) in zip(shape, lines, strict=True)]
    converted(path, np.array([] if 0 in shape else [*ends, *(start for start, _ in lines)]), dtype)
    return array(lines, np.int32, device)._as_grid(shape + element)  # type: ignore[no-any-return]
