"""A function's declaration, and the routines that are made from it.

Generic arguments, the types behind SlangPy's tensor interfaces, and default arguments are all filled in one way: by a
function that is written for the call, and that passes its own parameters on.
"""

import inspect
import keyword
import re
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from . import _native
from ._device import Device
from ._errors import UsageError
from ._grid import Grid
from ._host import Flat, Shape, as_numpy, is_tensor, shape_of
from ._native import Declaration, Term
from ._routine import Routine

_TENSOR = re.compile(r"I?(R?W|Atomic)?(Diff|Primal)?Tensor")
_TENSOR_INTERFACE = re.compile(r"I(R?W)?(Diff)?Tensor<")
_HOLDS_ELEMENTS = re.compile(r"(RW)?(Structured|Diff)?Buffer|(Diff)?TensorView|Ptr")
_SCALARS = {"float16": "half", "float32": "float", "bfloat16": "float", "float64": "double", "bool": "bool"}
_MOST_SIGNATURES = 256


def scalar_name(dtype: str) -> str:
    return _SCALARS.get(dtype, f"{dtype}_t")


def signature_of(declaration: Declaration) -> str:
    if not declaration.is_function:
        return f"static const {declaration.type.text} {declaration.name} = {declaration.value}"
    generics = [
        f"{'let ' * it.is_value}{it.name}{f' : {it.type.text}' if it.type.text else ''}" for it in declaration.generics
    ]
    parameters = [
        f"{it.modifiers}{it.type.text} {it.name}{f' = {it.value}' if it.value else ''}" for it in declaration.parameters
    ]
    name = f"{declaration.name}<{', '.join(generics)}>" if generics else declaration.name
    mark = "[Differentiable] " * declaration.is_differentiable
    return f"{mark}{declaration.modifiers}{declaration.type.text} {name}({', '.join(parameters)})"


def describe(declarations: Sequence[Declaration]) -> str:
    comments = (
        "".join(f"\n    {line}" for line in it.comment.decode(errors="replace").splitlines()) for it in declarations
    )
    return "\n\n".join(signature_of(it) + comment for it, comment in zip(declarations, comments, strict=True))


def in_scope_of(declaration: Declaration, text: str) -> tuple[str, str]:
    """The name of a function that is called as the declaration is, and its text within namespaces of its own."""
    *scopes, name = declaration.name.split(".")
    scopes = ["python"] if declaration.is_member else [*scopes, "python"]
    return "::".join([*scopes, name]), "".join(f"namespace {it} {{ " for it in scopes) + text + " }" * len(scopes)


def _split_arguments(text: str) -> list[str]:
    parts, depth = [""], 0
    for letter in text:
        depth += (letter in "<([") - (letter in ">)]")
        parts = [*parts, ""] if letter == "," and depth == 0 else [*parts[:-1], parts[-1] + letter]
    return parts


def _concrete(type_name: str) -> str:
    return type_name[1:] if _TENSOR_INTERFACE.match(type_name) else type_name


class _Inference:
    """Matches the types of parameters with the shapes and dtypes of arrays."""

    def __init__(self, generics: Sequence[Declaration]) -> None:
        self._bounds = {it.name: it.type for it in generics}
        self.found: dict[str, str] = {}
        self._weak: dict[str, str] = {}
        """From Python's own numbers, which take on the type of any array beside them."""

    def result(self) -> dict[str, str]:
        tensors = {name: _concrete(it.text) for name, it in self._bounds.items() if _TENSOR_INTERFACE.match(it.text)}
        return self._weak | self.found | tensors

    def _bind(self, term: Term, value: object) -> None:
        if term.text in self._bounds:
            self.found.setdefault(term.text, str(value))

    def match(self, term: Term, path: str, value: Any, shape: Shape) -> Shape | None:
        """Gives the axes that are left in front of the type's own, if it can tell."""
        head, arguments = term.head, term.arguments
        if term.text in self._bounds and _TENSOR_INTERFACE.match(self._bounds[term.text].text):
            return self.match(self._bounds[term.text], path, value, shape)
        if term.text in self._bounds:
            self._bind_scalar(term.text, path, value)
            return shape
        if not head:
            numeric = re.fullmatch(r"(?:half|float|double|bool|u?int(?:\d+_t)?)(\d)?(x\d)?", term.text)
            return shape[: len(shape) - sum(map(bool, numeric.groups()))] if numeric else None
        rest = self.match(arguments[0], path, value, shape) if arguments else None
        if rest is None or _HOLDS_ELEMENTS.fullmatch(head):
            return None
        if _TENSOR.fullmatch(head):
            self._bind(arguments[-1], len(rest))
        elif head in ("vector", "matrix", "Array") and len(rest) >= (axes := len(arguments) - 1):
            for size, argument in zip(rest[len(rest) - axes :], arguments[1:], strict=True):
                self._bind(argument, size)
            return rest[: len(rest) - axes]
        return None

    def _bind_scalar(self, name: str, path: str, value: Any) -> None:
        if not hasattr(value, "dtype"):
            kind = {"f": "float", "b": "bool"}.get(as_numpy(path, value).dtype.kind, "int")
            self._weak[name] = "float" if self._weak.get(name) == "float" else kind
        else:
            dtype = str(value.dtype).removeprefix("torch.") if is_tensor(value) else np.dtype(value.dtype).name
            self.found.setdefault(name, scalar_name(dtype))


def _traits(value: Any) -> Any:
    """All that inference looks at, or None if that takes a closer look."""
    if value is None or type(value) in (float, int, bool, str, Grid, dict):
        return type(value)
    shape = tuple(getattr(value, "shape", [None]))
    return (value.dtype, shape) if hasattr(value, "dtype") and all(type(size) is int for size in shape) else None


class Variants:
    """All that one name stands for."""

    def __init__(self, name: str, module: _native.Module, declarations: Sequence[Declaration], device: Device) -> None:
        self.name, self._module, self._device = name, module, device
        bare, _, explicit = name.replace("::", ".").partition("<")
        lineless = re.sub(r":\d+$|<.*>", "", name.replace("::", "."))
        self.declarations = [it for it in declarations if it.name == lineless]
        self._routines: dict[str, Routine] = {}
        self._by_signature: dict[Hashable, Routine] = {}
        self._plain: Routine | None = None
        self._defaults: dict[str, str] = {}
        only = self.declarations[0] if len(self.declarations) == 1 else None
        if only is not None and only.name == bare and not only.is_member:
            self._declaration, self._generics, self._declared = only, only.generics, only.parameters
            given = _split_arguments(explicit[:-1]) if explicit else []
            self._explicit = dict(zip((it.name for it in self._generics), given, strict=False))
            self._defaults = {it.name: it.value for it in self._declared if it.value}
            if len(given) < len(self._generics) or any(_TENSOR_INTERFACE.match(it.type.text) for it in self._declared):
                self.parameters = [it.name for it in self._declared if "out" not in it.modifiers.split()]
                return
        self._plain = Routine(name, module.function(name, False, ""), device)
        self.parameters = self._plain.native.parameter_names

    def signature(self) -> inspect.Signature:
        kind, defaults = inspect.Parameter.POSITIONAL_OR_KEYWORD, self._defaults
        names = [f"{name}_" if keyword.iskeyword(name) else name for name in self.parameters]
        parameters = [inspect.Parameter(it, kind, default=defaults.get(it, inspect.Parameter.empty)) for it in names]
        everything = [*parameters, inspect.Parameter("globals", inspect.Parameter.VAR_KEYWORD)]
        return inspect.Signature(everything, __validate_parameters__=False)

    def routine(self, given: Flat) -> Routine:
        if self._plain is not None and not self._defaults:
            return self._plain
        signature = tuple((name, _traits(value)) for name, value in given.items())
        if (routine := self._by_signature.get(signature)) is None:
            routine = self._routine_for(given)
            if len(self._by_signature) == _MOST_SIGNATURES:
                self._by_signature.clear()
            if all(traits for _, traits in signature):
                self._by_signature[signature] = routine
        return routine

    def _routine_for(self, given: Flat) -> Routine:
        omitted = [name for name in self._defaults if given.get(name) is None]
        if self._plain is not None and not omitted:
            return self._plain
        name, text = self._forwarder(omitted, self._generic_arguments(given))
        if text not in self._routines:
            self._routines[text] = Routine(self.name, self._module.function(name, False, text), self._device)
        return self._routines[text]

    def _generic_arguments(self, given: Flat) -> dict[str, str]:
        inference = _Inference(self._generics)
        for parameter in self._declared if len(self._explicit) < len(self._generics) else ():
            value = given.get(parameter.name)
            if value is not None and not isinstance(value, Grid | str) and not hasattr(value, "keys"):
                inference.match(parameter.type, parameter.name, value, shape_of(parameter.name, value))
        found = {it.name: it.value for it in self._generics if it.value} | inference.result() | self._explicit
        if missing := [it.name for it in self._generics if it.name not in found]:
            example = f"{self._declaration.name}<{', '.join(found.get(it.name, it.name) for it in self._generics)}>"
            raise UsageError(
                f"the arguments do not tell {', '.join(missing)}; name an instance, as module['{example}']"
            )
        return found

    def _forwarder(self, omitted: Sequence[str], found: dict[str, str]) -> tuple[str, str]:
        function = self._declaration
        lines = [
            f"static const {it.type.text or 'int'} {it.name} = {found[it.name]};"
            if it.is_value
            else f"typealias {it.name} = {found[it.name]};"
            for it in self._generics
        ]
        taken = [
            f"{it.modifiers}{_concrete(it.type.text)} {it.name}" for it in self._declared if it.name not in omitted
        ]
        made = [f"{it.type.text} {it.name} = {it.value}; " for it in self._declared if it.name in omitted]
        instance = f"<{', '.join(it.name for it in self._generics)}>" if self._generics else ""
        lines += [
            "[Differentiable]" * function.is_differentiable,
            f"{function.modifiers}{function.type.text} {function.name.rpartition('.')[2]}({', '.join(taken)})",
            f"{{ {''.join(made)}return ::{function.name}{instance}({', '.join(it.name for it in self._declared)}); }}",
        ]
        return in_scope_of(function, "\n".join(lines))
