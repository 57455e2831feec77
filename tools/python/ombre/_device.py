"""Devices, arrays that stay on them, and the traffic between them and the host."""

import functools
import os
import sys
import threading
import warnings
import weakref
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _native
from ._errors import DeviceError, UsageError
from ._host import Shape, as_numpy, converted, needs_gradient


class Device:
    """A Vulkan device, by its index in `devices()` or part of its name. By default, OMBRE_DEVICE or the best."""

    def __init__(self, which: int | str = "", *, validate: bool = False) -> None:
        self._native = _native.Device(str(which), validate, threading.main_thread().ident or 0)
        self._process = os.getpid()
        self._addressed: weakref.WeakSet[Array] = weakref.WeakSet()
        """The arrays that have been behind a pointer. A shader may have stored it, and so reach them unasked."""
        self._changes_to_addressed = 0

    @property
    def name(self) -> str:
        return self._native.name

    def wait(self) -> None:
        """Finishes the calls so far. Reading an array does so too, so this is for timing."""
        submission = Submission(self)
        submission.work.hurry()
        submission.finish()

    def __repr__(self) -> str:
        return f"ombre.Device({self.name!r})"


def devices() -> list[str]:
    """The names of the devices."""
    return _native.device_names()


@functools.cache
def default_device() -> Device:
    return Device()


class Array:
    """An array in a device's memory. A function that is given one gives its results as such too."""

    __slots__ = ("__weakref__", "_device", "_dtype", "_held", "_native")

    def __init__(self, native: _native.Array, dtype: np.dtype[Any], device: Device) -> None:
        self._native = native
        self._dtype = dtype
        self._device = device
        self._held: weakref.ref[Array] | None = None

    def _hold(self) -> "Array":
        """Its contents as they are now. They share its memory until it is about to change."""
        held = self._held() if self._held else None
        if held is None:
            held = Array(self._native, self._dtype, self._device)
            self._held = weakref.ref(held)
        return held

    def _prepare_to_change(self) -> None:
        if self in self._device._addressed:
            self._device._changes_to_addressed += 1
        held = self._held() if self._held else None
        if held is not None:
            submission = Submission(self._device)
            copy = submission.work.copy(self._native)
            submission.finish()
            held._native = copy
        self._held = None

    @property
    def shape(self) -> Shape:
        return self._native.shape

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._dtype

    @property
    def device(self) -> Device:
        return self._device

    def numpy(self) -> NDArray[Any]:
        """A copy on the host."""
        submission = Submission(self._device)
        result = submission.fetch(self._native, self._dtype)
        submission.finish()
        return result

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self.numpy(), dtype)

    def __repr__(self) -> str:
        return f"ombre.Array(shape={self.shape}, dtype={self.dtype}, device={self.device})"


_NARROWED = {"float64": "float32", "int64": "int32", "uint64": "uint32", "bool": "uint32"}


def array(values: Any, dtype: DTypeLike | None = None, device: Device | None = None) -> Array:
    """Copies values to a device. Unless a type is given, 64-bit numbers become 32-bit ones, and booleans uint32."""
    if needs_gradient(values):
        raise UsageError("an ombre.array is no part of PyTorch's graph; pass the tensor itself to a call, or detach it")
    host = as_numpy("values", values)
    stored = np.dtype(_NARROWED.get(host.dtype.name, host.dtype.name) if dtype is None else dtype).newbyteorder("=")
    submission = Submission(device or default_device())
    result = submission.upload(converted("values", host, stored))
    submission.finish()
    return result


class Submission:
    """What one call does on the device."""

    __slots__ = ("device", "work")

    def __init__(self, device: Device) -> None:
        if device._process != os.getpid():  # The driver's threads are gone, so a call would never end.
            raise DeviceError("a device does not survive a fork; start processes by 'spawn'")
        self.device = device
        self.work = _native.Work(device._native)

    def accept(self, path: str, array: Array, dtype: np.dtype[Any] | None = None) -> Array:
        if array._device is not self.device:
            raise UsageError(f"'{path}' is on another device")
        if dtype is not None and array._dtype != dtype:
            raise UsageError(f"'{path}' takes {dtype}, not {array.dtype}; give ombre.array that dtype")
        return array

    def upload(self, host: NDArray[Any]) -> Array:
        return Array(self.work.upload(host), host.dtype, self.device)

    def allocate(self, shape: Shape, dtype: np.dtype[Any], *, cleared: bool) -> Array:
        return Array(self.work.allocate(shape, dtype.itemsize, cleared), dtype, self.device)

    def copy(self, array: Array) -> Array:
        return Array(self.work.copy(array._native), array.dtype, self.device)

    def fetch(self, array: _native.Array, dtype: np.dtype[Any]) -> NDArray[Any]:
        """A copy that is filled once this has finished."""
        result = np.empty(array.shape, dtype)
        self.work.download(array, result)
        return result

    def finish(self) -> None:
        if printed := self.work.run():
            text, dropped = printed
            sys.stdout.write(text.decode(errors="replace"))
            if dropped:
                warnings.warn(f"{dropped} calls of printf were dropped for want of room", stacklevel=2)
