from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _calling
from ._declarations import Declarations, beside
from ._errors import UsageError
from ._host import Flat, is_compiling
from ._native import Mode
from ._routine import Routine

if TYPE_CHECKING:
    from ._module import Module

Counts = int | Sequence[int]

_THREADS = "__threads"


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
        if group is None and any(count % each for count, each in zip(counts, size, strict=False)):
            routine, given = self._module._entry_point(name, _guarded), given | {_THREADS: np.array(counts)}
        return routine.launched(size[::-1], counts), routine.values_of(given)


def _counts(what: str, given: Counts, least: int) -> tuple[int, int, int]:
    sizes = list(given) if isinstance(given, Iterable) else [given]
    if len(sizes) > 3 or not all(hasattr(size, "__index__") and least <= size < 2**32 for size in sizes):
        raise UsageError(f"{what} must be up to three counts, not {given}")
    x, y, z = map(int, (*sizes, 1, 1, 1)[:3])
    return x, y, z


def _default_group(routine: Routine, threads: Sequence[int]) -> tuple[int, ...]:
    """A kernel over TensorViews has no size of its own. Any will do if it only works out each thread's index."""
    parameters = routine.parameters
    if routine.native.has_group_size or not any(
        "_layout" in parameters.aggregates[it].fields for it in parameters.shaped
    ):
        return ()
    footprint = parameters.footprint(Mode.PRIMAL)
    if footprint.cooperates or any(count > 1 and footprint.depends_on_groups(i) for i, count in enumerate(threads)):
        raise UsageError(f"what '{routine.name}' does depends on its group's size; give that after the threads")
    side = 8 if min(threads[:2]) > 1 else 64
    return side if threads[0] > 1 else 1, side if threads[1] > 1 else 1, 1


def _guarded(name: str, declarations: Declarations) -> tuple[str, str]:
    """A kernel that passes on only the threads that were asked for, and not those that fill its last groups."""
    found = declarations.named(name)
    if len(found) != 1 or not found[0].is_kernel or found[0].generics:
        raise UsageError(f"'{name}' needs its group's size; give that after the threads")
    kernel, parameters = found[0], found[0].parameters
    taken = "".join(f"{it.modifiers}{it.type.text} {it.name}, " for it in parameters)
    word = kernel.name.rpartition(".")[2]
    return beside(
        kernel,
        word,
        f"[CUDAKernel] {'[Differentiable] ' * kernel.is_differentiable}void {word}({taken}uint3 {_THREADS})\n"
        f"{{ if (all(cudaBlockIdx() * cudaBlockDim() + cudaThreadIdx() < {_THREADS}))\n"
        f"::{kernel.name}({', '.join(it.name for it in parameters)}); }}",
    )
