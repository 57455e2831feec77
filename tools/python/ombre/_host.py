"""Values on the host: Python's numbers, NumPy's arrays and PyTorch's tensors, alone or in containers."""

import array
import sys
from collections.abc import Iterable, Set
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import UsageError
from ._native import Array

Shape = tuple[int, ...]
Flat = dict[str, Any]
"""Values by paths such as `light.color`."""

_NUMBERS = frozenset((float, int, bool))
_NO_SEQUENCES = (str, bytes, bytearray, memoryview, array.array, range, Set)


class Levels(list[Any]):
    """The mip levels of a texture, as rows of texels. They go end to end in one buffer."""

    def __init__(self, path: str, levels: Iterable[Any], element: Shape) -> None:
        arrays = [as_any_array(path, level) for level in levels]
        super().__init__(level.reshape(-1, *element) for level in arrays)
        self.element = element
        self._shapes = [level.shape for level in arrays]

    def split(self, whole: Any) -> list[NDArray[Any]]:
        parts = np.split(np.asarray(whole), np.cumsum([len(rows) for rows in self])[:-1])
        return [part.reshape(shape) for part, shape in zip(parts, self._shapes, strict=True)]


def is_tensor(value: Any) -> bool:
    return "torch" in sys.modules and isinstance(value, sys.modules["torch"].Tensor)


def is_weak(value: Any) -> bool:
    """Whether it is one of Python's own numbers, or stands for one in a trace. Such a value has no type of its own."""
    return not hasattr(value, "dtype") or getattr(value, "weak_type", False)


def is_compiling() -> bool:
    """Whether `torch.compile` is following this very code."""
    return "torch" in sys.modules and bool(sys.modules["torch"].compiler.is_dynamo_compiling())


def is_sequence(value: Any) -> bool:
    """Whether it is a list or the like, whose elements could be anything."""
    if hasattr(value, "__array__") or hasattr(value, "shape") or hasattr(value, "keys"):
        return False
    return isinstance(value, Iterable) and not isinstance(value, _NO_SEQUENCES)


def holds_tensor(value: Any) -> bool:
    if is_tensor(value):
        return True
    if "torch" not in sys.modules or not is_sequence(value):
        return False
    return not _NUMBERS.issuperset(map(type, value)) and any(map(holds_tensor, value))


def holds_jax_array(value: Any) -> bool:
    """Or what stands for one under a transform."""
    if (jax := sys.modules.get("jax")) is None:
        return False
    if isinstance(value, (jax.Array, jax.Ref)):
        return True
    return is_sequence(value) and not _NUMBERS.issuperset(map(type, value)) and any(map(holds_jax_array, value))


def needs_gradient(value: Any) -> bool:
    """Whether PyTorch is following it, or a tensor within it, in either mode."""
    if not is_tensor(value):
        return holds_tensor(value) and any(map(needs_gradient, value))
    torch = sys.modules["torch"]
    if value.requires_grad and torch.is_grad_enabled():
        return True
    forward = torch.autograd.forward_ad
    if forward._current_level < 0:
        return False
    while torch._C._functorch.is_batchedtensor(value):  # Which unpack_dual does not take.
        value = torch._C._functorch.get_unwrapped(value)
    return forward.unpack_dual(value).tangent is not None


def as_any_array(path: str, value: Any) -> Any:
    """One that gradients may follow stays as it is."""
    return value if isinstance(value, Array) or is_tensor(value) or holds_jax_array(value) else as_numpy(path, value)


def as_numpy(path: str, value: Any) -> NDArray[Any]:
    """A view where there can be one."""
    try:
        result = value if type(value) is np.ndarray else _to_numpy(value)
    except (OverflowError, RuntimeError, TypeError, ValueError) as error:
        raise UsageError(f"'{path}' is no array: {error}") from None
    if result.dtype.kind not in "biuf":
        raise UsageError(f"'{path}' takes numbers, not {type(value).__name__} of {result.dtype}")
    return result


def _to_numpy(value: Any) -> NDArray[Any]:
    if is_tensor(value):
        value = (value.float() if value.dtype is sys.modules["torch"].bfloat16 else value).numpy(force=True)
    elif isinstance(value, Levels):
        value = np.concatenate([_to_numpy(rows) for rows in value])
    elif type(value) not in _NUMBERS and holds_tensor(value):
        value = [_to_numpy(part) for part in value]
    return np.asarray(value)


def shape_of(path: str, value: Any) -> Shape:
    if hasattr(value, "shape"):
        return tuple(value.shape)
    if (holds_tensor(value) or holds_jax_array(value)) and not isinstance(value, Levels):
        return (len(value), *shape_of(path, next(iter(value))))
    return as_numpy(path, value).shape


def converted(path: str, values: NDArray[Any], dtype: np.dtype[Any]) -> NDArray[Any]:
    """Contiguous, and of the type. Floats may be rounded, but nothing else may change."""
    if values.dtype == dtype:
        return np.asarray(values, order="C")
    if values.dtype.kind == "f" and dtype.kind != "f" and values.size > 0:
        raise UsageError(f"'{path}' takes {dtype}, not {values.dtype}")
    result = values.astype(dtype, order="C", copy=False)
    if dtype.kind != "f" and not holds_exactly(result, values):
        raise UsageError(f"'{path}' has values that {dtype} cannot hold")
    return result


def holds_exactly(cast: NDArray[Any], original: NDArray[Any]) -> bool:
    """Comparing them as they are would round both to a common type."""
    with np.errstate(invalid="ignore", over="ignore"):
        return np.array_equal(cast.astype(original.dtype), original) and np.array_equal(cast, original)


def widened(values: NDArray[Any]) -> NDArray[Any]:
    """A copy in 64 bits, which the runtime narrows with its own checks."""
    return values.astype({"f": np.float64, "u": np.uint64}.get(values.dtype.kind, np.int64), order="C")
