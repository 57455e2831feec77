"""A function's declaration, and the routines that are made from it.

An overload, generic arguments, the types behind interfaces, and default arguments are all settled in one way: by a
function that is written for the call, and that passes its own parameters on.
"""

import inspect
import keyword
import re
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

from . import _native
from ._declarations import Declarations, beside, parts_of, signature_of
from ._device import Device
from ._errors import UsageError
from ._grid import Grid
from ._host import Flat, is_weak
from ._inference import NO_FIT, Inference, is_tensor_interface
from ._native import Declaration
from ._paths import fields_of
from ._routine import Routine

_MOST_SIGNATURES = 256
_AS_GLOBAL = 1 << 10
"""What it costs an overload that a keyword is none of its parameters."""


def _traits(value: Any) -> object:
    """All that inference looks at. Raises TypeError if that takes a closer look."""
    if value is None or type(value) in (float, int, bool, Grid):
        return type(value)
    if type(value) is str:
        return value
    if hasattr(value, "dtype"):
        if any(type(size) is not int for size in value.shape):
            raise TypeError
        return value.dtype, tuple(value.shape), is_weak(value)
    fields = enumerate(value) if type(value) in (list, tuple) and len(value) <= 16 else fields_of(value, True)
    if fields is None:
        raise TypeError
    return type(value), *((name, _traits(part)) for name, part in fields)


def _signature(given: Flat) -> Hashable:
    try:
        return tuple((name, _traits(value)) for name, value in given.items())
    except (AttributeError, TypeError):
        return None


def _is_out(parameter: Declaration) -> bool:
    return "out" in parameter.modifiers.split()


class Variants:
    """All that one function stands for. Without a declaration, the compiler alone reads its name."""

    def __init__(
        self,
        name: str,
        module: _native.Module,
        declarations: Declarations,
        device: Device,
        function: Declaration | None,
        is_overloaded: bool = False,
    ) -> None:
        self.name, self._module, self._declarations, self._device = name, module, declarations, device
        self._routines: dict[str, Routine] = {}
        self._by_signature: dict[Hashable, Routine] = {}
        self._defaults: dict[str, str] = {}
        self._plain: Routine | None = None
        self._is_plain = self._is_fixed = True
        self.is_kernel = function is not None and function.is_kernel
        self.with_outs: list[str] = []
        """The names of all its parameters."""
        if function is not None and self._read(function, is_overloaded):
            self.parameters = [
                *self.with_outs[: self._has_this],
                *(it.name for it in function.parameters if not _is_out(it)),
            ]
        if self._is_plain:
            self._plain = Routine(name, module.function(name, False, ""), device)
            self.parameters = self._plain.native.parameter_names

    def _read(self, function: Declaration, is_overloaded: bool) -> bool:
        """Whether a call can be passed on to it."""
        *scopes, (self._word, arguments) = parts_of(self.name)
        owners = [it for it in self._declarations.named(function.name.rpartition(".")[0]) if it.is_struct]
        is_member = function.name != function.space + self._word
        if (is_member and not owners) or any(given for _, given in scopes[: -1 if owners else None]):
            return False
        self.declaration, self._owner = function, next(iter(owners), None)
        self._has_this = is_member and self._word != "__init" and "static" not in function.modifiers.split()
        self.with_outs = ["this"] * self._has_this + [it.name for it in function.parameters]
        self._generics: list[Declaration] = []
        self._explicit: dict[str, str] = {}
        for each, given in (*((it, scopes[-1][1]) for it in owners[:1]), (function, arguments)):
            if len(given) > len(each.generics):
                return False
            self._generics += each.generics
            self._explicit |= dict(zip((it.name for it in each.generics), given, strict=False))
        self._defaults = {it.name: it.value for it in function.parameters if it.value}
        types = {it.name: self._declarations.type_named(it.type.text, function) for it in function.parameters}
        self._interfaces = [name for name, it in types.items() if it is not None and it.is_interface]
        self._is_plain = not (
            is_overloaded
            or len(self._explicit) < len(self._generics)
            or any(is_tensor_interface(it.type) for it in function.parameters)
        )
        self._is_fixed = self._is_plain and not self._defaults and not self._interfaces
        return True

    def signature(self) -> inspect.Signature:
        kind, defaults = inspect.Parameter.POSITIONAL_OR_KEYWORD, self._defaults
        names = [f"{name}_" if keyword.iskeyword(name) else name for name in self.parameters]
        parameters = [inspect.Parameter(it, kind, default=defaults.get(it, inspect.Parameter.empty)) for it in names]
        everything = [*parameters, inspect.Parameter("globals", inspect.Parameter.VAR_KEYWORD)]
        return inspect.Signature(everything, __validate_parameters__=False)

    def named(self, args: Sequence[Any], kwargs: Flat) -> Flat:
        """`out` parameters go by position only where every parameter does."""
        names = self.with_outs if len(args) == len(self.with_outs) else self.parameters
        if len(args) > len(names):
            raise UsageError(f"{self.name}({', '.join(names)}) takes {len(names)} arguments, not {len(args)}")
        given = dict(zip(names, args, strict=False))
        for spelt, value in kwargs.items():
            name = spelt if spelt[-1:] != "_" or spelt in names or not keyword.iskeyword(spelt[:-1]) else spelt[:-1]
            if name in given:
                raise UsageError(f"'{name}' is given twice")
            given[name] = value
        return given

    def bind(self, args: Sequence[Any], kwargs: Flat) -> tuple[Routine, Flat]:
        given = self.named(args, kwargs)
        if self._plain is not None and self._is_fixed:
            return self._plain, given
        signature = _signature(given)
        if (routine := self._by_signature.get(signature)) is None:
            routine = self._routine_for(given)
            if len(self._by_signature) == _MOST_SIGNATURES:
                self._by_signature.clear()
            if signature is not None:
                self._by_signature[signature] = routine
        return routine, given

    def cost(self, args: Sequence[Any], kwargs: Flat) -> int:
        """Of calling this overload."""
        try:
            given = self.named(args, kwargs)
            if any(name not in given and name not in self._defaults for name in self.parameters):
                return NO_FIT
            return self._inferred(given).cost + _AS_GLOBAL * len(kwargs.keys() - set(self.with_outs))
        except UsageError:
            return NO_FIT

    def _inferred(self, given: Flat) -> Inference:
        inference = Inference(self._declarations, self.declaration, self._generics)
        if self._owner is not None and self._owner.generics and self._has_this:
            inference.match_struct(self._owner, "this", given.get("this"))
        for parameter in self.declaration.parameters:
            inference.match(parameter.type, parameter.name, given.get(parameter.name))
        return inference

    def _routine_for(self, given: Flat) -> Routine:
        omitted = [name for name in self._defaults if given.get(name) is None]
        inference = self._inferred(given if len(self._explicit) < len(self._generics) else {})
        types = {name: struct for name in self._interfaces if (struct := inference.struct_of(given.get(name)))}
        if self._plain is not None and not omitted and not types:
            return self._plain
        found = {it.name: it.value for it in self._generics if it.value} | inference.result() | self._explicit
        if missing := [it.name for it in self._generics if it.name not in found]:
            scopes = self.declaration.name.rpartition(".")[0] if self._owner is None else _instance(self._owner, found)
            example = f"{scopes}.{_instance(self.declaration, found, self._word)}".lstrip(".")
            raise UsageError(
                f"the arguments do not tell {', '.join(missing)}; name an instance, as module['{example}']"
            )
        name, text = self._forwarder(omitted, found, types)
        if text not in self._routines:
            self._routines[text] = Routine(self.name, self._module.function(name, False, text), self._device)
        return self._routines[text]

    def _forwarder(self, omitted: Sequence[str], found: dict[str, str], types: dict[str, str]) -> tuple[str, str]:
        function, declared = self.declaration, self.declaration.parameters
        lines = [
            f"static const {it.type.text or 'int'} {it.name} = {found[it.name]};"
            if it.is_value
            else f"typealias {it.name} = {found[it.name]};"
            for it in self._generics
        ]
        result, name, callee = function.type.text, self._word, f"::{_instance(function, {})}"
        if self._owner is not None:
            name, callee = f"__{name}", f"{'this' if self._has_this else 'This'}.{_instance(function, {}, name)}"
        if self._word == "__init":
            result, callee = "static This", "This"
        taken = [f"{it.modifiers}{types.get(it.name, it.type.text)} {it.name}" for it in declared]
        for index, each in enumerate(declared):
            later = {it.name for it in declared[index + 1 :] if it.name not in omitted}
            if each.name in omitted and (hidden := later.intersection(re.findall(r"(?<![\w.:])\w+", each.value))):
                raise UsageError(f"give '{each.name}', as the parameter '{min(hidden)}' hides a name in its default")
        made = [f"{it.type.text} {it.name} = {it.value}; " for it in declared if it.name in omitted]
        text = (
            f"{'[Differentiable] ' * function.is_differentiable}{function.modifiers}{result} {name}"
            f"({', '.join(each for each, it in zip(taken, declared, strict=True) if it.name not in omitted)})\n"
            f"{{ {''.join(made)}return {callee}({', '.join(it.name for it in declared)}); }}"
        )
        if self._owner is not None:
            name = f"__Owner.{name}"
            text = f"typealias __Owner = ::{_instance(self._owner, {})};\nextension __Owner {{ {text} }}"
        return beside(function, name, "\n".join([*lines, text]))


def _instance(declaration: Declaration, found: dict[str, str], name: str = "") -> str:
    arguments = ", ".join(found.get(it.name, it.name) for it in declaration.generics)
    return (name or declaration.name) + (f"<{arguments}>" if arguments else "")


class Overloads:
    """The functions that share a name. A call goes to the one that its values fit best."""

    is_kernel = False

    def __init__(self, name: str, each: Sequence[Variants]) -> None:
        self._name, self._each = name, each
        self._by_signature: dict[Hashable, Variants] = {}
        self.parameters = ["..."]

    def signature(self) -> inspect.Signature:
        return inspect.signature(lambda *args, **kwargs: None)

    def bind(self, args: Sequence[Any], kwargs: Flat) -> tuple[Routine, Flat]:
        signature = _signature({f"{i}": it for i, it in enumerate(args)} | kwargs)
        if (chosen := self._by_signature.get(signature)) is None:
            chosen = self._choose(args, kwargs)
            if signature is not None and len(self._by_signature) < _MOST_SIGNATURES:
                self._by_signature[signature] = chosen
        return chosen.bind(args, kwargs)

    def _choose(self, args: Sequence[Any], kwargs: Flat) -> Variants:
        costs = [min(it.cost(args, kwargs), NO_FIT) for it in self._each]
        best = [it for it, cost in zip(self._each, costs, strict=True) if cost == min(costs)]
        if len(best) == 1:
            return best[0]
        listed = (f"\n  module['{self._name}:{it.declaration.line}']: {signature_of(it.declaration)}" for it in best)
        fit = "none" if min(costs) == NO_FIT else "more than one"
        raise UsageError(f"the arguments fit {fit} of the functions called '{self._name}':{''.join(listed)}")


def _visible(name: str, module: _native.Module, functions: Iterable[Declaration]) -> list[Declaration]:
    """Another module may keep a function of that name to itself. The compiler then finds only one."""
    try:
        names = module.function(name, False, "").parameter_names
    except UsageError:
        return list(functions)
    return [
        it for it in functions if it.generics or names == [each.name for each in it.parameters if not _is_out(each)]
    ]


def variants_of(name: str, module: _native.Module, declarations: Declarations, device: Device) -> Variants | Overloads:
    functions = [it for it in declarations.named(name) if it.is_function]
    lineless, _, line = name.rpartition(":")
    if line.isdigit():
        chosen = [it for it in functions if it.line == int(line)]
        if len(chosen) == 1:
            return Variants(lineless, module, declarations, device, chosen[0], len(functions) > 1)
        return Variants(name, module, declarations, device, None)
    # A prototype and its definition are one function.
    ranked = sorted(functions, key=lambda it: (any(each.value for each in it.parameters), it.is_differentiable))
    distinct = {tuple((each.modifiers, each.type.text) for each in (*it.generics, *it.parameters)): it for it in ranked}
    if len(distinct) < 2:
        return Variants(name, module, declarations, device, next(iter(distinct.values()), None))
    fitting = [it for it in _visible(name, module, distinct.values()) if len(it.generics) >= len(parts_of(name)[-1][1])]
    if len(fitting) < 2:
        return Variants(name, module, declarations, device, next(iter(fitting), None), True)
    fitting.sort(key=lambda it: it.line)
    return Overloads(name, [Variants(name, module, declarations, device, it, True) for it in fitting])
