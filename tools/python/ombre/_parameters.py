"""Binds what a kernel takes by name: globals, an entry point's uniforms, and resources among the arguments."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from . import _native
from ._buffers import Contents
from ._device import Array, Submission
from ._errors import UsageError
from ._host import Flat, as_numpy, overwrite, widened
from ._native import Kind, Layout, Mode


@dataclass
class Derivatives:
    """What goes with the values of each DiffBuffer."""

    mode: Mode = Mode.PRIMAL
    tangents: Flat = field(default_factory=dict)
    gradients: Flat = field(default_factory=dict)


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
    def __init__(self, kernel: _native.Kernel) -> None:
        self._kernel = kernel
        self._targets: dict[str, _Target] = {}

    def _find(self, name: str) -> Layout | None:
        try:
            return self._kernel.type_of(name)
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
        return _Target(path, self._kernel.type_of(path))

    def bind(
        self, arguments: _native.Arguments, submission: Submission, values: Flat, derivatives: Derivatives
    ) -> None:
        groups: dict[_Target, Flat] = {}
        for path, value in values.items():
            if path not in self._targets:
                self._targets[path] = self._resolve(path)
            groups.setdefault(self._targets[path], {})[path] = value
        for target, group in groups.items():
            if target.contents is None:
                _bind_value(arguments, submission, target, group[target.name])
            elif target.differentiable:
                _bind_pair(arguments, submission, target.contents, group, derivatives)
            else:
                arguments.set_buffer(target.name, target.contents.send(submission, group)._buffer)


def _bind_value(arguments: _native.Arguments, submission: Submission, target: _Target, value: Any) -> None:
    name, device = target.name, submission.device._native
    if isinstance(value, str):
        arguments.set_sampler(name, device, value)
    elif isinstance(value, tuple) and value and isinstance(value[-1], str):
        for part in value:
            _bind_value(arguments, submission, target, part)
    elif target.layout.kind == Kind.TEXTURE:
        texels = widened(as_numpy(name, value))
        try:
            texture = _native.Texture(device, target.layout, texels)
        except UsageError as error:
            raise UsageError(f"cannot set '{name}': {error}") from None
        arguments.set_texture(name, texture)
        if target.layout.writable:
            submission.afterwards.append(lambda: overwrite(name, value, np.reshape(texture.read(), texels.shape)))
    else:
        arguments.set_numbers(name, widened(as_numpy(name, value)))


def _bind_pair(
    arguments: _native.Arguments, submission: Submission, contents: Contents, values: Flat, derivatives: Derivatives
) -> None:
    name = contents.path
    if contents.writable and derivatives.mode != Mode.PRIMAL:
        raise UsageError(f"'{name}' is written in place, so it has no derivative here; return the values instead")
    sent = contents.send(submission, values)
    if derivatives.mode == Mode.FORWARD and not derivatives.tangents.keys().isdisjoint(values):
        tangents = {
            path: derivatives.tangents.get(path, np.zeros(np.shape(each), int)) for path, each in values.items()
        }
        partner = contents.send(submission, tangents)
        if partner.shape != sent.shape:
            raise UsageError(f"the tangent of '{name}' has the shape {partner.shape}, not {sent.shape}")
    else:
        partner = submission.allocate(sent.shape, sent.dtype, cleared=True)
    arguments.set_buffer(f"{name}.values", sent._buffer)
    arguments.set_buffer(f"{name}.gradients", partner._buffer)
    if derivatives.mode == Mode.BACKWARD and isinstance(values.get(name), Array):
        derivatives.gradients[name] = partner
    elif derivatives.mode == Mode.BACKWARD:
        views = contents.views(submission.fetch(partner._buffer, partner.shape, partner.dtype))
        derivatives.gradients |= {path: view for path, view in views.items() if view.dtype.kind == "f"}
