"""`_result=`: an array of the caller's that takes a call's result."""

from typing import Any

import numpy as np

from ._array import Array, recording
from ._errors import UsageError
from ._grid import Grid, grid
from ._host import Flat, as_numpy, is_tensor, needs_gradient
from ._native import Submission
from ._overlap import refuse_overlaps
from ._routine import Routine
from ._writes import is_writable


def prepare(routine: Routine, values: Flat, destination: Any) -> None:
    """Refuses what could not take the result, and lets its shape be that of each `call_id`."""
    leaf = routine.outputs.get("return")
    if leaf is None or len(routine.outputs) > 1:
        raise UsageError(f"'_result' is for a function whose only result is one array, which '{routine.name}' is not")
    if destination._read_only if isinstance(destination, Array) else not is_writable(destination):
        raise UsageError("'_result' is no writable array")
    if isinstance(destination, Array):
        fits = destination.dtype == leaf.stored and destination.device is routine.device
    else:
        dtype = as_numpy("_result", destination.new_empty(0) if is_tensor(destination) else destination).dtype
        fits = np.can_cast(leaf.dtype, dtype) and (dtype.kind != "f" or leaf.dtype.kind == "f")
    if not fits:
        raise UsageError(f"'_result' cannot hold the result's {leaf.dtype}, or is on another device")

    shape, batch = tuple(destination.shape), leaf.batch_of(destination)
    for path, each in routine.inputs.items():
        if isinstance(values.get(path), Grid) and values[path].shape is None and batch:
            values[path] = grid(batch[-len(each.batch_of(values[path])) :])
    binding = routine.binding(values)
    try:
        calls = np.broadcast_shapes(*(each.batch_of(values[path]) for path, each in routine.inputs.items()))
    except ValueError:
        return  # The call itself names the arguments.
    if shape != calls + leaf.shape:
        raise UsageError(f"'_result' has the shape {shape}, not {calls + leaf.shape}")
    written = {path: values[path] for path in binding.written_paths}
    refuse_overlaps(written | {"_result": destination}, ["_result", *written])
    if any(each is destination for each in written.values()):
        raise UsageError("'_result' is a buffer that the shader writes too; give it an array of its own")
    followed = leaf.differentiable and any(map(needs_gradient, values.values()))
    if is_tensor(destination):
        from ._torch import require_writable

        require_writable("_result", destination, followed)
    elif followed:
        raise UsageError("the result has a gradient, so '_result' must be a tensor")


def store(destination: Any, result: Any) -> Any:
    if isinstance(destination, Array) and recording.get() is not None:
        destination[...] = result
    elif isinstance(destination, Array):
        submission = Submission(destination.device)
        submission.prepare_to_change(destination)
        if not isinstance(result, Array):
            result = submission.upload(np.asarray(as_numpy("_result", result), destination.dtype, order="C"))
        submission.assign(destination, result)
        submission.finish()
    elif is_tensor(destination):
        destination.copy_(result if is_tensor(result) else destination.new_tensor(np.asarray(result)))
    else:
        destination[...] = as_numpy("_result", result)
    return destination
