"""Calls on PyTorch's tensors. This is imported only once a tensor has been seen.

Autograd sees a call as an operation that changes nothing, and gives the new contents of the buffers that it writes.
PyTorch's own `copy_` then stores those, so views, versions and refusals are PyTorch's.
"""

from typing import Any

import torch

from ._autograd import is_transformed
from ._binding import Binding
from ._errors import UsageError
from ._host import Flat, Levels, as_numpy, holds_tensor, needs_gradient
from ._native import Mode
from ._overlap import refuse_overlaps
from ._routine import Routine
from ._torch_operation import TorchOperation, to_tensor
from ._writes import is_writable


def call(routine: Routine, values: Flat) -> Flat:
    binding = routine.binding(values)
    tensors = _tensors_among(values, binding)
    followed = [path for path, tensor in tensors.items() if needs_gradient(tensor)]
    for path in followed:
        binding.require_gradient(path)
    written = {path: tensors[path] for path in binding.written_paths if path in tensors}
    if binding.written:
        refuse_overlaps(values, binding.written_paths)
        for path in binding.carriers if followed else ():
            if path not in written or not written[path].is_floating_point():
                raise UsageError(f"what the shader writes to '{path}' has a gradient, so it must be a tensor of floats")
        for path, tensor in written.items():
            require_writable(path, tensor, bool(followed) and path in binding.carriers)

    transformed = is_transformed()
    if followed or transformed:
        # These must outlive the changes that are made in place. Otherwise the snapshot on the device does that.
        for path in tensors.keys() & (binding.target_of if transformed else written).keys() - binding.blank_paths:
            tensors[path] = tensors[path].clone()
    others = {path: value for path, value in values.items() if path not in tensors}
    operation = TorchOperation(routine, Mode.PRIMAL, others, tensors)
    if followed or transformed:
        operation.follow()
    outputs = operation.apply(tensors)
    for path, tensor in written.items():
        tensor.copy_(outputs[path])
    return {path: outputs[path] for path in routine.outputs}


def _tensors_among(values: Flat, binding: Binding) -> Flat:
    """A list that holds tensors becomes one."""
    tensors = {}
    for path, value in values.items():
        if isinstance(value, torch.Tensor):
            tensors[path] = value
        elif holds_tensor(value):
            if path in binding.written_paths:
                raise UsageError(f"the shader writes to '{path}', which is a list; stack it into one tensor")
            tensors[path] = _stacked(path, value)
    return tensors


def _stacked(path: str, value: Any) -> Any:
    if isinstance(value, torch.Tensor):
        return value
    if not holds_tensor(value):
        return to_tensor(path, as_numpy(path, value).copy(), torch.device("cpu"))
    parts = [_stacked(path, part) for part in value]
    if not isinstance(value, Levels) and len(shapes := {tuple(part.shape) for part in parts}) > 1:
        raise UsageError(f"the elements of '{path}' have different shapes: {sorted(shapes)}")
    device = next(part.device for part, given in zip(parts, value, strict=True) if holds_tensor(given))
    return (torch.cat if isinstance(value, Levels) else torch.stack)([part.to(device) for part in parts])


def require_writable(path: str, tensor: Any, gets_gradient: bool) -> None:
    """What `copy_` would refuse, when it is too late to have written nothing."""
    base = tensor if tensor._base is None else tensor._base
    recorded = torch.is_grad_enabled() and (gets_gradient or tensor.requires_grad)
    if not is_writable(tensor):
        why = "several of its elements are one place in memory"
    elif tensor.is_inference() and not torch.is_inference_mode_enabled():
        why = "it was made in inference mode"
    elif recorded and ((base.is_leaf and base.requires_grad) or (tensor.is_leaf and tensor.requires_grad)):
        why = "it is a leaf that needs a gradient, or a view of one"
    elif recorded and base is not tensor and not _may_be_rebased(tensor):
        why = "it is one of several views that one operation gave, or a view that was made without autograd"
    else:
        return
    raise UsageError(f"the shader would change '{path}' in place, but {why}; clone it first")


def _may_be_rebased(view: Any) -> bool:
    return bool(torch._C._autograd._get_creation_meta(view) == torch._C._autograd.CreationMeta.DEFAULT)
