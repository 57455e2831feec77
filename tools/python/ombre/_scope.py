from typing import TYPE_CHECKING, Any

from ._declarations import bare, describe
from ._errors import UsageError

if TYPE_CHECKING:
    from ._module import Module


class Scope:
    """A namespace, an enum or a struct. Its functions and constants are its attributes."""

    def __init__(self, module: "Module", name: str) -> None:
        self._module, self._name = module, name
        self.__doc__ = describe(module._declarations.named(name) + module._declarations.within(name))

    def __repr__(self) -> str:
        return f"<ombre.Scope {self._name}>"

    def __dir__(self) -> list[str]:
        depth = bare(self._name).count(".") + 1
        return list({it.name.split(".")[depth] for it in self._module._declarations.within(self._name)})

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self._module._attribute(f"{self._name}.{name}")

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        """Calls a struct's `__init`."""
        if not self._module._declarations.named(f"{self._name}.__init"):
            raise UsageError(f"'{self._name}' has no __init; write a struct as a dict of its fields")
        return self._module[f"{self._name}.__init"](*args, **kwargs)
