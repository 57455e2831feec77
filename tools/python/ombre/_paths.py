"""Between nested values, such as dicts for structs, and flat ones that go by paths such as `lights[2].color`."""

import dataclasses
import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from ._array import Array
from ._errors import UsageError
from ._grid import Grid
from ._host import Flat, is_sequence, is_tensor
from ._native import Aggregate

WHOLE = frozenset((np.ndarray, Array, Grid, float, int))
"""The commonest types that are neither containers nor tensors."""
_BASE = "$base"
"""The field that holds what a struct inherits."""
TYPE_KEY = "_type"
"""With it, a dict names its struct."""
SAMPLER_OF = ":sampler"
"""After the path of a texture that has its own."""


def without_indices(path: str) -> str:
    return re.sub(r"\[\d+\]", "", path) if "[" in path else path


def _fields_of_module(module: Any) -> list[tuple[str, Any]]:
    fields = {**module._parameters, **module._buffers, **module._modules}  # The public lists leave out what is tied.
    computed = fields.pop("parametrizations", ())  # As by weight_norm.
    given = [(name, part) for name, part in fields.items() if part is not None or name == "bias"]
    return [*given, *((name, getattr(module, name)) for name in computed)]


def fields_of(value: Any, is_struct: bool) -> Iterable[tuple[str, Any]] | None:
    if hasattr(value, "keys") and not hasattr(value, "__array__"):  # PyTorch's ParameterDict is no Mapping.
        return list(value.items())
    if is_struct and hasattr(value, "named_children") and not is_sequence(value):  # A torch.nn.Module.
        return _fields_of_module(value)
    if dataclasses.is_dataclass(value):
        return [(field.name, getattr(value, field.name)) for field in dataclasses.fields(value)]
    return list(zip(value._fields, value, strict=True)) if is_struct and hasattr(value, "_fields") else None


def _last_word(type_name: object) -> str:
    return re.sub(r"^[^<]*[.:]|<.*", "", str(type_name)).strip()


def _is_with_gradients(value: Any, aggregate: Aggregate) -> bool:
    """Two arrays in a tuple, as slangtorch gives a tensor to a gradient kernel."""
    is_pair = isinstance(value, tuple) and len(value) == 2 and all(getattr(it, "shape", ()) for it in value)
    return is_pair and aggregate.fields[1:] in (["gradients", "_shape"], ["gradients", "_layout"])


def flatten(items: Iterable[tuple[str, Any]], aggregates: Mapping[str, Aggregate]) -> Flat:
    """Most lists are arrays of numbers, and stay whole. Those that hold resources are taken apart."""
    flat: Flat = {}
    for path, value in items:
        if type(value) in WHOLE or is_tensor(value):
            flat[path] = value
            continue
        aggregate = aggregates.get(without_indices(path))
        if (fields := fields_of(value, aggregate is not None)) is not None:
            parts = dict(fields)
            if (named := parts.pop(TYPE_KEY, None)) and aggregate and _last_word(named) != _last_word(aggregate.name):
                raise UsageError(f"'{path}' is a {aggregate.name}, not a {named}")
            if aggregate and _BASE not in parts and _BASE in aggregate.fields:
                parts[_BASE] = {name: parts.pop(name) for name in list(parts) if name not in aggregate.fields}
            if aggregate and aggregate.name.startswith("nn.Dense<") and parts.get("bias", 0) is None:
                parts["bias"] = np.zeros(np.shape(parts.get("weight", ()))[:1], np.float32)
            flat |= flatten([(f"{path}.{name}", part) for name, part in parts.items()], aggregates)
        elif not is_sequence(value):
            flat |= {} if value is None else {path: value}
        elif aggregate is not None and aggregate.is_list and not path.endswith("]"):
            flat |= flatten([(f"{path}[{index}]", part) for index, part in enumerate(value)], aggregates)
        elif isinstance(value, tuple) and len(value) == 2 and isinstance(value[1], str):
            flat |= {path: value[0], path + SAMPLER_OF: value[1]}
        elif aggregate is not None and _is_with_gradients(value, aggregate):
            flat |= {f"{path}.values": value[0], f"{path}.gradients": value[1]}
        else:
            flat[path] = list(value)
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
