"""Whole arrays as the contents of a shader's buffers."""

from collections.abc import Iterator
from functools import reduce
from operator import getitem
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._device import Array, Submission
from ._errors import UsageError
from ._host import Flat, Shape, as_numpy, batch_of, converted, overwrite
from ._native import Kind, Layout


def _dtype_of(layout: Layout) -> np.dtype[Any]:
    if layout.kind == Kind.STRUCT:
        return np.dtype(
            {
                "names": [field.name for field in layout.fields],
                "formats": [_dtype_of(field.type) for field in layout.fields],
                "offsets": [field.offset for field in layout.fields],
                "itemsize": layout.size,
            }
        )
    if layout.kind == Kind.POINTER:
        return np.dtype(np.uint64)
    if layout.element is not None:
        part = _padded(_dtype_of(layout.element), layout.stride)
        dtype = np.dtype((part.base, (layout.count, *part.shape)))
    else:
        shape = tuple(size for size in (layout.count, layout.columns) if size and layout.kind != Kind.SCALAR)
        dtype = np.dtype(("uint32" if layout.dtype == "bool" else layout.dtype, shape))
    if layout.column_major and layout.kind == Kind.MATRIX or dtype.itemsize < layout.size:
        raise UsageError(f"NumPy cannot lay out {layout.name} as the shader asks; leave its layout to the default")
    return dtype


def _padded(dtype: np.dtype[Any], stride: int) -> np.dtype[Any]:
    if stride <= dtype.itemsize:
        return dtype
    if dtype.fields is None:
        raise UsageError("NumPy cannot pad a buffer's elements as the shader asks; leave its layout to the default")
    formats, offsets = zip(*(field[:2] for field in dtype.fields.values()), strict=True)
    return np.dtype({"names": list(dtype.fields), "formats": formats, "offsets": offsets, "itemsize": stride})


def _fields(
    dtype: np.dtype[Any], route: tuple[str, ...] = (), outer: Shape = ()
) -> Iterator[tuple[tuple[str, ...], Shape]]:
    shape = outer + dtype.shape
    if dtype.base.names is None:
        yield route, shape
    for name in dtype.base.names or ():
        yield from _fields(dtype.base[name], (*route, name), shape)


class Contents:
    """Moves a buffer's elements to and from one array, or for a struct one array for each field."""

    def __init__(self, path: str, layout: Layout) -> None:
        self.path = path
        self.writable = layout.writable or layout.kind == Kind.POINTER
        element = None if layout.kind == Kind.BYTE_BUFFER else layout.element
        self._dtype = None if element is None else _padded(_dtype_of(element), layout.stride)
        found = [((), ())] if self._dtype is None else _fields(self._dtype)
        self._fields = {".".join((path, *route)): (route, shape) for route, shape in found}

    def views(self, records: NDArray[Any]) -> Flat:
        return {path: reduce(getitem, route, records) for path, (route, _) in self._fields.items()}

    def pack(self, values: Flat) -> NDArray[Any]:
        if values.keys() != self._fields.keys():
            raise UsageError(f"'{self.path}' takes {', '.join(self._fields)}, not {', '.join(values)}")
        arrays = {path: as_numpy(path, value) for path, value in values.items()}
        batches = {batch_of(path, array.shape, self._fields[path][1]) for path, array in arrays.items()}
        if len(batches) > 1:
            raise UsageError(f"the fields of '{self.path}' have different lengths: {sorted(batches)}")
        if self.path in arrays:
            whole = arrays[self.path]
            return converted(
                self.path, whole, whole.dtype.newbyteorder("=") if self._dtype is None else self._dtype.base
            )
        records = np.zeros(batches.pop(), self._dtype)
        for path, view in self.views(records).items():
            view[...] = converted(path, arrays[path], view.dtype)
        return records

    def send(self, submission: Submission, values: Flat) -> Array:
        """What the shader writes to a host array comes back to it."""
        whole = values.get(self.path)
        if isinstance(whole, Array) and self.path in self._fields:
            batch_of(self.path, whole.shape, self._fields[self.path][1])
            submission.buffer_of(self.path, whole, None if self._dtype is None else self._dtype.base)
            return whole
        sent = self.pack(values)
        buffer = submission.batch.upload(sent.reshape(-1).view(np.uint8))
        if self.writable:
            self._write_back(submission, buffer, sent, values)
        return Array(sent.shape, sent.dtype, submission.device, buffer)

    def _write_back(self, submission: Submission, buffer: _native.Buffer, sent: NDArray[Any], values: Flat) -> None:
        received = submission.fetch(buffer, sent.shape, sent.dtype)

        def copy_changes() -> None:
            before = self.views(sent)
            for path, after in self.views(received).items():
                if after.tobytes() != before[path].tobytes():
                    overwrite(path, values[path], after)

        submission.afterwards.append(copy_changes)
