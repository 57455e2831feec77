"""Finds arguments that share memory with one that the shader writes."""

from collections.abc import Collection, Hashable, Sequence
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._errors import UsageError
from ._host import Flat, Shape, is_tensor


class _Extent(NamedTuple):
    """Where an array's elements lie, in bytes."""

    space: Hashable
    address: int
    shape: Shape
    strides: Shape
    itemsize: int

    def phantom(self) -> NDArray[Any]:
        """An array with these addresses, which must never be read."""
        where = {"data": (self.address, True), "shape": self.shape, "strides": self.strides, "version": 3}
        return np.asarray(SimpleNamespace(__array_interface__={**where, "typestr": f"|V{self.itemsize}"}))

    def span(self) -> range:
        reaches = [(size - 1) * stride for size, stride in zip(self.shape, self.strides, strict=True)]
        low, high = sum(it for it in reaches if it < 0), sum(it for it in reaches if it > 0)
        return range(0) if 0 in self.shape else range(self.address + low, self.address + high + self.itemsize)

    def overlaps(self, other: "_Extent") -> bool:
        mine, its = self.span(), other.span()
        near = self.space == other.space and max(mine.start, its.start) < min(mine.stop, its.stop)
        return near and np.shares_memory(self.phantom(), other.phantom())

    def is_alike(self, other: "_Extent") -> bool:
        """Whether they have the same elements in the same order."""
        dense = self.phantom().flags.c_contiguous and other.phantom().flags.c_contiguous
        return self == other or (dense and self.span() == other.span())


def _address(tensor: Any) -> int | None:
    """None under a transform or `torch.compile`, where a tensor has no memory."""
    try:
        return None if type(tensor).__name__ in ("FakeTensor", "FunctionalTensor") else tensor.data_ptr()
    except RuntimeError:
        return None


def _extent(value: Any) -> _Extent:
    if isinstance(value, np.ndarray):
        return _Extent("cpu", value.ctypes.data, value.shape, value.strides, value.itemsize)
    size = value.element_size()
    if (address := _address(value)) is not None:
        space = str(value.device)
    else:  # A view still knows its base.
        space, address = str(id(value if value._base is None else value._base)), (1 + value.storage_offset()) * size
    return _Extent(
        space, int(address), tuple(map(int, value.shape)), tuple(size * int(step) for step in value.stride()), size
    )


def repeats_elements(shape: Sequence[int], strides: Sequence[int]) -> bool:
    """Whether several indices may lead to one element, as in a broadcast array."""
    reach = 0
    for stride, size in sorted((abs(stride), size) for size, stride in zip(shape, strides, strict=True) if size > 1):
        if stride <= reach and 0 not in shape:
            return True
        reach += stride * (size - 1)
    return False


def _may_overlap(a: Any, b: Any) -> bool:
    """A cheap bound."""
    if isinstance(a, np.ndarray) or isinstance(b, np.ndarray):
        return not (isinstance(a, np.ndarray) and isinstance(b, np.ndarray)) or np.may_share_memory(a, b)
    first, second = _address(a), _address(b)
    if first is None or second is None:
        return (a if a._base is None else a._base) is (b if b._base is None else b._base)
    return not (a.is_contiguous() and b.is_contiguous()) or max(first, second) < min(
        first + a.nbytes, second + b.nbytes
    )


def refuse_overlaps(values: Flat, written: Collection[str]) -> None:
    """Two writes to one place would lose one. What is only read is read first, as in NumPy's own operations in place;
    PyTorch's allow that only for the very same elements."""
    arrays = {path: value for path, value in values.items() if isinstance(value, np.ndarray) or is_tensor(value)}
    for path in arrays.keys() & written:
        for other, value in arrays.items():
            strict = other in written or (is_tensor(value) and is_tensor(arrays[path]))
            if other == path or not strict or not _may_overlap(arrays[path], value):
                continue
            mine, its = _extent(arrays[path]), _extent(value)
            if mine.overlaps(its) and (other in written or not mine.is_alike(its)):
                which = "both" if other in written else f"'{path}'"
                raise UsageError(f"'{path}' and '{other}' share memory, and the shader writes {which}; give it a copy")
