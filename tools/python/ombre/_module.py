import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from . import _native
from ._device import Device, Submission, default_device
from ._errors import CompileError, UsageError
from ._function import Function
from ._host import flatten
from ._parameters import Binder, Parameters

Path = str | os.PathLike[str]


class _NoSuchFunction(CompileError, AttributeError):
    pass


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
        self._kernels: dict[str, Parameters] = {}
        folders = [include_paths] if isinstance(include_paths, str | os.PathLike) else include_paths
        texts = {name: str(int(value) if isinstance(value, bool) else value) for name, value in (macros or {}).items()}
        self._native = _native.Module(self._device._native, path, text, [os.fspath(it) for it in folders], texts)
        if self._native.warnings:
            warnings.warn(self._native.warnings, stacklevel=3)

    def __repr__(self) -> str:
        return f"<ombre.Module {self._path}>"

    def __deepcopy__(self, memo: Any) -> "Module":
        return self

    def __getitem__(self, name: str) -> Function:
        if name not in self._functions:
            self._functions[name] = Function(name, self._native.function(name), self._device)
        return self._functions[name]

    def __getattr__(self, name: str) -> Function:
        if name.startswith("_"):
            raise AttributeError(name)
        try:
            return self[name]
        except CompileError as error:
            raise _NoSuchFunction(error) from None

    def dispatch(self, entry_point: str, threads: int | Sequence[int], /, **values: Any) -> None:
        """Runs an entry point on at least that many threads. What it writes to the arrays changes them in place."""
        sizes = np.ravel(threads).tolist()
        if len(sizes) > 3 or not all(isinstance(size, int) and 0 <= size < 2**32 for size in sizes):
            raise UsageError(f"threads must be up to three counts, not {threads}")
        if entry_point not in self._kernels:
            self._kernels[entry_point] = Parameters(self._native.kernel(entry_point))
        parameters = self._kernels[entry_point]
        call, submission = _native.Call(parameters.kernel), Submission(self._device)
        Binder(call, submission).bind(parameters, flatten(values.items(), parameters.is_list))
        call.cover(*(*sizes, 1, 1, 1)[:3])
        submission.work.dispatch(call)
        submission.finish()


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
