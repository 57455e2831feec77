"""Says where each value of a call goes, and what the shader may do to it."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from . import _native
from ._buffers import Contents
from ._errors import UsageError
from ._host import Shape
from ._leaves import Leaf
from ._native import STRAY_POINTER, Kind, Layout, Mode
from ._paths import SAMPLER_OF, without_indices
from ._shapes import is_shaped
from ._targets import Buffer, Memory, Numbers, Pointer, Sampler, Scene, Target, Texture


def _is_buffer(layout: Layout | None) -> bool:
    buffers = (Kind.STRUCTURED_BUFFER, Kind.BYTE_BUFFER, Kind.POINTER)
    return layout is not None and (layout.kind in buffers or layout.holds_texels)


class Parameters:
    """What a kernel takes by name: globals, an entry point's uniforms, and resources among the arguments."""

    def __init__(self, name: str, native: _native.Function) -> None:
        self.name = name
        self.native = native
        self.aggregates = native.aggregates
        self.shaped = {path for path, aggregate in self.aggregates.items() if is_shaped(aggregate)}
        self.samplers = {path for path, aggregate in self.aggregates.items() if aggregate.name == "DiffSampler"}
        self.has_lists = any(aggregate.is_list for aggregate in self.aggregates.values())
        self._owners: dict[str, tuple[str, Shape] | None] = {}
        self._footprints: dict[Mode, _native.Footprint] = {}

    @cached_property
    def _kernel(self) -> _native.Kernel:
        return self.native.prototype()

    def footprint(self, mode: Mode) -> _native.Footprint:
        if mode not in self._footprints:
            self._footprints[mode] = self.native.footprint(mode)
        return self._footprints[mode]

    def _find(self, name: str) -> Layout | None:
        return self._kernel.type_of(name) if self._kernel.has(name) else None

    def resolve(self, path: str) -> Target:
        """A path may go on past a buffer, to a field of its elements."""
        prefix = path[: path.rfind("/") + 1]  # Tangents, in a derived routine, are laid out as their DiffBuffer is.
        path = path.removeprefix(prefix)
        parent, _, field = path.rpartition(".")
        name = "" if field.startswith("_") and without_indices(parent) in self.shaped else path
        while name:
            layout, values = self._find(name), self._find(f"{name}.values")
            if values and _is_buffer(values) and _is_buffer(self._find(f"{name}.gradients")):
                return Buffer(f"{prefix}{name}.values", Contents(prefix + name, values), f"{prefix}{name}.gradients")
            if values and without_indices(name) in self.shaped:
                return Buffer(f"{name}.values", Contents(name, values))
            if layout and _is_buffer(layout):
                return Buffer(name, Contents(name, layout))
            name = name.rpartition(".")[0]
        if path.endswith(SAMPLER_OF):
            return Sampler(path.removesuffix(SAMPLER_OF), path)
        if self._find(path) is None:
            self._explain(path)
        layout = self._kernel.type_of(path)
        if layout.kind == Kind.TEXTURE:
            return Texture(path, layout)
        if layout.kind == Kind.ACCELERATION_STRUCTURE:
            return Scene(path)
        return Sampler(path, path) if layout.kind == Kind.SAMPLER else Numbers(path)

    def owner_of(self, path: str) -> tuple[str, Shape] | None:
        """The tensor or texture whose elements a path gives, if it does, and the shape of one of those."""
        if path not in self._owners:
            is_within = any(f"{without_indices(path)}.".startswith(f"{each}.") for each in self.shaped)
            target = self.resolve(path) if is_within and not path.rpartition(".")[2].startswith("_") else None
            if isinstance(target, Buffer) and without_indices(owner := target.name.rpartition(".")[0]) in self.shaped:
                self._owners[path] = owner, target.contents.element_of(path)
            else:
                self._owners[path] = None
        return self._owners[path]

    def _explain(self, path: str) -> None:
        """Raises if the path is a struct, or a wrong field of one."""
        if whole := self.aggregates.get(without_indices(path)):
            if whole.is_list and not path.endswith("]"):
                raise UsageError(f"'{path}' is an array of resources, which takes a list")
            if whole.fields == ["tag"] and whole.name.startswith("I"):
                raise UsageError(f"'{path}' has the interface {whole.name} for its type; declare a type that fits it")
            if whole.fields:
                raise UsageError(
                    f"'{path}' is a struct {whole.name}, which takes a dict with {', '.join(whole.fields)}"
                )
        parent, _, field = path.rpartition(".")
        if (whole := self.aggregates.get(without_indices(parent))) and without_indices(field) not in whole.fields:
            raise UsageError(f"'{parent}' is a {whole.name}, which has no '{field}'; it has {', '.join(whole.fields)}")


class Binding:
    """All that depends only on which paths a call gives."""

    slots: _native.Slots

    def __init__(
        self, parameters: Parameters, inputs: Mapping[str, Leaf], outputs: Mapping[str, Leaf], paths: Sequence[str]
    ) -> None:
        self._parameters, self._inputs, self._outputs = parameters, inputs, outputs
        self.target_of = self._resolve(paths)
        self.targets = list(dict.fromkeys(self.target_of.values()))
        self.writable = [it for it in self.targets if isinstance(it, Memory) and it.writable]

        footprint = parameters.footprint(Mode.PRIMAL)
        self.written = self.among_writable(footprint.written)
        self.reads_strays, self.writes_strays = STRAY_POINTER in footprint.read, STRAY_POINTER in footprint.written
        read = self.among_writable(footprint.read)
        self.only_written = [it for it in self.written if it not in read and not it.pointer]
        self.replayed = [it for it in self.written if parameters.native.has_rules or it not in self.only_written]
        """Those that a derivative needs as they were before the call."""
        self.written_paths = [path for target in self.written for path in target.paths]
        self.writable_paths = {path for target in self.writable for path in target.paths}
        self.unwritten_paths = [path for it in self.writable if it not in self.written for path in it.paths]
        self.blank_paths = {path for target in self.written if target not in self.replayed for path in target.paths}

        self.pairs = [it for it in self.targets if isinstance(it, Buffer) and it.derivatives]
        in_pairs = {path: it for it in self.pairs for path in it.paths if it.contents.holds_floats(path)}
        self.differentiable = {path for path, leaf in inputs.items() if leaf.differentiable} | in_pairs.keys()
        self.seeded = [path for path, target in in_pairs.items() if target.writable]
        self.carriers = [path for path in self.written_paths if path in in_pairs]
        """The written paths that have derivatives."""
        self.followed = [path for path, leaf in outputs.items() if leaf.differentiable]
        self.writes_in_place = not self.writes_strays and all(it.only_path for it in self.written)
        """Whether the device does all the writing itself, if the written values are ombre.arrays."""
        self.replays_plainly = not (parameters.native.has_rules or self.reads_strays or self.writes_strays) and all(
            it in self.pairs for it in self.writable
        )
        self.packed_pairs = [it for it in self.pairs if not it.only_path]
        self.summed_in_place = {path for path, leaf in inputs.items() if leaf.differentiable} | {
            it.root for it in self.pairs if it.only_path and it.dtype != np.float16
        }
        """The paths whose gradient a kernel can add to a total of floats or doubles."""
        self._gets_gradient: set[str] = set()

    def _resolve(self, paths: Sequence[str]) -> dict[str, Target]:
        by_name: dict[tuple[str, type], Target] = {}
        found: dict[str, Target] = {}
        for path in paths:
            if path not in self._inputs:
                if any(path.startswith(f"{leaf}.") for leaf in self._inputs):
                    raise UsageError(f"'{path.rpartition('.')[0]}' is no struct; it takes an array of numbers")
                target = self._parameters.resolve(path)
                found[path] = by_name.setdefault((target.name, type(target)), target)
            elif self._inputs[path].pointer:
                found[path] = Pointer(path, self._inputs[path].pointee)
        if missing := [repr(path) for path in self._inputs if path not in paths]:
            raise UsageError(f"a value is missing for {', '.join(missing)}")
        for path, target in found.items():
            target.paths.append(path)
        return found

    def dtype_of(self, path: str) -> np.dtype[Any]:
        """Of a DiffBuffer, or a field of one."""
        return next(pair.contents.dtype_of(path) for pair in self.pairs if path in pair.paths)

    def among_writable(self, names: set[str]) -> list[Memory]:
        """Those that a part of a footprint may mean. A stray pointer may lead into any that has an address."""
        strays = STRAY_POINTER in names
        return [it for it in self.writable if without_indices(it.name) in names or (strays and it.pointer)]

    @cached_property
    def _gives_floats(self) -> bool:
        return any(leaf.dtype.kind == "f" for leaf in self._outputs.values()) or any(
            target.holds_floats(path) for target in self.written for path in target.paths
        )

    def require_gradient(self, path: str) -> None:
        """Raises if a gradient that this value needs would be dropped."""
        if path in self._gets_gradient:
            return
        name, leaf = self._parameters.name, self._inputs.get(path)
        if path in self.written_paths and path not in self.carriers:
            why = "the shader writes to it with no derivative; make it an RWDiffBuffer"
        elif not self._gives_floats:
            return
        elif not self._parameters.native.has_derivative:
            why = f"'{name}' has no derivative; mark it [Differentiable]"
        elif leaf and leaf.detached:
            return
        elif path in self.differentiable and not self._is_plain_field(path):
            why = self._loss_on_the_way_out
        elif leaf or path in self.differentiable:
            why = "its type has no derivative; mark its struct or generic type IDifferentiable"
        else:
            owner = self._parameters.owner_of(path)
            kind = f"a {self._parameters.aggregates[without_indices(owner[0])].name}" if owner else ""
            remedy = re.sub("(Primal)?Tensor", "DiffTensor", kind, count=1) or self.target_of[path].with_gradients
            why = f"it is {kind or self.target_of[path].kind}, which is a constant; make it {remedy}"
        if why:
            raise UsageError(f"'{path}' needs a gradient, but {why}, or detach it")
        self._gets_gradient.add(path)

    def _is_plain_field(self, path: str) -> bool:
        if not isinstance(target := self.target_of.get(path), Buffer):
            return False
        whole = self._parameters.aggregates.get(without_indices(target.contents.path))
        return whole is not None and path.removeprefix(f"{target.contents.path}.") in whole.plain_floats

    @cached_property
    def _loss_on_the_way_out(self) -> str:
        for path, leaf in self._outputs.items():
            if leaf.dtype.kind == "f" and not leaf.differentiable and not leaf.detached:
                return f"the result '{path}' has no derivative; mark its struct or generic type IDifferentiable"
        if not self.carriers and not any(leaf.differentiable for leaf in self._outputs.values()):
            for target in self.written:
                if any(map(target.holds_floats, target.paths)):
                    return f"what the shader writes to '{target.name}' has no derivative; make that an RWDiffBuffer"
        return ""
