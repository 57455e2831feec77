"""What is known of a function or an entry point before it is called."""

from collections.abc import Iterable
from typing import Any

from . import _native
from ._binding import Binding, Parameters
from ._device import Device
from ._host import Flat, Shape
from ._leaves import Leaf
from ._native import Mode
from ._paths import WHOLE, flatten, without_indices
from ._shapes import fields_for, gather_elements, require_alike, sampler_fields


class Routine:
    """An entry point has no leaves: it takes everything by name."""

    def __init__(self, name: str, native: _native.Function, device: Device, original: "Routine | None" = None) -> None:
        self.name = name
        self.native = native
        self.device = device
        self.is_derived = original is not None
        self.parameters: Parameters = original.parameters if original else Parameters(name, native)
        self.prefix = "d" + (native.prefix or "/")
        """What stands before a path to make that of its tangent or seed, in a derived routine."""
        self.inputs = {leaf.path: Leaf(leaf, device) for leaf in native.inputs}
        self.outputs = {leaf.path: Leaf(leaf, device) for leaf in native.outputs}
        self.followed = {path: leaf for path, leaf in self.outputs.items() if leaf.differentiable}
        """The outputs that have a derivative."""
        self.booleans = [path for path, leaf in self.outputs.items() if leaf.dtype.kind == "b"]
        self.gives_uint64 = any(leaf.dtype == "uint64" for leaf in self.outputs.values())
        roots = dict.fromkeys(path.partition(".")[0] for path in self.outputs)
        self.results = sorted(roots, key=lambda root: root != "return")
        self.outs = [path for path in self.outputs if path not in self.inputs and path.partition(".")[0] != "return"]
        self.group: Shape = ()
        self.threads = (1, 1, 1)
        self._bindings: dict[tuple[str, ...], Binding] = {}
        self._derived: dict[tuple[Mode, frozenset[str]], Routine] = {}

    def launched(self, group: Shape = (), threads: tuple[int, int, int] = (1, 1, 1)) -> "Routine":
        """The same, with a function's groups or an entry point's threads."""
        routine = object.__new__(Routine)
        routine.__dict__ |= self.__dict__
        routine.group, routine.threads = group, threads
        return routine

    def derived(self, mode: Mode, buffers: frozenset[str]) -> "Routine":
        """Its pushforward or pullback, as a function that has derivatives in turn. `buffers` have tangents in it."""
        if (mode, buffers) not in self._derived:
            native = self.native.derived(mode, set(buffers))
            self._derived[mode, buffers] = Routine(self.name, native, self.device, self)
        return self._derived[mode, buffers].launched(self.group)

    def flatten(self, items: Iterable[tuple[str, Any]]) -> Flat:
        return flatten(items, self.parameters.aggregates)

    def values_of(self, given: Flat) -> Flat:
        """Flat, with the shapes of the tensors and textures among them, and the fields of the samplers."""
        parameters = self.parameters
        if not parameters.shaped and WHOLE.issuperset(map(type, given.values())):
            return given
        values = self.flatten(given.items())
        if not (parameters.shaped or parameters.samplers or parameters.has_lists):
            return values
        whole = values.copy()
        for path, value in values.items():
            if owner := parameters.shaped and parameters.owner_of(path):
                whole |= fields_for(owner[0], parameters.aggregates[without_indices(owner[0])], path, value, owner[1])
                if path.startswith(f"{owner[0]}.gradients"):
                    require_alike(values, path, owner[0])
            elif isinstance(value, str) and without_indices(path) in parameters.samplers:
                whole |= sampler_fields(path, whole.pop(path))
        if parameters.has_lists:
            gather_elements(whole, self.inputs)
        return whole

    def binding(self, values: Iterable[str]) -> Binding:
        paths = tuple(values)
        if (binding := self._bindings.get(paths)) is None:
            binding = Binding(self.parameters, self.inputs, self.outputs, paths)
            binding.slots = _native.Slots(self, binding)
            self._bindings[paths] = binding
        return binding
