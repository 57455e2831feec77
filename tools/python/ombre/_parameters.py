"""Binds what a kernel takes by name: globals, an entry point's uniforms, and resources among the arguments."""

from collections.abc import Container
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from . import _native
from ._buffers import Contents
from ._device import Array, Submission
from ._errors import UsageError
from ._host import Flat, as_numpy, overwrite, widened
from ._native import Kind, Layout, Mode


class Kept:
    """The arguments of a call as they reached the device, for its derivatives to use again."""

    __slots__ = ("buffers", "inputs", "overwritten")

    def __init__(self) -> None:
        self.inputs: list[_native.Array] = []
        self.buffers: dict[str, Array] = {}
        self.overwritten: dict[str, Array] = {}

    def release(self) -> None:
        """All that could be sent again."""
        self.inputs, self.buffers = [], {}


@dataclass(frozen=True, eq=False)
class _Target:
    name: str
    layout: Layout
    contents: Contents | None = None
    differentiable: bool = False


def _is_buffer(layout: Layout | None) -> bool:
    buffers = (Kind.STRUCTURED_BUFFER, Kind.BYTE_BUFFER, Kind.POINTER)
    return layout is not None and (layout.kind in buffers or layout.holds_texels)


class Parameters:
    """Says what each path leads to."""

    def __init__(self, kernel: _native.Kernel) -> None:
        self.kernel = kernel
        self._targets: dict[str, _Target] = {}
        self._lists: dict[str, bool] = {}

    def __getitem__(self, path: str) -> _Target:
        if path not in self._targets:
            self._targets[path] = self._resolve(path)
        return self._targets[path]

    def is_list(self, path: str) -> bool:
        """Whether it is an array of resources."""
        if path not in self._lists:
            first = self._find(f"{path}[0].values") or self._find(f"{path}[0]")
            self._lists[path] = _is_buffer(first) or first is not None and first.kind in (Kind.TEXTURE, Kind.SAMPLER)
        return self._lists[path]

    def _find(self, name: str) -> Layout | None:
        try:
            return self.kernel.type_of(name)
        except UsageError:
            return None

    def _resolve(self, path: str) -> _Target:
        """A path may go on past a buffer, to a field of its elements."""
        name = path
        while name:
            layout, values = self._find(name), self._find(f"{name}.values")
            if values and _is_buffer(values) and _is_buffer(self._find(f"{name}.gradients")):
                return self._targets.setdefault(name, _Target(name, values, Contents(name, values), True))
            if layout and _is_buffer(layout):
                return self._targets.setdefault(name, _Target(name, layout, Contents(name, layout)))
            name = name.rpartition(".")[0]
        return _Target(path, self.kernel.type_of(path))


@dataclass(slots=True)
class Binder:
    """Gives one dispatch its values, and each DiffBuffer its derivatives."""

    call: _native.Call
    submission: Submission
    mode: Mode = Mode.PRIMAL
    kept: Kept | None = None
    derivatives: Flat = field(default_factory=dict)
    """The tangents or seeds that were given."""
    wanted: Container[str] = ()
    gradients: Flat = field(default_factory=dict)

    def bind(self, parameters: Parameters, values: Flat) -> None:
        groups: dict[_Target, Flat] = {}
        for path, value in values.items():
            groups.setdefault(parameters[path], {})[path] = value
        for target, group in groups.items():
            if target.contents is None:
                self._bind_value(target, group[target.name])
            elif target.differentiable:
                self._bind_pair(target.contents, group)
            else:
                self.call.set_buffer(target.name, self._send(target.contents, group)._native)

    def _bind_value(self, target: _Target, value: Any) -> None:
        if isinstance(value, str):
            self.call.set_sampler(target.name, self.submission.device._native, value)
        elif isinstance(value, tuple) and value and isinstance(value[-1], str):
            for part in value:
                self._bind_value(target, part)
        elif target.layout.kind == Kind.TEXTURE:
            self._bind_texture(target.name, target.layout, value)
        else:
            self.call.set_numbers(target.name, widened(as_numpy(target.name, value)))

    def _bind_texture(self, name: str, layout: Layout, value: Any) -> None:
        texels = widened(as_numpy(name, value))
        try:
            texture = _native.Texture(self.submission.device._native, layout, texels)
        except UsageError as error:
            raise UsageError(f"cannot set '{name}': {error}") from None
        self.call.set_texture(name, texture)
        self.submission.work.hurry()  # Waiting would hold its memory.
        if layout.writable:
            self.submission.then(lambda: overwrite(name, value, np.reshape(texture.read(), texels.shape)))

    def _send(self, contents: Contents, values: Flat) -> Array:
        if self.kept is None or contents.writable:
            return contents.send(self.submission, values)
        if contents.path not in self.kept.buffers:
            self.kept.buffers[contents.path] = contents.send(self.submission, values)
        return self.kept.buffers[contents.path]

    def _send_overwritten(self, contents: Contents, values: Flat) -> Array:
        """A derivative starts from what the buffer held before the call, and leaves it as the call did."""
        if self.kept is not None and contents.path in self.kept.overwritten:
            return self.submission.copy(self.kept.overwritten[contents.path])
        sent = contents.send(self.submission, values)
        if self.kept is not None:
            self.kept.overwritten[contents.path] = self.submission.copy(sent)
        return sent

    def _bind_pair(self, contents: Contents, values: Flat) -> None:
        name = contents.path
        sent = self._send_overwritten(contents, values) if contents.writable else self._send(contents, values)
        self.call.set_buffer(f"{name}.values", sent._native)
        wanted = any(path in self.wanted for path in values)
        if self.call.ignores(f"{name}.gradients") and not wanted:
            return
        partner = self._partner(contents, values, sent)
        self.call.set_buffer(f"{name}.gradients", partner)
        if wanted and contents.stays(values):
            self.gradients[name] = Array(partner, sent.dtype, sent.device)
        elif wanted:
            views = contents.views(self.submission.fetch(partner, sent.dtype))
            self.gradients |= {path: view for path, view in views.items() if view.dtype.kind == "f"}

    def _partner(self, contents: Contents, values: Flat, sent: Array) -> _native.Array:
        """What `gradients` holds at the start."""
        if self.derivatives.keys().isdisjoint(values):
            return self.submission.work.zeros_like(sent._native)
        given = {path: self.derivatives.get(path, 0) for path in values}
        given |= {path: np.full(np.shape(values[path]), each) for path, each in given.items() if np.isscalar(each)}
        partner = contents.send(self.submission, given, in_place=self.mode == Mode.FORWARD)
        if partner.shape != sent.shape:
            raise UsageError(f"the derivative of '{contents.path}' has the shape {partner.shape}, not {sent.shape}")
        return partner._native
