"""Values on the host: Python's numbers, NumPy's arrays and PyTorch's tensors, alone or in dicts."""

import sys
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import UsageError

Shape = tuple[int, ...]
Flat = dict[str, Any]
"""Values by paths such as `light.color`."""


def flatten(items: Iterable[tuple[str, Any]]) -> Flat:
    flat: Flat = {}
    for path, value in items:
        if isinstance(value, Mapping):
            flat |= flatten((f"{path}.{key}", part) for key, part in value.items())
        elif value is not None:
            flat[path] = value
    return flat


def nest(flat: Flat) -> dict[str, Any]:
    tree: dict[str, Any] = {}
    for path, value in flat.items():
        *parents, name = path.split(".")
        node = tree
        for parent in parents:
            node = node.setdefault(parent, {})
        node[name] = value
    return tree


def is_tensor(value: Any) -> bool:
    return "torch" in sys.modules and isinstance(value, sys.modules["torch"].Tensor)


def as_numpy(path: str, value: Any) -> NDArray[Any]:
    """A view where there can be one."""
    if is_tensor(value):
        value = value.detach().cpu().resolve_neg()
        value = (value.float() if value.dtype == sys.modules["torch"].bfloat16 else value).numpy()
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise UsageError(f"'{path}' is no array: {error}") from None
    if array.dtype.kind not in "biuf":
        raise UsageError(f"'{path}' takes numbers, not {type(value).__name__} of {array.dtype}")
    return array


def converted(path: str, array: NDArray[Any], dtype: np.dtype[Any]) -> NDArray[Any]:
    """Contiguous, and of the type. Floats may be rounded, but nothing else may change."""
    if array.dtype.kind == "f" and dtype.kind != "f":
        raise UsageError(f"'{path}' takes {dtype}, not {array.dtype}")
    result = array.astype(dtype, order="C", copy=False)
    if dtype.kind != "f" and array.dtype != dtype and not np.array_equal(result, array):
        raise UsageError(f"'{path}' has values that {dtype} cannot hold")
    return result


def widened(array: NDArray[Any]) -> NDArray[Any]:
    """In 64 bits, which the runtime narrows with its own checks."""
    return array.astype({"f": np.float64, "u": np.uint64}.get(array.dtype.kind, np.int64), order="C")


def batch_of(path: str, shape: Shape, element: Shape) -> Shape:
    """The dimensions in front of an element's own."""
    rank = len(shape) - len(element)
    if rank < 0 or shape[rank:] != element:
        raise UsageError(f"'{path}' has the shape {shape}, which must end in {element}")
    return shape[:rank]


def overwrite(path: str, value: Any, contents: NDArray[Any]) -> None:
    if is_tensor(value):
        value.detach().copy_(sys.modules["torch"].tensor(contents))
    elif isinstance(value, np.ndarray) and value.flags.writeable:
        np.copyto(value, contents, casting="unsafe")
    else:
        raise UsageError(f"the shader wrote to '{path}', which is no writable array")
