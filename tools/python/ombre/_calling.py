"""A routine on flat values: its call, `vjp` and `jvp`, with results in the shape that the function gives them."""

import itertools
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from types import ModuleType
from typing import Any

from ._array import Array, open_tapes, recording, zeros
from ._call import Outcome, Snapshot
from ._errors import UsageError
from ._host import Flat, Levels, holds_jax_array, holds_tensor, needs_gradient
from ._native import Submission
from ._overlap import refuse_overlaps
from ._paths import WHOLE, flatten, nest
from ._routine import Routine
from ._shapes import gather_elements
from ._writes import commit

Pullback = Callable[..., dict[str, Any]]


def call(routine: Routine, values: Flat) -> Any:
    if not WHOLE.issuperset(map(type, values.values())):
        values = {path: _joined(value) if type(value) is Levels else value for path, value in values.items()}
        if framework := framework_of(values.values()):
            _leave_tape(values)
            return nested(routine.results, framework.call(routine, values))
    if not open_tapes or Array not in map(type, values.values()):
        return nested(routine.results, _run(routine, values)[1].results)
    own, starts = recording.get(), [(tape, len(tape._entries)) for tape in tuple(open_tapes)]
    snapshot, outcome = _run(routine, values, keep=own is not None)
    for tape, since in starts:
        tape._record(routine.binding(values), snapshot if tape is own else None, values, outcome.results, since)
    return nested(routine.results, outcome.results)


def _joined(levels: Levels) -> Levels | Array:
    """Levels that are on the device stay there, where a tape follows them."""
    if (first := next((it for it in levels if type(it) is Array), None)) is None:
        return levels
    ends = list(itertools.accumulate(map(len, levels), initial=0))
    whole = zeros((ends[-1], *levels.element), first.dtype, first.device)
    for level, (start, end) in zip(levels, itertools.pairwise(ends), strict=True):
        whole[start:end] = level
    return whole


def framework_of(values: Collection[Any]) -> ModuleType | None:
    """The part of this package for PyTorch or JAX, if their arrays are among the values."""
    if any(map(holds_tensor, values)):
        from . import _torch

        return _torch
    if any(map(holds_jax_array, values)):
        from . import _jax

        return _jax
    return None


def _leave_tape(values: Flat) -> None:
    for value in values.values() if recording.get() is not None else ():
        if type(value) is Array:
            value._leave_tape()


def vjp(routine: Routine, values: Flat) -> tuple[Any, Pullback]:
    _require_derivative(routine)
    _leave_tape(values)
    binding = routine.binding(values)
    snapshot, outcome = _run(routine, values, keep=True)
    chains = {path: value for path, value in values.items() if type(value) is Levels}

    def pullback(seed: Any = ..., **of_buffers: Any) -> dict[str, Any]:
        if seed is ... and not of_buffers:
            raise UsageError("the pullback needs a seed")
        seeds = {} if seed is ... or seed is None else _seeds(routine, seed)
        if of_buffers:
            written = routine.flatten(of_buffers.items())
            _require_among(written, binding.seeded, "the seeds of RWDiffBuffers")
            seeds |= written
        gradients = snapshot.backward(seeds, binding.differentiable)
        for path, levels in chains.items():
            gradients[path] = levels.split(gradients[path])
        return nest(gradients)

    return nested(routine.results, outcome.results), pullback


def jvp(routine: Routine, values: Flat, tangents: Mapping[str, Any]) -> tuple[Any, Any]:
    _require_derivative(routine)
    _leave_tape(values)
    given = routine.flatten(tangents.items())
    gather_elements(given, routine.inputs)
    _require_among(given, sorted(routine.binding(values).differentiable), "tangents")
    for path, tangent in given.items():
        if isinstance(values[path], Levels) and isinstance(tangent, list):
            given[path] = Levels(path, tangent, values[path].element)
    outcome = _run(routine, values, tangents=given)[1]
    return nested(routine.results, outcome.results), nested(routine.results, outcome.tangents)


def _run(
    routine: Routine, values: Flat, *, keep: bool = False, tangents: Flat | None = None
) -> tuple[Snapshot, Outcome]:
    """Outside PyTorch's graph."""
    everything = values
    binding = routine.binding(values)
    if (written := binding.written_paths) and (tangents or not all(type(values[it]) is Array for it in written)):
        if tangents:
            everything = values | {routine.prefix + path: each for path, each in tangents.items()}
            written = [*written, *(routine.prefix + path for path in binding.carriers if path in tangents)]
        _refuse_followed((path, everything[path]) for path in written)
        refuse_overlaps(everything, written)
    submission = Submission(routine.device)
    snapshot = Snapshot(routine, binding, submission, values, keep)
    outcome = snapshot.run(submission, values, tangents)
    if outcome.changes:
        commit(everything, outcome.changes)
    return snapshot, outcome


def _seeds(routine: Routine, seed: Any) -> Flat:
    results = routine.results
    parts = [seed] if len(results) == 1 else seed
    if not results:
        raise UsageError(f"'{routine.name}' has no result; give the seed of each RWDiffBuffer by its name")
    if not isinstance(parts, (list, tuple)) or len(parts) != len(results):
        raise UsageError(f"the seed must be a tuple of {len(results)}, like the result")
    seeds = dict(zip(results, parts, strict=True))
    if not WHOLE.issuperset(map(type, parts)):
        seeds = flatten(seeds.items(), {})
    _require_among(seeds, routine.outputs, "the seed")
    return seeds


def nested(roots: Sequence[str], results: Flat) -> Any:
    if len(roots) == 1 and "return" in results:
        return results["return"]
    tree = nest(results)
    parts = tuple(tree.get(root) for root in roots)
    return parts if len(parts) > 1 else parts[0] if parts else None


def _require_derivative(routine: Routine) -> None:
    if not routine.native.has_derivative:
        raise UsageError(f"'{routine.name}' has no derivative; mark it [Differentiable]")


def _require_among(given: Flat, known: Collection[str], what: str) -> None:
    for path in given:
        if path not in known:
            raise UsageError(f"'{path}' has no place in {what}, which may have {', '.join(known) or 'nothing'}")


def _refuse_followed(written: Iterable[tuple[str, Any]]) -> None:
    for path, value in written:
        if needs_gradient(value):
            raise UsageError(f"vjp and jvp would change '{path}' behind autograd's back; detach it, or call directly")
