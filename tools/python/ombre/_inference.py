"""Matches the types of a function's parameters with the values of a call."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from ._declarations import Declarations
from ._grid import Grid
from ._host import Shape, as_numpy, is_sequence, is_tensor, is_weak, shape_of
from ._native import Declaration, Term
from ._paths import TYPE_KEY, fields_of
from ._scene import AccelerationStructure

_NUMERIC = re.compile(r"(half|float(?:16_t|32_t|64_t)?|double|bool|u?int(?:\d+_t)?)(?:(\d)(?:x(\d))?)?")
_TENSOR = re.compile(r"I?(R?W|Atomic)?(Diff|Primal)?Tensor")
_TENSOR_INTERFACE = re.compile(r"I(R?W)?(Diff)?Tensor<.*>")
_HOLDS_ELEMENTS = re.compile(r"(RW)?(Structured|Diff)?Buffer|(Diff)?TensorView|Ptr")
_SCALARS = {"float16": "half", "float32": "float", "bfloat16": "float", "float64": "double", "bool": "bool"}
_FLOATS = ("half", "float", "double")
_SYNONYMS = {"int": "int32_t", "uint": "uint32_t", "float16_t": "half", "float32_t": "float", "float64_t": "double"}

_GENERIC, _OTHER_WIDTH, _OTHER_KIND, _OTHER_STRUCT, NO_FIT = 1, 2, 4, 1 << 8, 1 << 20


def scalar_name(dtype: str) -> str:
    return _SCALARS.get(dtype, f"{dtype}_t")


def is_tensor_interface(term: Term) -> bool:
    return _TENSOR_INTERFACE.fullmatch(term.text) is not None


def _scalar_of(path: str, value: Any) -> str:
    dtype = value.dtype if hasattr(value, "dtype") else as_numpy(path, value).dtype
    name = scalar_name(str(dtype).removeprefix("torch.") if is_tensor(value) else np.dtype(dtype).name)
    if not is_weak(value) or name == "bool":
        return name
    return "float" if name in _FLOATS else "int32_t"


def _common(scalars: Sequence[tuple[str, bool]], needs_float: bool) -> str:
    """As in PyTorch, floats win over integers, and within a kind an array's type wins over Python's own numbers."""
    floats = [it for it in scalars if it[0] in _FLOATS] or [("float", False)] * needs_float
    if floats:
        return max(floats, key=lambda it: (it[1], _FLOATS.index(it[0])))[0]
    return max(scalars, key=lambda it: (it[0] != "bool", it[1], int(re.sub(r"\D", "", it[0]) or 0)))[0]


def _conversion_cost(given: str, taken: str) -> int:
    given_float, takes_float = given in _FLOATS, taken in _FLOATS
    if given_float != takes_float:
        return NO_FIT if given_float else _OTHER_KIND
    return 0 if given == taken else _OTHER_WIDTH


class Inference:
    """Finds generic arguments, and how well the values fit. What it cannot judge is taken to fit."""

    def __init__(self, declarations: Declarations, user: Declaration, generics: Sequence[Declaration]) -> None:
        self._declarations, self._user = declarations, user
        self._bounds = {it.name: it.type for it in generics}
        self._found: dict[str, str] = {}
        self._scalars: dict[str, list[tuple[str, bool]]] = {}
        """For a type parameter: the types of the numbers that it stands for, and whether each is an array's."""
        self.cost = 0

    def result(self) -> dict[str, str]:
        tensors = {name: it.text[1:] for name, it in self._bounds.items() if is_tensor_interface(it)}
        scalars = {name: _common(it, "Float" in self._bounds[name].text) for name, it in self._scalars.items()}
        return scalars | self._found | tensors

    def struct_of(self, value: Any) -> str | None:
        """The type that a value names by its `_type` or its class."""
        named = dict(fields_of(value, True) or ()).get(TYPE_KEY)
        if isinstance(named, str):
            return named
        found = self._declarations.type_named(type(value).__name__, self._user)
        return f"::{found.name}" if found is not None and found.is_struct and not found.generics else None

    def match(self, term: Term, path: str, value: Any) -> None:
        if term.text in self._bounds and is_tensor_interface(self._bounds[term.text]):
            term = self._bounds[term.text]
        struct = self._declarations.type_named(term.text, self._user)
        first = next(iter(value), None) if is_sequence(value) else None
        if fields := fields_of(value, struct is not None or term.text in self._bounds):
            self._match_fields(term, struct, path, value, dict(fields))
        elif struct is not None:
            self.cost += NO_FIT * (value is not None)
        elif term.head == "Array" and (fields_of(first, True) or _TENSOR.fullmatch(term.arguments[0].head)):
            self._match_size(term.arguments[1], len(value) if is_sequence(value) else 0)
            self.match(term.arguments[0], path, first)
        elif value is not None and not any(isinstance(it, Grid | str | AccelerationStructure) for it in (value, first)):
            self._match_array(term, path, value, shape_of(path, value))

    def match_struct(self, struct: Declaration, path: str, value: Any) -> None:
        """`struct` is the one whose generics these are."""
        fields = dict(fields_of(value, True) or ())
        self.cost += NO_FIT * any(it.name not in fields for it in struct.parameters)
        for field in struct.parameters:
            self.match(field.type, f"{path}.{field.name}", fields.get(field.name))

    def _match_fields(
        self, term: Term, struct: Declaration | None, path: str, value: Any, fields: dict[str, Any]
    ) -> None:
        named = self.struct_of(value)
        if term.text in self._bounds and named:
            self._found.setdefault(term.text, named)
        elif struct is not None and struct.is_struct:
            inner = Inference(self._declarations, struct, struct.generics)
            inner.match_struct(struct, path, value)
            is_other = named is not None and self._declarations.type_named(named.lstrip(":"), self._user) is not struct
            has_more = len(fields.keys() - {TYPE_KEY}) > len(struct.parameters)
            self.cost += inner.cost + _OTHER_STRUCT * is_other + _OTHER_KIND * has_more
            for generic, argument in zip(struct.generics, term.arguments, strict=False):
                if argument.text in self._bounds and generic.name in inner._found:
                    self._found.setdefault(argument.text, inner._found[generic.name])
                if argument.text in self._bounds and generic.name in inner._scalars:
                    self._scalars.setdefault(argument.text, []).extend(inner._scalars[generic.name])
        elif _NUMERIC.fullmatch(term.text):
            self.cost += NO_FIT

    def _match_size(self, term: Term, size: int) -> None:
        if term.text in self._bounds:
            self._found.setdefault(term.text, str(size))
            self.cost += _GENERIC
        elif term.text.isdigit() and int(term.text) != size:
            self.cost += NO_FIT

    def _match_array(self, term: Term, path: str, value: Any, shape: Shape) -> Shape | None:
        """Gives the axes that are left in front of the type's own, if it can tell."""
        head, arguments = term.head, term.arguments
        if term.text in self._bounds:
            self._scalars.setdefault(term.text, []).append((_scalar_of(path, value), not is_weak(value)))
            self.cost += _GENERIC
            return shape
        if numeric := _NUMERIC.fullmatch(term.text):
            sizes = tuple(int(it) for it in numeric.groups()[1:] if it)
            self.cost += _conversion_cost(_scalar_of(path, value), _SYNONYMS.get(numeric[1], numeric[1]))
            self.cost += NO_FIT * (bool(sizes) and shape[-len(sizes) :] != sizes)
            return shape[: len(shape) - len(sizes)]
        rest = self._match_array(arguments[0], path, value, shape) if arguments else None
        if rest is None or _HOLDS_ELEMENTS.fullmatch(head):
            return None
        if _TENSOR.fullmatch(head):
            self._match_size(arguments[-1], len(rest))
        elif head in ("vector", "matrix", "Array"):
            if len(rest) < (axes := len(arguments) - 1):
                self.cost += NO_FIT
                return None
            for size, argument in zip(rest[len(rest) - axes :], arguments[1:], strict=True):
                self._match_size(argument, size)
            return rest[: len(rest) - axes]
        return None
