from collections.abc import Callable, Collection, Mapping
from typing import Any

import numpy as np

from . import _native
from ._device import Array, Device
from ._errors import UsageError
from ._host import Flat, flatten, is_tensor, nest
from ._mapping import Mapper
from ._parameters import Kept

_PLAIN = frozenset((np.ndarray, Array, float, int))
"""The types that are neither containers nor tensors."""


class Function:
    """A shader's function, called once for each element of its arguments' leading dimensions, which broadcast.

    Arguments go by position or name, and the shader's globals by name. A struct is a dict, and a buffer takes a whole
    array. The result comes back alone, or in a tuple followed by the `out` and `inout` parameters.
    """

    def __init__(self, name: str, native: _native.Function, device: Device) -> None:
        self._name = name
        self._parameters = native.parameter_names
        self._mapper = Mapper(native, device)
        roots = dict.fromkeys(path.partition(".")[0] for path in self._mapper.outputs)
        self._results = sorted(roots, key=lambda root: root != "return")

    def __repr__(self) -> str:
        return f"<ombre.Function {self._name}({', '.join(self._parameters)})>"

    def __deepcopy__(self, memo: Any) -> "Function":
        """It never changes, so copies of a model share it."""
        return self

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        """With tensors among the arguments the results are tensors, which autograd follows."""
        values = self._values(args, kwargs)
        if _PLAIN.issuperset(map(type, values.values())) or not any(map(is_tensor, values.values())):
            return self._shaped(self._mapper.primal(values))
        from ._autograd import apply

        return self._shaped(apply(self._mapper, values))

    def vjp(self, /, *args: Any, **kwargs: Any) -> tuple[Any, Callable[..., dict[str, Any]]]:
        """The result, and its pullback: a function from a seed, shaped like the result, to gradients by name.

        The pullback takes the seed of an RWDiffBuffer by that buffer's name.
        """
        mapper, values, kept = self._mapper, self._values(args, kwargs), Kept()

        def pullback(seed: Any = ..., **of_buffers: Any) -> dict[str, Any]:
            if seed is ... and not of_buffers:
                raise UsageError("the pullback needs a seed")
            seeds = {} if seed is ... or seed is None else self._seeds(seed)
            if of_buffers:
                written = mapper.flatten(of_buffers.items())
                _require_among(written, mapper.overwritten(values), "the seeds of RWDiffBuffers")
                seeds |= written
            return nest(mapper.backward(values, seeds, values, kept))

        return self._shaped(mapper.primal(values, kept)), pullback

    def jvp(self, /, *args: Any, tangents: Mapping[str, Any], **kwargs: Any) -> tuple[Any, Any]:
        """The result, and its derivative along the tangents, which go by name. One that is left out is zero."""
        values = self._values(args, kwargs)
        mapper, given = self._mapper, self._mapper.flatten(tangents.items())
        followed = [path for path, leaf in mapper.inputs.items() if leaf.differentiable]
        _require_among(given, [*followed, *filter(mapper.is_diff_buffer, values)], "tangents")
        results, result_tangents = mapper.forward(values, given)
        return self._shaped(results), self._shaped(result_tangents)

    def _values(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Flat:
        if len(args) > len(self._parameters):
            raise UsageError(f"{self!r} takes {len(self._parameters)} arguments, not {len(args)}")
        values = dict(zip(self._parameters, args, strict=False))
        for name, value in kwargs.items():
            if name in values:
                raise UsageError(f"'{name}' is given twice")
            values[name] = value
        return values if _PLAIN.issuperset(map(type, values.values())) else self._mapper.flatten(values.items())

    def _seeds(self, seed: Any) -> Flat:
        parts = [seed] if len(self._results) == 1 else seed
        if not isinstance(parts, (list, tuple)) or len(parts) != len(self._results):
            raise UsageError(f"the seed must be a tuple of {len(self._results)}, like the result")
        seeds = dict(zip(self._results, parts, strict=True))
        if not _PLAIN.issuperset(map(type, parts)):
            seeds = flatten(seeds.items(), lambda _: False)
        _require_among(seeds, self._mapper.outputs, "the seed")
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
