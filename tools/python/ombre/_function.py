import inspect
import operator
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from . import _calling, _result
from ._declarations import describe
from ._errors import UsageError
from ._grid import Grid
from ._host import Flat, Shape, is_compiling
from ._routine import Routine
from ._variants import Overloads, Variants

if TYPE_CHECKING:
    from ._module import Module


class Function:
    """A shader's function, called once for each element of its arguments' leading dimensions, which broadcast.

    Arguments go by position or name, and the shader's globals by name. A struct is a dict, and a buffer takes a whole
    array. The result comes back alone, or in a tuple followed by the `out` and `inout` parameters.
    """

    def __init__(self, module: "Module", name: str, group: Shape = ()) -> None:
        self._module, self._group = module, group
        self.__name__ = name
        if not is_compiling():
            module._variants_of(name)
            self.__doc__ = describe(module._declarations.named(name)) or self.__doc__

    @property
    def _variants(self) -> Variants | Overloads:
        """Asked for each time, since the module may have been reloaded."""
        return self._module._variants_of(self.__name__)

    @property
    def __signature__(self) -> inspect.Signature:
        return self._variants.signature()

    def __repr__(self) -> str:
        return f"<ombre.Function {self.__name__}({', '.join(self._variants.parameters)})>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Function, (self._module, self.__name__, self._group)

    def __deepcopy__(self, memo: Any) -> "Function":
        """It holds no values, so copies of a model share it."""
        return self

    def in_groups(self, *shape: int) -> "Function":
        """The same function, with its calls in work groups of this shape, which tiles the calls' last axes."""
        if not 1 <= len(shape) <= 3 or not all(hasattr(size, "__index__") and 0 < size < 2**31 for size in shape):
            raise UsageError(f"a group has one to three positive sizes, not {shape}")
        return Function(self._module, self.__name__, tuple(map(operator.index, shape)))

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        """With tensors among the arguments the results are tensors, which autograd follows.

        `_result=` takes arrays to write the result into, and so does an `out` parameter.
        """
        if is_compiling():
            from . import _compiled

            return _compiled.call(self, self.__name__, self._group, (), args, kwargs)
        result = kwargs.pop("_result", None)
        routine, values = self._values(args, kwargs)
        if (result is not None or routine.outs) and (destinations := _result.take(routine, values, result)):
            return _result.call(routine, values, destinations)
        return _calling.call(*_with_counted_calls(routine, values))

    def vjp(self, /, *args: Any, **kwargs: Any) -> tuple[Any, _calling.Pullback]:
        """The result, and its pullback: a function from a seed, shaped like the result, to gradients by name.

        The pullback takes the seed of an RWDiffBuffer by that buffer's name.
        """
        return _calling.vjp(*self._bind(args, kwargs))

    def jvp(self, /, *args: Any, tangents: Mapping[str, Any], **kwargs: Any) -> tuple[Any, Any]:
        """The result, and its derivative along the tangents, which go by name. One that is left out is zero."""
        return _calling.jvp(*self._bind(args, kwargs), tangents)

    def _bind(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Routine, Flat]:
        return _with_counted_calls(*self._values(args, kwargs))

    def _values(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Routine, Flat]:
        variants = self._variants
        if variants.is_kernel and not self._group:
            raise UsageError(f"'{self.__name__}' is a kernel; run it by dispatch('{self.__name__}', threads, ...)")
        routine, given = variants.bind(args, kwargs)
        return routine.launched(self._group) if self._group else routine, routine.values_of(given)


def _with_counted_calls(routine: Routine, values: Flat) -> tuple[Routine, Flat]:
    """Raises if there is a `call_id`, and nothing to give it a shape."""
    if Grid in map(type, values.values()):
        ids = [path for path, value in values.items() if type(value) is Grid and value.shape is None]
        others = (leaf for path, leaf in routine.inputs.items() if path not in ids)
        if ids and not any(leaf.path not in values or leaf.batch_of(values[leaf.path]) for leaf in others):
            raise UsageError(f"no argument tells how many calls there are; give '{ids[0]}' a grid, or pass _result=")
    return routine, values
