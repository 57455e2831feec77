import itertools
import os
import warnings
import weakref
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from . import _calling, _native
from ._declarations import Declarations, beside, describe
from ._device import Device, default_device
from ._dispatcher import Dispatcher
from ._errors import CompileWarning, UsageError
from ._function import Function
from ._host import is_compiling
from ._routine import Routine
from ._scope import Scope
from ._variants import Overloads, Variants, variants_of

Path = str | os.PathLike[str]
_Wrap = Callable[[str, Declarations], tuple[str, str]]

_readings = itertools.count()
by_reading: "weakref.WeakValueDictionary[str, Module]" = weakref.WeakValueDictionary()
"""`torch.compile` takes a string as a constant, and compiles again once a reload has changed it."""


class _NoSuchFunction(UsageError, AttributeError):
    pass


class _Source(NamedTuple):
    path: str
    text: str | None
    include_paths: list[str]
    macros: dict[str, str]
    check_bounds: bool


class Module:
    """A shader's functions and constants, as `module.shade` or `module["Layer<16, 24>.apply"]`.

    Make one with `load` or `loads`.
    """

    def __init__(self, source: _Source, device: Device | None, files: dict[str, bytes] | None = None) -> None:
        self._source = source
        self._device = device or default_device()
        self.dispatch = Dispatcher(self)
        self._read(files)

    def _read(self, files: dict[str, bytes] | None) -> None:
        self._native = _native.Module(self._device, *self._source, files)
        self._declarations = Declarations(self._native.declarations())
        self._reading = str(next(_readings))
        by_reading[self._reading] = self
        self._members: dict[str, Any] = {}
        self._variants: dict[str, Variants | Overloads] = {}
        self._entry_points: dict[tuple[str, _Wrap | None], Routine] = {}
        self.__doc__ = describe(self._declarations.all) or Module.__doc__
        if self._native.warnings:
            warnings.warn(self._native.warnings, CompileWarning, stacklevel=4)

    def reload(self) -> None:
        """Reads the files again. Functions that were taken from it follow, and pullbacks that were made do not.

        If that raises, it stays as it was.
        """
        self._read(None)

    def __repr__(self) -> str:
        return f"<ombre.Module {self._source.path}>"

    def __dir__(self) -> list[str]:
        return ["dispatch", "reload", *{it.name.partition(".")[0] for it in self._declarations.all}]

    def __reduce__(self) -> tuple[Any, ...]:
        """With the text of its files. It is opened on the default device."""
        return Module, (self._source, None, self._native.files())

    def __deepcopy__(self, memo: Any) -> "Module":
        return self

    def __getitem__(self, name: str) -> Any:
        """A Function, the value of a constant, or a Scope."""
        if is_compiling():
            from ._compiled import constant

            return Function(self, name) if (value := constant(self._reading, name)) is None else value
        if name not in self._members:
            self._members[name] = self._member(name)
        return self._members[name]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self._attribute(name)

    def _attribute(self, name: str) -> Any:
        try:
            return self[name]
        except UsageError as error:
            raise _NoSuchFunction(error) from None

    def _member(self, name: str) -> Any:
        found = self._declarations.named(name)
        if constants := [it for it in found if it.is_value]:
            return self._value_of(name, constants[0])
        is_scope = not any(it.is_function for it in found) and (found or self._declarations.within(name))
        return Scope(self, name) if is_scope else Function(self, name)

    def _value_of(self, name: str, constant: _native.Declaration) -> Any:
        if not constant.type.text:
            raise UsageError(f"'{name}' can be read only if its declaration gives its type")
        result = constant.type.text.replace("[]", f"[::{name}.getCount()]")
        getter, text = beside(constant, "__value", f"{result} __value() {{ return ::{name}; }}")
        value = _calling.call(Routine(name, self._native.function(getter, False, text), self._device), {})
        return value.item() if getattr(value, "shape", None) == () else value

    def _variants_of(self, name: str) -> Variants | Overloads:
        if name not in self._variants:
            self._variants[name] = variants_of(name, self._native, self._declarations, self._device)
        return self._variants[name]

    def _entry_point(self, name: str, wrap: _Wrap | None = None) -> Routine:
        """`wrap` gives the name and the text of one to take its place."""
        if (name, wrap) not in self._entry_points:
            called, text = wrap(name, self._declarations) if wrap else (name, "")
            self._entry_points[name, wrap] = Routine(name, self._native.function(called, True, text), self._device)
        return self._entry_points[name, wrap]


def _source(
    path: str, text: str | None, include_paths: Iterable[Path], macros: Mapping[str, Any] | None, check_bounds: bool
) -> _Source:
    folders = [include_paths] if isinstance(include_paths, str | os.PathLike) else include_paths
    texts = {name: str(int(value) if isinstance(value, bool) else value) for name, value in (macros or {}).items()}
    return _Source(path, text, [os.fspath(it) for it in folders], texts, check_bounds)


def load(
    path: Path,
    *,
    include_paths: Iterable[Path] = (),
    macros: Mapping[str, Any] | None = None,
    device: Device | None = None,
    check_bounds: bool = False,
) -> Module:
    """Reads and checks a Slang file. Each kernel is made when it is first called.

    With `check_bounds`, a call raises DeviceError, with the line, if it uses an index outside a buffer.
    """
    return Module(_source(os.fspath(path), None, include_paths, macros, check_bounds), device)


def loads(
    text: str,
    *,
    include_paths: Iterable[Path] = (),
    macros: Mapping[str, Any] | None = None,
    device: Device | None = None,
    check_bounds: bool = False,
) -> Module:
    """Like `load`, from the text itself."""
    return Module(_source("<string>", text, include_paths, macros, check_bounds), device)
