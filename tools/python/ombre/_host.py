"""Values on the host: Python's numbers, NumPy's arrays and PyTorch's tensors, alone or in dicts."""

import sys
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import UsageError

Shape = tuple[int, ...]
Flat = dict[str, Any]
"""Values by paths such as `light.color`."""


def flatten(items: Iterable[tuple[str, Any]], is_list: Callable[[str], bool]) -> Flat:
    """Most lists are arrays of numbers, and stay whole. `is_list` tells the paths of those that hold resources."""
    flat: Flat = {}
    for path, value in items:
        if isinstance(value, list | tuple) and is_list(path):
            flat |= flatten(((f"{path}[{index}]", part) for index, part in enumerate(value)), is_list)
        elif hasattr(value, "keys") and not hasattr(value, "__array__"):  # PyTorch's ParameterDict is no Mapping.
            flat |= flatten(((f"{path}.{key}", part) for key, part in value.items()), is_list)
        elif value is not None:
            flat[path] = value
    return flat


def nest(flat: Flat) -> dict[str, Any]:
    """Undoes `flatten`."""
    if not any("." in path or "[" in path for path in flat):
        return flat
    parts: dict[str, Flat] = {}
    for path, value in flat.items():
        name, _, rest = path.partition(".")
        parts.setdefault(name, {})[rest] = value
    tree: dict[str, Any] = {}
    for name, inner in parts.items():
        value = inner[""] if "" in inner else nest(inner)
        if name.endswith("]"):
            tree.setdefault(name.rpartition("[")[0], []).append(value)
        else:
            tree[name] = value
    return tree


def is_tensor(value: Any) -> bool:
    return "torch" in sys.modules and isinstance(value, sys.modules["torch"].Tensor)


def as_numpy(path: str, value: Any) -> NDArray[Any]:
    """A view where there can be one."""
    try:
        if is_tensor(value):
            value = (value.float() if value.dtype == sys.modules["torch"].bfloat16 else value).numpy(force=True)
        array = np.asarray(value)
    except (RuntimeError, TypeError, ValueError) as error:
        raise UsageError(f"'{path}' is no array: {error}") from None
    if array.dtype.kind not in "biuf":
        raise UsageError(f"'{path}' takes numbers, not {type(value).__name__} of {array.dtype}")
    return array


def converted(path: str, array: NDArray[Any], dtype: np.dtype[Any]) -> NDArray[Any]:
    """Contiguous, and of the type. Floats may be rounded, but nothing else may change."""
    if array.dtype == dtype:
        return np.asarray(array, order="C")
    if array.dtype.kind == "f" and dtype.kind != "f" and array.size > 0:
        raise UsageError(f"'{path}' takes {dtype}, not {array.dtype}")
    result = array.astype(dtype, order="C", copy=False)
    if dtype.kind != "f" and not np.array_equal(result, array):
        raise UsageError(f"'{path}' has values that {dtype} cannot hold")
    return result


def widened(array: NDArray[Any]) -> NDArray[Any]:
    """In 64 bits, which the runtime narrows with its own checks."""
    return array.astype({"f": np.float64, "u": np.uint64}.get(array.dtype.kind, np.int64), order="C")


def overwrite(path: str, value: Any, contents: NDArray[Any]) -> None:
    if is_tensor(value):
        value.detach().copy_(sys.modules["torch"].tensor(contents))
    elif isinstance(value, np.ndarray) and value.flags.writeable:
        np.copyto(value, contents, casting="unsafe")
    else:
        raise UsageError(f"the shader wrote to '{path}', which is no writable array")
