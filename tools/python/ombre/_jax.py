"""Calls on JAX's arrays, as a primitive of its own. This is imported only once such an array has been seen.

JAX differentiates in forward mode, and transposes that. So the rule of a call is its pushforward, and the transpose of
that is the pullback. Within `jit` each is a callback, on the host's memory.
"""

from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.extend.core import Primitive
from jax.interpreters import ad, batching, mlir

from ._binding import Binding
from ._errors import UsageError
from ._host import Flat, Levels, converted, holds_jax_array
from ._native import Mode
from ._operation import Operation, summed_to
from ._routine import Routine
from ._vmap import vmap

_primitive = Primitive("ombre")
_primitive.multiple_results = True


class _JaxOperation(Operation):
    library = jnp

    def __repr__(self) -> str:
        return f"{self.routine.name}:{self.mode.name.lower()}"

    def apply(self, tensors: Flat) -> Flat:
        return dict(zip(self.outputs, _primitive.bind(*tensors.values(), operation=self), strict=True))

    def _output(self, key: str, array: Any, given: Flat) -> Any:
        """Without JAX's 64-bit mode, a result must fit in 32 bits."""
        is_result = self.mode is not Mode.BACKWARD and key in self.routine.outputs
        dtype = jax.dtypes.canonicalize_dtype(array.dtype) if is_result else given[key].dtype
        return array.astype(dtype, copy=False) if array.dtype.kind == "f" else converted(key, array, dtype)

    def _sent(self, submission: Any, tensors: Flat, derivatives_of: Mode = Mode.PRIMAL) -> Flat:
        written = self.binding.written_paths
        floats = {key: it.astype(np.float32) for key, it in tensors.items() if it.dtype == jnp.bfloat16}
        return {key: np.array(it) if key in written else it for key, it in (tensors | floats).items()}


def call(routine: Routine, values: Flat) -> Flat:
    binding = routine.binding(values)
    arrays = {path: _whole(value) for path, value in values.items() if holds_jax_array(value)}
    written = _references_among(values, binding)
    operation = _JaxOperation(routine, Mode.PRIMAL, {k: v for k, v in values.items() if k not in arrays}, arrays)
    operation.follow()
    outputs = operation.without_state().apply(arrays)
    for path, reference in written.items():
        reference[...] = outputs[path]
    return {path: outputs[path] for path in routine.outputs}


def _whole(value: Any) -> Any:
    if isinstance(value, jax.Ref):
        return value[...]
    return jnp.concatenate(value) if isinstance(value, Levels) else jnp.asarray(value)


def _references_among(values: Flat, binding: Binding) -> Flat:
    """Those that the shader writes to."""
    written: Flat = {}
    for path in binding.written_paths:
        if not isinstance(values[path], jax.Ref):
            raise UsageError(f"the shader writes to '{path}', which under JAX must be a reference; use jax.new_ref")
        if any(values[path] is other for other in written.values()):
            raise UsageError(
                f"'{path}' is a reference that the shader writes as another parameter too; give it its own"
            )
        written[path] = values[path]
    return written


def _run(*arrays: Any, operation: _JaxOperation) -> tuple[Any, ...]:
    return operation.without_state().run([np.asarray(it) for it in arrays])


def _describe(*arrays: Any, operation: _JaxOperation) -> list[Any]:
    given = dict(zip(operation.keys, arrays, strict=True))
    return [
        jax.core.ShapedArray(shape, given[key].dtype if dtype is None else jax.dtypes.canonicalize_dtype(dtype))
        for key, (shape, dtype) in zip(operation.outputs, operation.describe_outputs(given), strict=True)
    ]


def _call_back(*arrays: Any, operation: _JaxOperation) -> Any:
    outputs = tuple(jax.ShapeDtypeStruct(it.shape, it.dtype) for it in _describe(*arrays, operation=operation))
    return jax.pure_callback(lambda *given: _run(*given, operation=operation), outputs, *arrays)


def _push_forward(arrays: Sequence[Any], tangents: Sequence[Any], *, operation: _JaxOperation) -> tuple[Any, Any]:
    given = dict(zip(operation.keys, arrays, strict=True))
    along = {key: it for key, it in zip(given, tangents, strict=True) if type(it) is not ad.Zero}
    along = {
        key: along[key] for key in operation.differentiable_among([k for k in along if along[k].dtype != jax.float0])
    }
    outputs = operation.apply(given)
    slopes = operation.push_forward(given, along, None) if along else {}
    return list(outputs.values()), [
        slopes[key].astype(it.dtype) if key in slopes else ad.Zero(jax.typeof(it).to_tangent_aval())
        for key, it in outputs.items()
    ]


def _transpose(seeds: Sequence[Any], *arrays: Any, operation: _JaxOperation) -> list[Any]:
    """Of a pushforward with respect to its tangents, or of a pullback with respect to its seeds."""
    given = dict(zip(operation.keys, arrays, strict=True))
    values = operation.split(given)[0]
    known = {key: it for key, it in zip(operation.outputs, seeds, strict=True) if type(it) is not ad.Zero}
    wanted = {key: it.aval for key, it in given.items() if ad.is_undefined_primal(it)}
    if wanted.keys().isdisjoint(values):
        prefix = operation.routine.prefix
        if operation.mode is Mode.FORWARD:
            results = operation.first(Mode.BACKWARD, values, known, [it.removeprefix(prefix) for it in wanted], None)
        else:
            results = operation.first(Mode.FORWARD, values, known, (), None)
        results = {prefix + path: it for path, it in results.items()}
    elif operation.routine.is_derived:  # It is linear in the inner tangents too, so any point gives its transpose.
        zeros = {key: jnp.zeros(it.shape, it.dtype) for key, it in wanted.items()}
        results = operation.pull_back(given | zeros, known, list(wanted), None)
    else:
        raise UsageError(f"'{operation.routine.name}' is not known to be linear, so it has no transpose; use jax.vjp")
    found = {key: summed_to(results[key], it.shape).astype(it.dtype) for key, it in wanted.items()}
    return [found.get(key) for key in given]


def _batch(arrays: Sequence[Any], axes: Sequence[int | None], *, operation: _JaxOperation) -> tuple[Any, Any]:
    size = next(it.shape[axis] for it, axis in zip(arrays, axes, strict=True) if axis is not None)
    outputs = vmap(operation, arrays, axes, size)
    return [outputs[key] for key in operation.outputs], [0] * len(operation.outputs)


_primitive.def_impl(lambda *arrays, operation: list(map(jnp.asarray, _run(*arrays, operation=operation))))
_primitive.def_abstract_eval(_describe)
mlir.register_lowering(_primitive, mlir.lower_fun(_call_back, multiple_results=True))
ad.primitive_jvps[_primitive] = _push_forward
ad.primitive_transposes[_primitive] = _transpose
batching.primitive_batchers[_primitive] = _batch
