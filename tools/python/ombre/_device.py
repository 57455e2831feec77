"""Devices, arrays that stay on them, and the traffic between them and the host."""

import functools
import math
import sys
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _native
from ._errors import UsageError
from ._host import Shape, as_numpy, converted


class Device:
    """A Vulkan device, by its index in `devices()` or part of its name. By default, OMBRE_DEVICE or the best."""

    def __init__(self, which: int | str = "", *, validate: bool = False) -> None:
        self._native = _native.Device(str(which), validate)

    @property
    def name(self) -> str:
        return self._native.name

    def __repr__(self) -> str:
        return f"ombre.Device({self.name!r})"


def devices() -> list[str]:
    """The names of the devices."""
    return _native.device_names()


@functools.cache
def default_device() -> Device:
    return Device()


@dataclass(frozen=True, eq=False)
class Array:
    """An array in a device's memory. A function that is given one gives its results as such too."""

    shape: Shape
    dtype: np.dtype[Any]
    device: Device
    _buffer: _native.Buffer = field(repr=False)

    def numpy(self) -> NDArray[Any]:
        """A copy on the host."""
        submission = Submission(self.device)
        result = submission.fetch(self._buffer, self.shape, self.dtype)
        submission.finish()
        return result

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self.numpy(), dtype)


def array(values: Any, dtype: DTypeLike | None = None, device: Device | None = None) -> Array:
    """Copies values to a device. Unless a type is given, 64-bit numbers become 32-bit ones, and booleans uint32."""
    host = as_numpy("values", values)
    narrow = {"float64": "float32", "int64": "int32", "uint64": "uint32", "bool": "uint32"}
    stored = np.dtype(dtype or narrow.get(host.dtype.name, host.dtype.name))
    submission = Submission(device or default_device())
    buffer = submission.batch.upload(converted("values", host, stored))
    submission.finish()
    return Array(host.shape, stored, submission.device, buffer)


class Submission:
    """One trip to the device."""

    def __init__(self, device: Device) -> None:
        self.device = device
        self.batch = _native.Batch(device._native)
        self.afterwards: list[Callable[[], None]] = []
        self._downloads: list[tuple[_native.Buffer, NDArray[Any]]] = []

    def buffer_of(self, path: str, array: Array, dtype: np.dtype[Any] | None = None) -> _native.Buffer:
        if array.device is not self.device:
            raise UsageError(f"'{path}' is on another device")
        if dtype is not None and array.dtype != dtype:
            raise UsageError(f"'{path}' takes {dtype}, not {array.dtype}; give ombre.array that dtype")
        return array._buffer

    def allocate(self, shape: Shape, dtype: np.dtype[Any], cleared: bool) -> Array:
        return Array(shape, dtype, self.device, self.batch.allocate(math.prod(shape) * dtype.itemsize, cleared))

    def fetch(self, buffer: _native.Buffer, shape: Shape, dtype: np.dtype[Any]) -> NDArray[Any]:
        """An array that holds the buffer once this has finished."""
        result = np.empty(shape, dtype)
        self._downloads.append((buffer, result if dtype.names is None else result.reshape(-1).view(np.uint8)))
        return result

    def finish(self) -> None:
        for buffer, target in self._downloads:
            self.batch.download(buffer, target)
        printed, dropped = self.batch.submit()
        if printed:
            sys.stdout.write(printed.decode(errors="replace"))
        if dropped:
            warnings.warn(f"{dropped} calls of printf were dropped for want of room", stacklevel=2)
        for step in self.afterwards:
            step()
