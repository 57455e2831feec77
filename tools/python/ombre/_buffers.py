"""Whole arrays as the contents of a shader's buffers."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._array import Array, accept
from ._errors import UsageError
from ._host import Flat, Shape, as_numpy, converted
from ._native import Kind, Layout, Submission

_BYTE = np.dtype(np.uint8)
_LAYER = "nn.DenseParameters<"


@dataclass(frozen=True)
class _Field:
    """The scalars of an element that one array holds, and where they lie in it."""

    path: str
    offset: int = 0
    shape: Shape = ()
    strides: Shape = ()
    dtype: np.dtype[Any] = _BYTE

    def repeated(self, count: int, stride: int) -> "_Field":
        return replace(self, shape=(*self.shape, count), strides=(*self.strides, stride))

    def fills(self, size: int) -> bool:
        """Whether it is the whole of such an element, as NumPy would lay it out."""
        packed = tuple(self.dtype.itemsize * math.prod(self.shape[axis + 1 :]) for axis in range(len(self.shape)))
        return self.strides == packed and self.dtype.itemsize * math.prod(self.shape) == size

    def batch_of(self, shape: Shape) -> Shape:
        rank = len(shape) - len(self.shape)
        if rank < 0 or shape[rank:] != self.shape:
            raise UsageError(f"'{self.path}' has the shape {shape}, which must end in {self.shape}")
        return shape[:rank]


def _fields(layout: Layout, outer: _Field) -> Iterator[_Field]:
    if layout.kind == Kind.STRUCT:
        for each in layout.fields:
            inner = replace(outer, path=f"{outer.path}.{each.name}", offset=outer.offset + each.offset)
            yield from _fields(each.type, inner)
    elif layout.kind == Kind.ARRAY and layout.element:
        yield from _fields(layout.element, outer.repeated(layout.count, layout.stride))
    else:
        dtype = np.dtype(layout.dtype)
        if layout.kind == Kind.MATRIX:
            steps = (dtype.itemsize, layout.stride) if layout.column_major else (layout.stride, dtype.itemsize)
            outer = outer.repeated(layout.count, steps[0]).repeated(layout.columns, steps[1])
        elif layout.kind == Kind.VECTOR:
            outer = outer.repeated(layout.count, dtype.itemsize)
        yield replace(outer, dtype=dtype)


def _raw_dtype(value: Any, array: NDArray[Any]) -> np.dtype[Any]:
    """For a buffer of bytes. Python's own numbers have no width, so they take a word each."""
    is_untyped = isinstance(value, list | tuple | range) and array.dtype.itemsize == 8
    if not is_untyped or array.dtype.kind not in "iuf":
        return array.dtype.newbyteorder("=")
    return np.dtype("f4" if array.dtype.kind == "f" else "i4" if (array < 0).any() else "u4")


class Contents:
    """Moves a buffer's elements to and from one array, or for a struct one array for each field."""

    def __init__(self, path: str, layout: Layout) -> None:
        self.path = path
        self.pointer = layout.kind == Kind.POINTER
        self.writable = layout.writable or self.pointer
        element = None if layout.kind == Kind.BYTE_BUFFER else layout.element
        self._typed = element is not None
        self._is_single = element is not None and element.name.startswith(_LAYER)
        self._size = max(layout.stride, element.size) if element else 1
        self._fields = {each.path: each for each in (_fields(element, _Field(path)) if element else [_Field(path)])}
        self.plain = path in self._fields and self._fields[path].fills(self._size)
        """Whether the buffer is one array as it is. Any other is sent as rows of bytes."""
        self.dtype = (self._fields[path].dtype if self._typed else None) if self.plain else _BYTE
        self.element = self._fields[path].shape if self.plain else (self._size,)

    def holds_floats(self, path: str) -> bool:
        return not self._typed or (path in self._fields and self._fields[path].dtype.kind == "f")

    def dtype_of(self, path: str) -> np.dtype[Any]:
        return self._fields[path].dtype

    def element_of(self, path: str) -> Shape:
        if path not in self._fields:
            raise UsageError(f"'{self.path}' takes {', '.join(self._fields)}, not {path}")
        return self._fields[path].shape

    def shapes_in(self, packed: Shape) -> dict[str, Shape]:
        return (
            {self.path: packed} if self.plain else {path: packed[:-1] + it.shape for path, it in self._fields.items()}
        )

    def views(self, packed: NDArray[Any]) -> Flat:
        if self.plain:
            return {self.path: packed}
        batch, steps = packed.shape[:-1], packed.strides[:-1]
        return {
            path: np.ndarray(batch + it.shape, it.dtype, packed, it.offset if packed.size else 0, steps + it.strides)
            for path, it in self._fields.items()
        }

    def stays(self, values: Flat) -> bool:
        """Whether they are on the device already, and can be used as they are."""
        return (self.plain or self.pointer) and isinstance(values.get(self.path), Array)

    def convert(self, submission: Submission, values: Flat) -> Array | NDArray[Any]:
        """The array itself if it stays."""
        if not self.stays(values):
            return self._pack(values)
        if not self.plain:
            return accept(submission, self.path, values[self.path])
        self._fields[self.path].batch_of(values[self.path].shape)
        return accept(submission, self.path, values[self.path], self.dtype)

    def _pack(self, values: Flat) -> NDArray[Any]:
        if values.keys() != self._fields.keys():
            raise UsageError(f"'{self.path}' takes {', '.join(self._fields)}, not {', '.join(values)}")
        arrays = {path: as_numpy(path, value) for path, value in values.items()}
        batches = {self._fields[path].batch_of(array.shape) for path, array in arrays.items()}
        if len(batches) > 1:
            raise UsageError(f"the fields of '{self.path}' have different lengths: {sorted(batches)}")
        if self._is_single and (count := math.prod(next(iter(batches)))) != 1:
            raise UsageError(f"'{self.path}' takes the parameters of one layer, not of {count}")
        if self.plain:
            whole = arrays[self.path]
            dtype = self._fields[self.path].dtype if self._typed else _raw_dtype(values[self.path], whole)
            return converted(self.path, whole, dtype)
        packed = np.zeros((*batches.pop(), self._size), _BYTE)
        for path, view in self.views(packed).items():
            view[...] = converted(path, arrays[path], view.dtype)
        return packed
