import operator
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

from ._call import Outcome, Snapshot
from ._device import Submission
from ._errors import UsageError
from ._host import Flat, holds_tensor, needs_gradient
from ._overlap import refuse_overlaps
from ._paths import WHOLE, flatten, nest
from ._routine import Routine
from ._writes import commit

Pullback = Callable[..., dict[str, Any]]


class Function:
    """A shader's function, called once for each element of its arguments' leading dimensions, which broadcast.

    Arguments go by position or name, and the shader's globals by name. A struct is a dict, and a buffer takes a whole
    array. The result comes back alone, or in a tuple followed by the `out` and `inout` parameters.
    """

    def __init__(self, routine: Routine, parameters: list[str]) -> None:
        self._routine = routine
        self._parameters = parameters
        roots = dict.fromkeys(path.partition(".")[0] for path in routine.outputs)
        self._results = sorted(roots, key=lambda root: root != "return")

    def __repr__(self) -> str:
        return f"<ombre.Function {self._routine.name}({', '.join(self._parameters)})>"

    def __deepcopy__(self, memo: Any) -> "Function":
        """It never changes, so copies of a model share it."""
        return self

    def in_groups(self, *shape: int) -> "Function":
        """The same function, with its calls in work groups of this shape, which tiles the calls' last axes."""
        if not 1 <= len(shape) <= 3 or not all(hasattr(size, "__index__") and 0 < size < 2**31 for size in shape):
            raise UsageError(f"a group has one to three positive sizes, not {shape}")
        return Function(self._routine.launched(group=tuple(map(operator.index, shape))), self._parameters)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        """With tensors among the arguments the results are tensors, which autograd follows."""
        values = self._values(args, kwargs)
        if WHOLE.issuperset(map(type, values.values())) or not any(map(holds_tensor, values.values())):
            return self._shaped(self._run(values)[1].results)
        from ._torch import call

        return self._shaped(call(self._routine, values))

    def vjp(self, /, *args: Any, **kwargs: Any) -> tuple[Any, Pullback]:
        """The result, and its pullback: a function from a seed, shaped like the result, to gradients by name.

        The pullback takes the seed of an RWDiffBuffer by that buffer's name.
        """
        routine, values = self._routine, self._values(args, kwargs)
        self._require_derivative()
        binding = routine.binding(values)
        snapshot, outcome = self._run(values, keep=True)

        def pullback(seed: Any = ..., /, **of_buffers: Any) -> dict[str, Any]:
            if seed is ... and not of_buffers:
                raise UsageError("the pullback needs a seed")
            if seed is ... and "seed" in of_buffers and "seed" not in binding.target_of:
                seed = of_buffers.pop("seed")
            seeds = {} if seed is ... or seed is None else self._seeds(seed)
            if of_buffers:
                written = routine.flatten(of_buffers.items())
                _require_among(written, binding.seeded, "the seeds of RWDiffBuffers")
                seeds |= written
            return nest(snapshot.backward(seeds, binding.differentiable))

        return self._shaped(outcome.results), pullback

    def jvp(self, /, *args: Any, tangents: Mapping[str, Any], **kwargs: Any) -> tuple[Any, Any]:
        """The result, and its derivative along the tangents, which go by name. One that is left out is zero."""
        values, given = self._values(args, kwargs), self._routine.flatten(tangents.items())
        self._require_derivative()
        _require_among(given, sorted(self._routine.binding(values).differentiable), "tangents")
        outcome = self._run(values, tangents=given)[1]
        return self._shaped(outcome.results), self._shaped(outcome.tangents)

    def _require_derivative(self) -> None:
        if not self._routine.native.has_derivative:
            raise UsageError(f"'{self._routine.name}' has no derivative; mark it [Differentiable]")

    def _run(self, values: Flat, *, keep: bool = False, tangents: Flat | None = None) -> tuple[Snapshot, Outcome]:
        """Outside PyTorch's graph."""
        routine, everything = self._routine, values
        binding = routine.binding(values)
        if written := binding.written_paths:
            if tangents:
                everything = values | {routine.prefix + path: each for path, each in tangents.items()}
                written = [*written, *(routine.prefix + path for path in binding.carriers if path in tangents)]
            _refuse_followed((path, everything[path]) for path in written)
            refuse_overlaps(everything, written)
        submission = Submission(routine.device)
        snapshot = Snapshot(routine, submission, values)
        outcome = snapshot.run(submission, values, keep=keep, tangents=tangents)
        commit(everything, outcome.changes)
        return snapshot, outcome

    def _values(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Flat:
        if len(args) > len(self._parameters):
            raise UsageError(f"{self!r} takes {len(self._parameters)} arguments, not {len(args)}")
        values = dict(zip(self._parameters, args, strict=False))
        for name, value in kwargs.items():
            if name in values:
                raise UsageError(f"'{name}' is given twice")
            values[name] = value
        return values if WHOLE.issuperset(map(type, values.values())) else self._routine.flatten(values.items())

    def _seeds(self, seed: Any) -> Flat:
        parts = [seed] if len(self._results) == 1 else seed
        if not self._results:
            raise UsageError(f"'{self._routine.name}' has no result; give the seed of each RWDiffBuffer by its name")
        if not isinstance(parts, (list, tuple)) or len(parts) != len(self._results):
            raise UsageError(f"the seed must be a tuple of {len(self._results)}, like the result")
        seeds = dict(zip(self._results, parts, strict=True))
        if not WHOLE.issuperset(map(type, parts)):
            seeds = flatten(seeds.items(), {})
        _require_among(seeds, self._routine.outputs, "the seed")
        return seeds

    def _shaped(self, results: Flat) -> Any:
        if len(self._results) == 1 and "return" in results:
            return results["return"]
        tree = nest(results)
        parts = tuple(tree.get(root) for root in self._results)
        return parts if len(parts) > 1 else next(iter(parts), None)


def _require_among(given: Flat, known: Collection[str], what: str) -> None:
    for path in given:
        if path not in known:
            raise UsageError(f"'{path}' has no place in {what}, which may have {', '.join(known) or 'nothing'}")


def _refuse_followed(written: Iterable[tuple[str, Any]]) -> None:
    for path, value in written:
        if needs_gradient(value):
            raise UsageError(f"vjp and jvp would change '{path}' behind autograd's back; detach it, or call directly")
