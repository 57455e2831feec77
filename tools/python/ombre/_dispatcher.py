import math
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from . import _calling
from ._errors import UsageError
from ._host import Flat, is_compiling
from ._native import Mode
from ._routine import Routine

if TYPE_CHECKING:
    from ._module import Module

Counts = int | Sequence[int]

_USUAL_GROUP_SIZE = 64


class Dispatcher:
    """Runs a module's entry points, on at least as many threads as it is told: one count, or up to three, x first.

    `group` is the size of a work group, for an entry point without [numthreads], such as slangtorch's kernels.
    """

    def __init__(self, module: "Module") -> None:
        self._module = module

    def __call__(self, entry_point: str, threads: Counts, group: Counts | None = None, /, **values: Any) -> None:
        """What it writes to the arrays changes them in place, and autograd follows that."""
        if is_compiling():
            from . import _compiled

            _compiled.call(self, None, (), (entry_point, threads, group), (), values)
        else:
            _calling.call(*self._bind((entry_point, threads, group), values))

    def vjp(
        self, entry_point: str, threads: Counts, group: Counts | None = None, /, **values: Any
    ) -> _calling.Pullback:
        """Runs it, and gives a function from the seeds of its RWDiffBuffers, by name, to gradients by name."""
        return _calling.vjp(*self._bind((entry_point, threads, group), values))[1]

    def jvp(
        self,
        entry_point: str,
        threads: Counts,
        group: Counts | None = None,
        /,
        *,
        tangents: Mapping[str, Any],
        **values: Any,
    ) -> None:
        """Runs it, and changes the tangents of its RWDiffBuffers in place too."""
        _calling.jvp(*self._bind((entry_point, threads, group), values), tangents)

    def _bind(self, args: tuple[str, Counts, Counts | None], given: Flat) -> tuple[Routine, Flat]:
        name, threads, group = args
        routine, counts = self._module._entry_point(name), _counts("threads", threads, 0)
        if group is not None and routine.native.has_group_size:
            raise UsageError(f"'{name}' has a [numthreads] of its own, so it takes no size for its groups")
        size = _default_group(routine, counts) if group is None else _counts("group", group, 1)
        return routine.launched(size[::-1], counts), routine.values_of(given)


def _counts(what: str, given: Counts, least: int) -> tuple[int, int, int]:
    sizes = list(given) if isinstance(given, Iterable) else [given]
    if len(sizes) > 3 or not all(hasattr(size, "__index__") and least <= size < 2**32 for size in sizes):
        raise UsageError(f"{what} must be up to three counts, not {given}")
    x, y, z = map(int, (*sizes, 1, 1, 1)[:3])
    return x, y, z


def _default_group(routine: Routine, threads: Sequence[int]) -> tuple[int, ...]:
    """A kernel over TensorViews has no size of its own. It gets one that adds no threads to those asked for."""
    parameters = routine.parameters
    if routine.native.has_group_size or not any(
        "_layout" in parameters.aggregates[it].fields for it in parameters.shaped
    ):
        return ()
    footprint = parameters.footprint(Mode.PRIMAL)
    if footprint.cooperates or any(count > 1 and footprint.depends_on_groups(i) for i, count in enumerate(threads)):
        raise UsageError(f"what '{routine.name}' does depends on its group's size; give that after the threads")
    x = math.gcd(threads[0], _USUAL_GROUP_SIZE)
    return x, math.gcd(threads[1], _USUAL_GROUP_SIZE // x), 1
