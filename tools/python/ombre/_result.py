"""Arrays of the caller's that take a call's results: `_result=`, and those that are given for `out` parameters."""

from typing import Any

import numpy as np

from . import _calling
from ._array import Array, recording
from ._errors import UsageError
from ._grid import Grid, grid
from ._host import Flat, as_numpy, is_tensor, needs_gradient
from ._leaves import Leaf
from ._native import Submission
from ._overlap import refuse_overlaps
from ._paths import flatten
from ._routine import Routine
from ._writes import is_writable


def _by_path(routine: Routine, result: Any) -> Flat:
    parts = (result,) if len(routine.results) == 1 else result
    if not isinstance(parts, tuple) or len(parts) != len(routine.results):
        raise UsageError(f"'_result' must be a tuple of {len(routine.results)}, like the result of '{routine.name}'")
    return flatten(zip(routine.results, parts, strict=True), {})


def take(routine: Routine, values: Flat, result: Any) -> Flat:
    """The destinations, by the paths of the outputs. Those among the values leave them."""
    destinations = {path: values.pop(path) for path in routine.outs if path in values}
    for path, destination in ({} if result is None else _by_path(routine, result)).items():
        if path not in routine.outputs or path in destinations:
            left = ", ".join(it for it in routine.outputs if it not in destinations)
            raise UsageError(f"'{path}' has no place in '_result', which may have {left or 'nothing'}")
        destinations[path] = destination
    return destinations


def _name(path: str) -> str:
    return "_result" + path.removeprefix("return") if path.partition(".")[0] == "return" else path


def call(routine: Routine, values: Flat, destinations: Flat) -> Any:
    """Their shape is that of each `call_id`."""
    for path, destination in destinations.items():
        _require_fit(routine, values, routine.outputs[path], destination)
    batch = max((routine.outputs[path].batch_of(it) for path, it in destinations.items()), key=len)
    for path, each in routine.inputs.items():
        if isinstance(values.get(path), Grid) and values[path].shape is None and batch:
            values[path] = grid(batch[-len(each.batch_of(values[path])) :])
    _require_room(routine, values, destinations)
    results = _by_path(routine, _calling.call(routine, values))
    for path, destination in destinations.items():
        _store(destination, results[path])
    return _calling.nested(routine.results, results | destinations)


def _require_fit(routine: Routine, values: Flat, leaf: Leaf, destination: Any) -> None:
    name = _name(leaf.path)
    if destination._read_only if isinstance(destination, Array) else not is_writable(destination):
        raise UsageError(f"'{name}' is no writable array")
    if isinstance(destination, Array):
        fits = destination.dtype == leaf.stored and destination.device is routine.device
    else:
        dtype = as_numpy(name, destination.new_empty(0) if is_tensor(destination) else destination).dtype
        fits = np.can_cast(leaf.dtype, dtype) and (dtype.kind != "f" or leaf.dtype.kind == "f")
    if not fits:
        raise UsageError(f"'{name}' cannot hold the result's {leaf.dtype}, or is on another device")
    followed = leaf.differentiable and any(map(needs_gradient, values.values()))
    if is_tensor(destination):
        from ._torch import require_writable

        require_writable(name, destination, followed)
    elif followed:
        raise UsageError(f"the result has a gradient, so '{name}' must be a tensor")


def _require_room(routine: Routine, values: Flat, destinations: Flat) -> None:
    written = {path: values[path] for path in routine.binding(values).written_paths}
    try:
        calls = np.broadcast_shapes(*(each.batch_of(values[path]) for path, each in routine.inputs.items()))
    except ValueError:
        return  # The call itself names the arguments.
    for path, destination in destinations.items():
        name, shape, expected = _name(path), tuple(destination.shape), calls + routine.outputs[path].shape
        if shape != expected:
            raise UsageError(f"'{name}' has the shape {shape}, not {expected}")
        if any(each is destination for each in written.values()):
            raise UsageError(f"the call writes '{name}' twice; give it an array of its own")
        written[name] = destination
    refuse_overlaps(written, written)


def _store(destination: Any, result: Any) -> None:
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
