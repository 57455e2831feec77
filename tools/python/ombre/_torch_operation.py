"""An Operation on PyTorch's tensors."""

from collections.abc import Container, Sequence
from typing import Any

import numpy as np
import torch

from . import _autograd, _cuda
from ._array import Array
from ._call import Snapshot
from ._errors import UsageError
from ._host import Flat
from ._native import Mode, Submission
from ._operation import Operation
from ._routine import Routine

_CPU = torch.device("cpu")


def _is_widened(dtype: np.dtype[Any], wide: bool) -> bool:
    return dtype.kind == "u" and dtype.itemsize > 1 and not wide


def _takes_wide(dtype: np.dtype[Any], tensors: Flat) -> bool:
    return dtype.kind == "u" and dtype.itemsize == 8 and any(each.dtype == torch.uint64 for each in tensors.values())


def to_tensor(path: str, array: Any, device: Any, *, wide: bool = False) -> Any:
    """PyTorch can do little with unsigned integers of more than a byte, so they become int64, unless `wide`."""
    if type(array) is np.ndarray and array.dtype.kind == "f" and array.flags.c_contiguous and device == _CPU:
        return torch.from_numpy(array)
    tensor = _cuda.tensor_on(array) if type(array) is Array else torch.from_numpy(np.asarray(array, order="C"))
    if _is_widened(array.dtype, wide):
        tensor = tensor.to(torch.int64)
        if array.dtype.itemsize == 8 and (tensor < 0).any():
            raise UsageError(f"'{path}' has values that int64 cannot hold; give an argument the type torch.uint64")
    return tensor if tensor.device == device else tensor.to(device)


def _as_views(tensors: Flat, writable: Container[str]) -> Flat:
    """A shortcut for the commonest tensors, which then need no conversion."""
    try:
        return {
            path: it.numpy(force=True) if it.dtype is torch.float32 and it.is_cpu and path not in writable else it
            for path, it in tensors.items()
        }
    except (RuntimeError, TypeError):  # The conversion says which one is no array.
        return tensors


class TorchOperation(Operation):
    library = torch

    def moved_first(self, tensor: Any, axis: int) -> Any:
        return tensor.movedim(axis, 0)  # Its alias `moveaxis` fails under another vmap.

    def __init__(self, routine: Routine, mode: Mode, others: Flat, tensors: Flat, wanted: Sequence[str] = ()) -> None:
        super().__init__(routine, mode, others, tensors, wanted)
        self._devices = {key: tensor.device for key, tensor in tensors.items()}
        self._home = self._devices[self.keys[0]]
        """Where the results go."""

    def apply(self, tensors: Flat) -> Flat:
        return _autograd.apply(self, tensors)

    def _submission(self) -> Submission:
        return Submission(self.routine.device, _cuda.stream_for(self.routine.device, self._home))

    def _sent(self, submission: Submission, tensors: Flat, derivatives_of: Mode = Mode.PRIMAL) -> Flat:
        if not submission.is_on_cuda:
            return _as_views(tensors, self.binding.writable_paths)
        leaves = self.routine.outputs if derivatives_of is Mode.BACKWARD else self.routine.inputs
        return _cuda.staged(submission, tensors, self._home, leaves, self.binding)

    def _output(self, key: str, array: Any, given: Flat) -> Any:
        """New contents are like the old."""
        if self.mode is Mode.BACKWARD or key not in self.routine.outputs:
            return to_tensor(key, array, self._devices[key], wide=True).to(given[key].dtype)
        tensor = to_tensor(key, array, self._home, wide=_takes_wide(array.dtype, given))
        return tensor.bool() if key in self.routine.booleans else tensor

    def empty_outputs(self, given: Sequence[Any]) -> list[Any]:
        """Tensors like those that `run` gives."""
        tensors = dict(zip(self.keys, given, strict=True))

        def empty(key: str, shape: Sequence[int], dtype: np.dtype[Any] | None) -> Any:
            if dtype is None:
                return tensors[key].new_empty(shape)
            name = "int64" if _is_widened(dtype, _takes_wide(dtype, tensors)) else dtype.name
            return given[0].new_empty(shape, dtype=getattr(torch, name))

        return [empty(key, *it) for key, it in zip(self.outputs, self.describe_outputs(tensors), strict=True)]

    def gradients(self, snapshot: Snapshot, seeds: Flat, wanted: Sequence[str]) -> Flat:
        """Of the call, where nothing will differentiate them."""
        submission = self._submission()
        arrays = snapshot.backward(self._sent(submission, seeds, Mode.BACKWARD), wanted, submission)
        return {path: to_tensor(path, arrays[path], self._devices[path]) for path in wanted}
