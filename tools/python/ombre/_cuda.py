"""Keeps CUDA tensors on the GPU. CUDA copies each into memory that Vulkan shares, and results stay in such memory."""

import warnings
import weakref
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch

from ._array import Array
from ._binding import Binding
from ._device import Device
from ._errors import DeviceError
from ._host import Flat
from ._leaves import Leaf
from ._native import Submission
from ._targets import Buffer

_linked: "weakref.WeakKeyDictionary[Device, Any]" = weakref.WeakKeyDictionary()
"""The same GPU as PyTorch knows it, or None."""


def stream_for(device: Device, home: Any) -> int | None:
    """PyTorch's current stream, if tensors from `home` can stay where they are."""
    if home.type != "cuda":
        return None
    if device not in _linked:
        try:
            _linked[device] = torch.device("cuda", device._link_to_cuda())
        except DeviceError as error:
            _linked[device] = None
            warnings.warn(f"CUDA tensors will travel through the host's memory, since {error}", stacklevel=2)
    return int(torch.cuda.current_stream(home).cuda_stream) if _linked[device] == home else None


def tensor_on(array: Array) -> Any:
    """On the very memory of an array that a submission on CUDA has made."""
    return torch.from_dlpack(array._on_cuda().__dlpack__())


def _type_to_stage(path: str, tensor: Any, leaves: Mapping[str, Leaf], binding: Binding) -> np.dtype[Any] | None:
    """None where the host must pack the numbers, or check that a conversion loses nothing."""
    target = binding.target_of.get(path)
    if target is None and path in leaves:
        dtype, exact = leaves[path].dtype, False
    elif isinstance(target, Buffer) and target.only_path and target.dtype and path not in binding.unwritten_paths:
        dtype, exact = target.dtype, target in binding.written
    else:
        return None
    if tensor.dtype == getattr(torch, dtype.name) or (dtype.kind == "f" and tensor.is_floating_point() and not exact):
        return leaves[path].stored if target is None else dtype
    return None


def staged(submission: Submission, tensors: Flat, home: Any, leaves: Mapping[str, Leaf], binding: Binding) -> Flat:
    """With an ombre.array in the place of each tensor that need not go through the host."""
    values = tensors.copy()
    for path, tensor in tensors.items():
        dtype = _type_to_stage(path, tensor, leaves, binding) if tensor.device == home else None
        if dtype is not None:
            values[path] = submission.allocate(tensor.shape, dtype, False)
            tensor_on(values[path]).copy_(tensor.detach())
    return values
