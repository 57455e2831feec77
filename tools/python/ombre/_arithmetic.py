"""What an `ombre.array` can do by itself, as ordinary calls of `_arithmetic.slang`, which a tape can follow."""

import functools
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ._array import Array, zeros
from ._device import Device
from ._errors import UsageError
from ._grid import Grid, grid
from ._host import Shape, shape_of
from ._inference import scalar_name
from ._module import Module, load


class _OutOfRange(UsageError, IndexError):
    pass


def _wide(dtype: np.dtype[Any]) -> np.dtype[Any]:
    return dtype if dtype.itemsize >= 4 or dtype.kind == "b" else np.dtype(f"{dtype.kind}4")


@functools.lru_cache(32)
def kernels(device: Device, dtype: np.dtype[Any]) -> Module:
    if dtype.kind == "b":
        raise UsageError("an array of booleans has no arithmetic")
    name = scalar_name(dtype.name)
    macros = {"T": name, "Wide": scalar_name(_wide(dtype).name), "FLOATS": dtype.kind == "f"}
    return load(Path(__file__).with_suffix(".slang"), macros=macros, device=device)


def _elementwise(name: str, *operands: Any) -> Any:
    first = operands[0] if type(operands[0]) is Array else operands[1]
    if name in ("divide", "power") and first.dtype.kind != "f":
        raise UsageError(f"'{name}' takes floats, not {first.dtype}")
    return kernels(first.device, first.dtype)[name](*operands)


add, subtract, multiply, divide, negate, absolute = (
    functools.partial(_elementwise, name) for name in ("add", "subtract", "multiply", "divide", "negate", "absolute")
)


def power(base: Array, exponent: Any) -> Any:
    """A whole number as the exponent is worked out by products, which integers can take too."""
    if not isinstance(exponent, int | float | np.number) or not float(exponent).is_integer():
        return _elementwise("power", base, exponent)
    times = int(exponent)
    if times < 0:
        return narrowed(power(1 / widened(base), -times), base.dtype)
    if times < 2:
        return base * 1 if times == 1 else zeros(base.shape, base.dtype, base.device) + 1
    root = base if times < 4 else power(base, times // 2)
    return root * root * base if times % 2 else root * root


def widened(array: Array) -> Array:
    """To 32 bits at least."""
    return array if array.dtype == _wide(array.dtype) else _elementwise("widen", array)


def narrowed(array: Array, dtype: np.dtype[Any]) -> Array:
    """Undoes that for floats. A sum of integers might not fit."""
    return array if array.dtype == dtype or dtype.kind != "f" else kernels(array.device, dtype).narrow(array)


def reduce(array: Array, axis: int | Sequence[int] | None, keepdims: bool, *, averages: bool) -> Array:
    shape, rank = array.shape, len(array.shape)
    listed = range(rank) if axis is None else axis if isinstance(axis, Sequence) else [axis]
    axes = {each % rank for each in listed if -rank <= each < rank}
    if len(axes) != len(listed):
        raise _OutOfRange(f"an array of the shape {shape} has no axis {axis}")
    if averages and array.dtype.kind != "f":
        raise UsageError(f"'mean' takes floats, not {array.dtype}")
    total, sizes = widened(array), list(shape)
    if len(axes) == rank:
        total = _sum_middle(total, 1, math.prod(shape), 1)
    else:
        for each in axes:
            total = _sum_middle(total, math.prod(sizes[:each]), sizes[each], math.prod(sizes[each + 1 :]))
            sizes[each] = 1
    if averages:
        total = total / math.prod(shape[each] for each in axes)
    kept = [1 if index in axes else size for index, size in enumerate(shape) if keepdims or index not in axes]
    return narrowed(total, array.dtype)._reshaped(kept)  # type: ignore[no-any-return]


def _sum_middle(array: Array, outer: int, count: int, inner: int) -> Any:
    module = kernels(array.device, array.dtype)
    while True:
        runs = max(-(-count // module.kRun), 1)
        array, count = module.sumRun(array, grid((outer, runs, inner)), count, inner), runs
        if count == 1:
            return array


def _places(array: Array, key: Any) -> tuple[Shape, Grid]:
    """The shape of a slice, and a grid whose components add up to the index of each of its elements."""
    parts = key if isinstance(key, tuple) else (key,)
    if not all(it is None or it is ... or type(it) in (int, slice) or isinstance(it, np.integer) for it in parts):
        raise UsageError(f"an ombre.array takes only integers and slices as indices, not {key!r}")
    # NumPy works it out on an array of bytes that is never read.
    steps = [math.prod(array.shape[axis + 1 :]) for axis in range(len(array.shape))]
    whole = np.lib.stride_tricks.as_strided(np.empty(1, np.uint8), array.shape, steps)
    try:
        view = whole[parts if ... in parts else (*parts, ...)]
    except (IndexError, TypeError, ValueError) as error:
        raise _OutOfRange(error) from None
    start = (view.ctypes.data - whole.ctypes.data, *(0,) * (view.ndim - 1))
    return view.shape, grid(view.shape or (1,), start=start, step=view.strides or (0,))


def gather(array: Array, key: Any) -> Any:
    shape, places = _places(array, key)
    copy = kernels(array.device, array.dtype)[f"gather<{len(places.steps)}>"](array, places)
    copy._read_only = True  # A write would not reach the whole array.
    return copy._reshaped(shape)


def scatter(array: Array, key: Any, value: Any) -> None:
    if array._read_only:
        raise UsageError("a slice or another read-only array cannot be changed; write `a[key] = a[key] + b` instead")
    shape, places = _places(array, key)
    given = shape_of("value", value)
    if len(given) > len(shape) or any(
        size not in (1, its) for size, its in zip(given[::-1], shape[::-1], strict=False)
    ):
        raise UsageError(f"a value of the shape {given} does not fit a slice of the shape {shape}")
    kernels(array.device, array.dtype)[f"scatter<{len(places.steps)}>"](array, places, value)
