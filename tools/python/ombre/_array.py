"""Arrays that stay on a device."""

import math
import operator
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _native
from ._device import Device, default_device
from ._errors import UsageError
from ._host import Shape, as_numpy, converted, is_tensor, needs_gradient
from ._native import Submission

if TYPE_CHECKING:
    from ._tape import Tape

recording: "ContextVar[Tape | None]" = ContextVar("recording", default=None)
open_tapes: "list[Tape]" = []
"""Those of every thread."""

_DLPACK_CPU = (1, 0)
_NARROWED = {"float64": "float32", "int64": "int32", "uint64": "uint32", "bool": "uint32"}


def _method(name: str, *, reflected: bool = False) -> Callable[..., Any]:
    """One of `_arithmetic`, which is built on calls, as calls are on this file."""

    def method(self: "Array", /, *others: Any, **options: Any) -> Any:
        from . import _arithmetic

        return getattr(_arithmetic, name)(*((*others, self) if reflected else (self, *others)), **options)

    return method


def _in_place(operation: Callable[[Any, Any], Any]) -> Callable[["Array", Any], "Array"]:
    def method(self: "Array", other: Any) -> "Array":
        self[...] = operation(self, other)
        return self

    return method


def _on_host(comparison: Callable[[Any, Any], Any]) -> Callable[["Array", Any], Any]:
    return lambda self, other: comparison(self.numpy(), other.numpy() if isinstance(other, Array) else other)


class Array(_native.Array):
    """An array in a device's memory. A function that is given one gives its results as such too."""

    __slots__ = ()
    __array_priority__ = 100  # So `ndarray - Array` is ours too.

    __add__, __radd__, __iadd__ = _method("add"), _method("add", reflected=True), _in_place(operator.add)
    __sub__, __rsub__, __isub__ = _method("subtract"), _method("subtract", reflected=True), _in_place(operator.sub)
    __mul__, __rmul__, __imul__ = _method("multiply"), _method("multiply", reflected=True), _in_place(operator.mul)
    __truediv__, __rtruediv__ = _method("divide"), _method("divide", reflected=True)
    __itruediv__ = _in_place(operator.truediv)
    __pow__, __rpow__, __ipow__ = _method("power"), _method("power", reflected=True), _in_place(operator.pow)
    __neg__, __abs__ = _method("negate"), _method("absolute")
    __getitem__, __setitem__ = _method("gather"), _method("scatter")
    __lt__, __le__, __gt__, __ge__ = map(_on_host, (operator.lt, operator.le, operator.gt, operator.ge))
    __eq__, __ne__ = map(_on_host, (operator.eq, operator.ne))
    __hash__ = object.__hash__

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def copy(self) -> "Array":
        """In memory of its own, which may be written even if this is a slice."""
        result: Array = self[...]
        result._read_only = False
        return result

    __copy__ = copy

    def __deepcopy__(self, memo: Any) -> "Array":
        return self.copy()

    def __reduce__(self) -> tuple[Any, ...]:
        """It is unpickled on the default device."""
        return array, (self.numpy(), self.dtype)

    def sum(self, axis: int | Sequence[int] | None = None, keepdims: bool = False) -> "Array":
        """Of all elements, or along some axes. It is summed in a tree."""
        from ._arithmetic import reduce

        return reduce(self, axis, keepdims, averages=False)

    def mean(self, axis: int | Sequence[int] | None = None, keepdims: bool = False) -> "Array":
        from ._arithmetic import reduce

        return reduce(self, axis, keepdims, averages=True)

    def reshape(self, *shape: Any) -> "Array":
        """A view of the same memory. One size may be -1."""
        try:
            sizes = np.broadcast_to(np.uint8(), self.size).reshape(*shape).shape
        except (TypeError, ValueError) as error:
            raise UsageError(error) from None
        return self._reshaped(sizes)  # type: ignore[no-any-return]

    def __len__(self) -> int:
        if not self.shape:
            raise UsageError("an array without axes has no length")
        return self.shape[0]

    def __bool__(self) -> bool:
        return bool(self.numpy())

    def item(self) -> Any:
        return self.numpy().item()

    def __float__(self) -> float:
        return float(self.item())

    def __int__(self) -> int:
        return int(self.item())

    def __format__(self, form: str) -> str:
        return format(self.item(), form) if form else repr(self)

    def numpy(self) -> NDArray[Any]:
        """A copy on the host, which no tape follows."""
        submission = Submission(self.device)
        result: NDArray[Any] = submission.fetch(self)
        submission.finish()
        return result

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        self._leave_tape()
        return np.asarray(self.numpy(), dtype)

    def __array_function__(self, function: Any, types: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """NumPy's functions work on copies on the host."""
        copies = tuple(np.asarray(it) if isinstance(it, Array) else it for it in args)
        return np.empty(0).__array_function__(function, (np.ndarray,), copies, kwargs)

    def __dlpack_device__(self) -> tuple[int, int]:
        return _DLPACK_CPU

    def __dlpack__(self, *, copy: bool | None = None, **options: Any) -> Any:
        """Its own memory, where the host can reach that. Otherwise a copy, unless `copy` is False."""
        self._leave_tape()
        if copy or self._read_only or not self._is_mapped:
            if copy is False:
                raise BufferError("this array is read-only or out of the host's reach, so it can give only a copy")
            return self.numpy().__dlpack__(**options)
        submission = Submission(self.device)
        host = submission.share(self)
        submission.finish()
        return host.__dlpack__(**options)

    def _leave_tape(self) -> None:
        if (tape := recording.get()) is not None:
            tape._record_exit(self)

    def __repr__(self) -> str:
        return f"ombre.Array(shape={self.shape}, dtype={self.dtype}, device={self.device})"


_native.set_array_type(Array)


def accept(submission: Submission, path: str, array: Array, dtype: np.dtype[Any] | None = None) -> Array:
    if array.device is not submission.device:
        raise UsageError(f"'{path}' is on another device")
    if dtype is not None and array.dtype != dtype:
        raise UsageError(f"'{path}' takes {dtype}, not {array.dtype}; give ombre.array that dtype")
    return array


def array(values: Any, dtype: DTypeLike | None = None, device: Device | None = None) -> Array:
    """Copies values to a device. Unless a type is given, 64-bit numbers become 32-bit ones, and booleans uint32."""
    if needs_gradient(values):
        raise UsageError("an ombre.array is no part of PyTorch's graph; pass the tensor itself to a call, or detach it")
    host = as_numpy("values", values)
    stored = np.dtype(_NARROWED.get(host.dtype.name, host.dtype.name) if dtype is None else dtype).newbyteorder("=")
    submission = Submission(device or default_device())
    result: Array = submission.upload(converted("values", host, stored))
    submission.finish()
    return result


def zeros(shape: int | Sequence[int], dtype: DTypeLike = np.float32, device: Device | None = None) -> Array:
    try:
        sizes: Shape = np.broadcast_to(np.zeros((), dtype), shape).shape
    except (TypeError, ValueError) as error:
        raise UsageError(f"there is no array of the shape {shape} and the type {dtype}: {error}") from None
    submission = Submission(device or default_device())
    result: Array = submission.allocate(sizes, np.dtype(dtype), True)
    submission.finish()
    return result


def from_dlpack(values: Any, *, device: Device | None = None, copy: bool | None = None) -> Array:
    """On the same memory, if the device can use that. Otherwise a copy, unless `copy` is False."""
    try:
        on_host = tuple(values.__dlpack_device__()) == _DLPACK_CPU
        host = np.from_dlpack(values) if on_host or needs_gradient(values) else as_numpy("values", values)
    except (AttributeError, BufferError, RuntimeError) as error:
        raise UsageError(f"cannot take a {type(values).__name__} through DLPack: {error}") from None
    host = as_numpy("values", values if on_host and is_tensor(values) else host)  # Older exporters count as read-only.
    submission = Submission(device or default_device())
    shared: Array | None = submission.borrow(host) if on_host and not copy and host.flags.c_contiguous else None
    if shared is None and copy is False:
        raise BufferError("only a CPU device shares memory, and only that of a contiguous array at a multiple of 16")
    return array(host, host.dtype, device) if shared is None else shared
