"""Carries what a shader wrote to the caller's arrays: all of it, exactly, or none."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._array import Array
from ._errors import UsageError
from ._host import Flat, as_numpy, holds_exactly, is_tensor
from ._native import Submission
from ._overlap import repeats_elements

_Received = NDArray[Any] | Callable[[], NDArray[Any]]


def is_writable(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return value.flags.writeable and (value.flags.c_contiguous or not repeats_elements(value.shape, value.strides))
    return is_tensor(value) and (value.is_contiguous() or not repeats_elements(value.shape, value.stride()))


def _narrowed(path: str, written: NDArray[Any], dtype: np.dtype[Any]) -> NDArray[Any]:
    with np.errstate(invalid="ignore", over="ignore"):
        result = written.astype(dtype)
    rounds = dtype.kind == "f" and written.dtype.kind == "f"
    if np.array_equal(np.isinf(result), np.isinf(written)) if rounds else holds_exactly(result, written):
        return result
    raise UsageError(f"the shader writes values to '{path}' that its {dtype} cannot hold; give it a wider type")


def _merged(path: str, value: Any, after: NDArray[Any], before: NDArray[Any] | None) -> NDArray[Any] | None:
    """The value's new contents, if it can have any. An element that the shader left alone keeps every digit."""
    old, writable = as_numpy(path, value), is_writable(value)
    if writable and old.dtype == after.dtype:
        return after
    bits = f"u{after.itemsize}"
    changed = after.view(bits) != (old.astype(after.dtype) if before is None else before).view(bits)
    if not writable and changed.any():
        raise UsageError(f"the shader writes to '{path}', which is no writable array")
    new = old.copy()
    new[changed] = _narrowed(path, after[changed], old.dtype)
    return new if writable else None


class Writes:
    """The device writes an ombre.array itself. For anything else it writes a copy."""

    __slots__ = ("_arrays", "_on_host", "_undo", "submission")

    def __init__(self, submission: Submission) -> None:
        self.submission = submission
        self._arrays: list[Array] = []
        self._on_host: list[tuple[str, Any, _Received, NDArray[Any] | None]] = []
        self._undo: list[tuple[Array, Array]] = []

    def to_array(self, array: Array) -> None:
        self._arrays.append(array)

    def to_host(self, path: str, value: Any, after: _Received, before: NDArray[Any] | None = None) -> None:
        """`after` is good once the submission has finished."""
        self._on_host.append((path, value, after, before))

    def begin(self, *, may_be_refused: bool = False) -> None:
        """Comes before anything is bound, since whatever holds an array's old contents gets other memory for them."""
        if self._on_host or may_be_refused:
            self._undo = [(array, self.submission.hold(array)) for array in self._arrays]
        for array in self._arrays:
            self.submission.prepare_to_change(array)

    def changes(self) -> Flat:
        """The new contents of the host's arrays, which `commit` cannot fail to store."""
        merged = (
            (path, _merged(path, value, after() if callable(after) else after, before))
            for path, value, after, before in self._on_host
        )
        return {path: new for path, new in merged if new is not None}

    def undo(self) -> None:
        submission = Submission(self.submission.device)
        for array, before in self._undo:
            submission.assign(array, before)
        submission.finish()


def commit(values: Flat, changes: Flat) -> None:
    """Outside any graph."""
    for path, new in changes.items():
        if is_tensor(values[path]):
            values[path].detach().copy_(sys.modules["torch"].from_numpy(np.array(new)))
        else:
            np.copyto(values[path], new)
