from collections.abc import Callable, Mapping
from typing import Any

from . import _native
from ._device import Device
from ._errors import UsageError
from ._host import Flat, flatten, is_tensor, nest
from ._mapping import Mapper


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

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        """With tensors among the arguments the results are tensors, which autograd follows."""
        values = self._values(args, kwargs)
        if not any(map(is_tensor, values.values())):
            return self._shaped(self._mapper.primal(values))
        from ._autograd import apply

        return self._shaped(apply(self._mapper, values))

    def vjp(self, /, *args: Any, **kwargs: Any) -> tuple[Any, Callable[[Any], dict[str, Any]]]:
        """The result, and its pullback: a function from a seed, shaped like the result, to gradients by name.

        The pullback reads the arguments again, so leave them as they are until it has run.
        """
        values = self._values(args, kwargs)

        def pullback(seed: Any) -> dict[str, Any]:
            parts = [seed] if len(self._results) == 1 else seed
            if not isinstance(parts, list | tuple) or len(parts) != len(self._results):
                raise UsageError(f"the seed must be a tuple of {len(self._results)}, like the result")
            seeds = flatten(zip(self._results, parts, strict=True))
            _require_among(seeds, self._mapper.outputs, "the seed")
            return nest(self._mapper.backward(values, seeds, values))

        return self._shaped(self._mapper.primal(values)), pullback

    def jvp(self, /, *args: Any, tangents: Mapping[str, Any], **kwargs: Any) -> tuple[Any, Any]:
        """The result, and its derivative along the tangents, which go by name. One that is left out is zero."""
        values = self._values(args, kwargs)
        given = flatten(tangents.items())
        inputs = self._mapper.inputs
        _require_among(
            given, {path: None for path in values if path not in inputs or inputs[path].differentiable}, "tangents"
        )
        results, result_tangents = self._mapper.forward(values, given)
        return self._shaped(results), self._shaped(result_tangents)

    def _values(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Flat:
        if len(args) > len(self._parameters):
            raise UsageError(f"{self!r} takes {len(self._parameters)} arguments, not {len(args)}")
        named = dict(zip(self._parameters, args, strict=False))
        for name in named.keys() & kwargs:
            raise UsageError(f"'{name}' is given twice")
        return flatten((named | kwargs).items())

    def _shaped(self, results: Flat) -> Any:
        tree = nest(results)
        parts = tuple(tree.get(root) for root in self._results)
        return parts if len(parts) > 1 else next(iter(parts), None)


def _require_among(given: Flat, known: Mapping[str, Any], what: str) -> None:
    for path in given.keys() - known.keys():
        raise UsageError(f"'{path}' has no place in {what}, which may have {', '.join(known)}")
