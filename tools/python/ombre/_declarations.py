"""What a module's source declares, by name and as text."""

import re
from collections.abc import Sequence

from ._native import Declaration


def split(text: str, separator: str) -> list[str]:
    """Outside brackets."""
    parts, depth = [""], 0
    for letter in text:
        depth += (letter in "<([") - (letter in ">)]")
        parts = [*parts, ""] if letter == separator and depth == 0 else [*parts[:-1], parts[-1] + letter]
    return parts


def parts_of(name: str) -> list[tuple[str, list[str]]]:
    """Each word of a name such as `Layer<16, 24>.apply:12`, with its generic arguments."""
    parts = (it.strip().partition("<") for it in split(re.sub(r":\d+$", "", name.replace("::", ".")), "."))
    return [(word, split(rest[:-1], ",") if rest else []) for word, _, rest in parts]


def bare(name: str) -> str:
    return ".".join(word for word, _ in parts_of(name))


class Declarations:
    def __init__(self, declarations: Sequence[Declaration]) -> None:
        self.all = declarations
        self._by_name: dict[str, list[Declaration]] = {}
        for each in declarations:
            self._by_name.setdefault(each.name, []).append(each)

    def named(self, name: str) -> list[Declaration]:
        return self._by_name.get(bare(name), [])

    def within(self, scope: str) -> list[Declaration]:
        prefix = bare(scope) + "."
        return [it for it in self.all if it.name.startswith(prefix)]

    def type_named(self, name: str, user: Declaration) -> Declaration | None:
        """The struct or interface that a name means where that declaration stands."""
        scopes = user.name.split(".")
        found = (it for end in range(len(scopes), -1, -1) for it in self.named(".".join([*scopes[:end], name])))
        return next((it for it in found if it.is_struct or it.is_interface), None)


def _variable(it: Declaration) -> str:
    return f"{it.modifiers}{it.type.text} {it.name}{f' = {it.value}' if it.value else ''}"


def signature_of(declaration: Declaration) -> str:
    if declaration.is_value:
        return _variable(declaration).replace("static ", "static const ", 1)
    generics = [
        f"{'let ' * it.is_value}{it.name}{f' : {it.type.text}' if it.type.text else ''}" for it in declaration.generics
    ]
    name = f"{declaration.name}<{', '.join(generics)}>" if generics else declaration.name
    if declaration.is_interface:
        return f"interface {name}"
    if declaration.is_struct:
        return f"struct {name} {{ {''.join(f'{_variable(it)}; ' for it in declaration.parameters)}}}"
    mark = "[Differentiable] " * declaration.is_differentiable
    head = f"{mark}{declaration.modifiers}{declaration.type.text} {name}".lstrip()
    return f"{head}({', '.join(map(_variable, declaration.parameters))})"


def describe(declarations: Sequence[Declaration]) -> str:
    comments = (
        "".join(f"\n    {line}" for line in it.comment.decode(errors="replace").splitlines()) for it in declarations
    )
    return "\n\n".join(signature_of(it) + comment for it, comment in zip(declarations, comments, strict=True))


def beside(declaration: Declaration, name: str, text: str) -> tuple[str, str]:
    """Puts text where it sees what the declaration sees. Gives the whole name of what it calls `name` too."""
    scopes = [*declaration.space.split(".")[:-1], "python"]
    return "::".join([*scopes, name]), "".join(f"namespace {it} {{ " for it in scopes) + text + " }" * len(scopes)
