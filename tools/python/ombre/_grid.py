"""Arguments that tell each call where it stands among the calls."""

import functools
import operator
from collections.abc import Sequence
from dataclasses import dataclass

from ._errors import UsageError
from ._host import Shape, is_compiling


@dataclass(frozen=True)
class Grid:
    """Make one with `grid` or `call_id`."""

    shape: Shape | None = None
    starts: Shape = ()
    steps: Shape = ()

    def along(self, path: str, axes: int) -> tuple[Shape, list[tuple[int, int]]]:
        """Its shape, and the start and step on each axis, for a parameter with that many components."""
        if self.shape is None:
            return (1,) * axes, [(0, 1)] * axes
        if len(self.shape) != axes:
            raise UsageError(f"'{path}' takes a grid of {axes} axes, not one of the shape {self.shape}")
        steps = (0 if size == 1 else step for size, step in zip(self.shape, self.steps, strict=True))
        return self.shape, list(zip(self.starts, steps, strict=True))


def _per_axis(what: str, given: int | Sequence[int], axes: int) -> Shape:
    if type(given) is int:
        return (given,) * axes
    try:
        parts = tuple(map(operator.index, given if isinstance(given, Sequence) else (given,) * axes))
    except TypeError:
        raise UsageError(f"a grid's {what} must be integers, not {given}") from None
    if len(parts) != axes:
        raise UsageError(f"a grid of {axes} axes cannot have the {what} {given}")
    return parts


def grid(shape: int | Sequence[int], *, start: int | Sequence[int] = 0, step: int | Sequence[int] = 1) -> Grid:
    """Stands for an array of this shape in which each element is its own index, and takes no memory.

    A vector gets the last axis first, so `x` is the column and `y` the row. An array gets the axes in order.
    """
    axes = 1 if type(shape) is int or not isinstance(shape, Sequence) else len(shape)
    make = _grid if is_compiling() else _known_grid
    return make(_per_axis("shape", shape, axes), _per_axis("start", start, axes), _per_axis("step", step, axes))


def _grid(sizes: Shape, starts: Shape, steps: Shape) -> Grid:
    ends = [first + max(size - 1, 0) * by for size, first, by in zip(sizes, starts, steps, strict=True)]
    if min(sizes, default=-1) < 0 or any(abs(each) >= 2**31 for each in (*starts, *steps, *ends)):
        raise UsageError(f"there is no grid of 32-bit integers with the shape {sizes}, start {starts} and step {steps}")
    return Grid(sizes, starts, steps)


_known_grid = functools.lru_cache(256)(_grid)


def call_id() -> Grid:
    """Like `grid`, over the last axes of whatever shape the other arguments give the calls."""
    return Grid()
