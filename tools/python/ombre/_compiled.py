"""A call within `torch.compile`.

Dynamo follows only `call`, which reduces the arguments to tensors and constants. `_in_graph` is then traced as ordinary
PyTorch code, in which each Operation is the custom operator `ombre::run`.
"""

import functools
from typing import Any

import numpy as np
import torch

from . import _calling
from ._array import Array
from ._function import Function
from ._grid import Grid
from ._host import Shape, is_sequence
from ._module import by_reading
from ._paths import fields_of

_GRID, _CLASS = "<grid>", "<class>"
_targets: list[Any] = []
_outputs: dict[int, tuple[tuple[str, ...], tuple[str, ...]]] = {}


@torch.compiler.assume_constant_result  # type: ignore[untyped-decorator]
def _key_of(reading: str, name: str | None, group: Shape) -> int:
    """Of a function, or without a name of `dispatch`."""
    module = by_reading[reading]
    _targets.append(module.dispatch if name is None else Function(module, name, group))
    return len(_targets) - 1


@torch.compiler.assume_constant_result  # type: ignore[untyped-decorator]
def _outputs_of(key: int) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The paths and roots of the results of the call that has just been traced."""
    return _outputs[key]


@torch.compiler.assume_constant_result  # type: ignore[untyped-decorator]
def constant(reading: str, name: str) -> Any:
    """None for a function."""
    member = by_reading[reading][name]
    return None if isinstance(member, Function) else member


@functools.cache
def _dict_named(name: str) -> type[dict[str, Any]]:
    """The name of a value's class may choose an overload or a type."""
    return type(name, (dict,), {})


def _reduced(value: Any, kinds: set[type]) -> Any:
    if isinstance(value, (torch.Tensor, Array)):
        kinds.add(torch.Tensor if isinstance(value, torch.Tensor) else Array)
        return value
    if isinstance(value, np.ndarray):
        return torch.from_numpy(value)
    if value is None or isinstance(value, (bool, int, float, str)):
        return value
    if isinstance(value, Grid):
        return _GRID, value.shape, value.starts, value.steps
    if type(value) is list or type(value) is tuple:  # These come first, as PyTorch 2.4 cannot trace the later tests.
        return type(value)([_reduced(part, kinds) for part in value])
    if isinstance(value, dict) or hasattr(value, "keys"):
        return {name: _reduced(part, kinds) for name, part in value.items()}
    if (fields := fields_of(value, True)) is not None:
        return {**{name: _reduced(part, kinds) for name, part in fields}, _CLASS: type(value).__name__}
    if not hasattr(value, "__iter__"):  # Like an ombre.array, it can be no part of a graph.
        kinds.add(Array)
        return value
    return [_reduced(part, kinds) for part in value]


def _restored(value: Any) -> Any:
    """A number that changes from call to call becomes a tensor, so that one graph serves for all."""
    if isinstance(value, torch.SymInt | torch.SymFloat):
        number = torch.scalar_tensor(value, dtype=torch.int64 if isinstance(value, torch.SymInt) else torch.float64)
        vars(number)["weak_type"] = True  # As JAX marks its own.
        return number
    if isinstance(value, dict):
        parts = {name: _restored(part) for name, part in value.items()}
        return _dict_named(parts.pop(_CLASS))(parts) if _CLASS in parts else parts
    if not is_sequence(value):
        return value
    if len(value) > 0 and isinstance(value[0], str) and value[0] == _GRID:
        shape, starts, steps = (tuple(map(int, it or ())) for it in value[1:])
        return Grid(shape or None, starts, steps)
    return (tuple if isinstance(value, tuple) else list)(map(_restored, value))


@torch.compiler.allow_in_graph  # type: ignore[untyped-decorator]
def _in_graph(key: int, fixed: tuple[Any, ...], args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, ...]:
    from . import _torch

    routine, values = _targets[key]._bind((*fixed, *_restored(tuple(args))), _restored(kwargs))
    _outputs[key] = tuple(routine.outputs), tuple(routine.results)
    return tuple(_torch.call(routine, values).values())


def call(
    target: Any, name: str | None, group: Shape, fixed: tuple[Any, ...], args: tuple[Any, ...], kwargs: dict[str, Any]
) -> Any:
    """`target` is a Function or a Dispatcher. `fixed` are the arguments that say what to run."""
    kinds: set[type] = set()
    reduced_args, reduced_kwargs = _reduced(args, kinds), _reduced(kwargs, kinds)
    if torch.Tensor not in kinds or Array in kinds or "_result" in kwargs:
        return torch.compiler.disable(target.__call__)(*fixed, *args, **kwargs)
    key = _key_of(target._module._reading, name, group)
    tensors = _in_graph(key, fixed, reduced_args, reduced_kwargs)
    paths, roots = _outputs_of(key)
    return _calling.nested(roots, {path: tensors[index] for index, path in enumerate(paths)})
