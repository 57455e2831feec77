"""An operation over one more axis, for the `vmap` of PyTorch or JAX."""

import copy
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

from ._array import Array
from ._errors import UsageError
from ._host import Flat, needs_gradient
from ._native import Mode
from ._operation import Operation
from ._writes import is_writable


def vmap(operation: Operation, given: Sequence[Any], axes: Sequence[int | None], size: int) -> Flat:
    """Every output has the new axis first."""
    routine, binding, library = operation.routine, operation.binding, operation.library
    tensors = dict(zip(operation.keys, given, strict=True))
    batched = {
        key: operation.moved_first(tensors[key], axis)
        for key, axis in zip(tensors, axes, strict=True)
        if axis is not None
    }
    for path in binding.written_paths if operation.mode is Mode.PRIMAL else ():
        if isinstance(operation.live.get(path), Array) or is_writable(operation.live.get(path)):
            raise UsageError(f"under vmap, '{path}' must be a tensor with the mapped axis, as the shader writes to it")
    operation.differentiable_among([key for key, tensor in tensors.items() if needs_gradient(tensor)])
    whole = (key.removeprefix(routine.prefix) in binding.target_of for key in (*batched, *operation.wanted))
    sees_axis = routine.native.asks_place or (not routine.group and routine.native.threads_meet())
    if not binding.written and not any(whole) and not sees_axis:
        return _as_broadcast(operation, tensors, batched, size)
    # A buffer is bound whole, and neither a wave nor a call's place may show the new axis, so each index takes a call.
    if size == 0:
        raise UsageError(f"'{routine.name}' cannot map its buffers over an empty axis")
    parts = [copy.copy(operation).apply(tensors | {key: it[i] for key, it in batched.items()}) for i in range(size)]
    return {key: library.stack([part[key] for part in parts]) for key in operation.outputs}


def _as_broadcast(operation: Operation, tensors: Flat, batched: Flat, size: int) -> Flat:
    routine = operation.routine
    derivatives = routine.inputs if operation.mode is Mode.FORWARD else routine.outputs
    leaves = routine.inputs | {routine.prefix + path: leaf for path, leaf in derivatives.items()}
    shapes = {key: it.shape[1:] for key, it in batched.items()}
    values = operation.others | tensors | {key: SimpleNamespace(shape=shape) for key, shape in shapes.items()}
    rank = max(len(leaf.batch_of(values[path])) for path, leaf in routine.inputs.items())
    # Each index has gradients of its own, and the calls must have every axis that a tangent has.
    for key in (*operation.wanted, *(key.removeprefix(routine.prefix) for key in shapes)):
        if key in routine.inputs and key not in batched:
            batched[key] = operation.library.broadcast_to(tensors[key], (size, *tensors[key].shape))
    padded = {
        key: it[(slice(None), *(None,) * (rank + len(leaves[key].shape) + 1 - it.ndim))] for key, it in batched.items()
    }
    operation = copy.copy(operation)
    operation.snapshot = None  # It is of a call without the new axis.
    outputs = operation.apply(tensors | padded)
    return outputs | {path: outputs[path].reshape(batched[path].shape) for path in operation.wanted}
