import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from . import _native
from ._device import Device, default_device
from ._errors import UsageError
from ._function import Function, Pullback
from ._routine import Routine

Path = str | os.PathLike[str]


class _NoSuchFunction(UsageError, AttributeError):
    pass


class Dispatcher:
    """Runs a module's entry points, on at least as many threads as it is told: one count, or up to three."""

    def __init__(self, native: _native.Module, device: Device) -> None:
        self._native = native
        self._device = device
        self._routines: dict[str, Routine] = {}

    def __call__(self, entry_point: str, threads: int | Sequence[int], /, **values: Any) -> None:
        """What it writes to the arrays changes them in place, and autograd follows that."""
        self._function(entry_point, threads)(**values)

    def vjp(self, entry_point: str, threads: int | Sequence[int], /, **values: Any) -> Pullback:
        """Runs it, and gives a function from the seeds of its RWDiffBuffers, by name, to gradients by name."""
        return self._function(entry_point, threads).vjp(**values)[1]

    def jvp(
        self, entry_point: str, threads: int | Sequence[int], /, *, tangents: Mapping[str, Any], **values: Any
    ) -> None:
        """Runs it, and changes the tangents of its RWDiffBuffers in place too."""
        self._function(entry_point, threads).jvp(tangents=tangents, **values)

    def _function(self, name: str, threads: int | Sequence[int]) -> Function:
        sizes = list(threads) if isinstance(threads, Iterable) else [threads]
        if len(sizes) > 3 or not all(isinstance(size, int | np.integer) and 0 <= size < 2**32 for size in sizes):
            raise UsageError(f"threads must be up to three counts, not {threads}")
        if name not in self._routines:
            self._routines[name] = Routine(name, self._native.function(name, True), self._device)
        x, y, z = map(int, (*sizes, 1, 1, 1)[:3])
        return Function(self._routines[name].launched(threads=(x, y, z)), [])


class Module:
    """A shader's functions, as `module.shade` or `module["Layer<16, 24>.apply"]`. Make one with `load` or `loads`."""

    def __init__(
        self,
        path: str,
        text: str | None,
        include_paths: Iterable[Path],
        macros: Mapping[str, Any] | None,
        device: Device | None,
    ) -> None:
        self._path = path
        self._device = device or default_device()
        self._functions: dict[str, Function] = {}
        folders = [include_paths] if isinstance(include_paths, str | os.PathLike) else include_paths
        texts = {name: str(int(value) if isinstance(value, bool) else value) for name, value in (macros or {}).items()}
        self._native = _native.Module(self._device._native, path, text, [os.fspath(it) for it in folders], texts)
        self.dispatch = Dispatcher(self._native, self._device)
        if self._native.warnings:
            warnings.warn(self._native.warnings, stacklevel=3)

    def __repr__(self) -> str:
        return f"<ombre.Module {self._path}>"

    def __deepcopy__(self, memo: Any) -> "Module":
        return self

    def __getitem__(self, name: str) -> Function:
        if name not in self._functions:
            native = self._native.function(name, False)
            self._functions[name] = Function(Routine(name, native, self._device), native.parameter_names)
        return self._functions[name]

    def __getattr__(self, name: str) -> Function:
        if name.startswith("_"):
            raise AttributeError(name)
        try:
            return self[name]
        except UsageError as error:
            raise _NoSuchFunction(error) from None


def load(
    path: Path,
    *,
    include_paths: Iterable[Path] = (),
    macros: Mapping[str, Any] | None = None,
    device: Device | None = None,
) -> Module:
    """Reads and checks a Slang file. Each kernel is made when it is first called."""
    return Module(os.fspath(path), None, include_paths, macros, device)


def loads(
    text: str,
    *,
    include_paths: Iterable[Path] = (),
    macros: Mapping[str, Any] | None = None,
    device: Device | None = None,
) -> Module:
    """Like `load`, from the text itself."""
    return Module("<string>", text, include_paths, macros, device)
