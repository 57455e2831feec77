"""Adds what the library's tensors, textures and samplers need beside their elements, so that each takes one value."""

import functools
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from . import _native
from ._errors import UsageError
from ._host import Flat, Levels, Shape, as_any_array, is_tensor, shape_of
from ._leaves import Leaf
from ._paths import without_indices


def is_shaped(aggregate: _native.Aggregate) -> bool:
    """Whether it is a tensor or a texture: a flat buffer, and fields that say how to index it."""
    return aggregate.fields[:1] == ["values"] and aggregate.fields[-1] in ("_shape", "_layout", "_levels")


def fields_for(owner: str, aggregate: _native.Aggregate, path: str, value: Any, element: Shape) -> Flat:
    """`path` is the tensor or texture itself, or else a field of its elements."""
    if type(value) is list and aggregate.fields[-1] == "_levels":
        rank = _axes_of(aggregate)[2] + len(element)
        if len(getattr(next(iter(value), 0), "shape", ())) == rank:
            shapes = (tuple(map(int, shape_of(path, level))) for level in value)
            return _shape_fields(owner, aggregate, path, element, *shapes) | {path: Levels(path, value, element)}
    return _shape_fields(owner, aggregate, path, element, tuple(map(int, shape_of(path, value))))


def _axes_of(aggregate: _native.Aggregate) -> tuple[str, int, int]:
    """The field that holds its shape, how many axes that tells of, and how many an array of its elements has."""
    is_texture = aggregate.fields[-1] == "_levels"
    field = aggregate.fields[-1 - is_texture]
    count = int((re.findall(r"\d+", aggregate.name.partition("<")[0] if is_texture else aggregate.name) or [2])[-1])
    return field, count, count + (field == "_faceSize")


@functools.lru_cache(1024)
def _shape_fields(owner: str, aggregate: _native.Aggregate, path: str, element: Shape, *shapes: Shape) -> Flat:
    """A texture has a shape for each mip level."""
    field, count, rank = _axes_of(aggregate)
    try:
        fields: Flat = {f"{owner}.{field}": np.array(_native.shape_field(field, count, shapes[0], element), np.uint32)}
    except UsageError as error:
        raise UsageError(f"cannot set '{path}', a {aggregate.name}: {error}") from None
    if aggregate.fields[-1] != "_levels":
        return fields if count > 0 or field != "_shape" else {}
    faces, size = shapes[0][: rank - count], shapes[0][rank - count : rank]
    for level, shape in enumerate(shapes):
        if shape != (expected := (*faces, *(max(each >> level, 1) for each in size), *element)):
            raise UsageError(f"level {level} of '{path}' has the shape {shape}, not {expected}")
    return fields | {f"{owner}._levels": len(shapes)}


def require_alike(values: Flat, path: str, owner: str) -> None:
    """A tensor's gradients, at `path`, have the shape of its values."""
    other = path.replace(f"{owner}.gradients", f"{owner}.values", 1)
    if other in values and (shape := shape_of(path, values[path])) != shape_of(other, values[other]):
        raise UsageError(f"'{path}' has the shape {shape}, unlike '{other}'")


def sampler_fields(path: str, words: str) -> Flat:
    try:
        linear, edge = _native.parse_sampler(words)
    except UsageError as error:
        raise UsageError(f"cannot set '{path}': {error}") from None
    return {f"{path}.filter": int(linear), f"{path}.edge": edge}


def gather_elements(values: Flat, leaves: Mapping[str, Leaf]) -> None:
    """In a list of structs with resources, each plain field is one array."""
    for path in [path for path in values if path.count("[") == 1 and without_indices(path) in leaves]:
        leaf, value = leaves[without_indices(path)], values.pop(path)
        if shape_of(path, value) != leaf.shape[1:]:
            raise UsageError(f"'{path}' has the shape {shape_of(path, value)}, not {leaf.shape[1:]}")
        values.setdefault(leaf.path, []).append(value)


def mip_chain(texels: Any, axes: int | tuple[int, ...] = 2) -> list[Any]:
    """Every mip level of an array or tensor, each the average of the last by area. Autograd and tapes follow this.

    `axes` counts the leading axes to halve, or lists them: `(1, 2)` for a cube.
    """
    halved = range(axes) if isinstance(axes, int) else axes
    levels = [as_any_array("texels", texels)]
    while any(levels[-1].shape[axis] > 1 for axis in halved):
        level = levels[-1]
        for axis in halved:
            level = _halved(level, axis % len(level.shape))
        levels.append(level)
    return levels


def _halved(level: Any, axis: int) -> Any:
    def every_other(start: int, stop: int | None = None) -> Any:
        return level[(*[slice(None)] * axis, slice(start, stop, 2))]

    size = level.shape[axis]
    if size == 1:
        return level
    if size % 2 == 0:
        return every_other(0) / 2 + every_other(1) / 2
    half = size // 2  # Each new texel covers parts of three.
    level, rising = level * 1.0, np.arange(1.0, half + 1).reshape(-1, *[1] * (len(level.shape) - axis - 1))
    last, first = (level.new_tensor(it.copy()) if is_tensor(level) else it for it in (rising, rising[::-1]))
    return (every_other(0, -1) * first + every_other(1) * half + every_other(2) * last) / size
