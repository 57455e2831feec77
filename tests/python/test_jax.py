"""Calls under JAX's transforms, held against the same functions in jax.numpy."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import ombre
import pytest
from numpy.testing import assert_allclose

jax = pytest.importorskip("jax")

X = np.array([0.5, -1, 2, 1.5], np.float32)
TRANSFORMS: dict[str, Callable[[Any], Any]] = {
    "plain": lambda f: f(jax.numpy.asarray(X)),
    "jit of grad": lambda f: jax.jit(jax.grad(lambda x: f(x).sum()))(X),
    "jvp": lambda f: jax.jvp(f, (X,), (X[::-1],)),
    "vmap": lambda f: jax.vmap(f, 1)(np.outer(X, [1, 2, 3]).astype(np.float32)),
    "jacrev": lambda f: jax.jacrev(f)(X),
}


@pytest.fixture(scope="module")
def kernels(device: ombre.Device) -> ombre.Module:
    return ombre.load(Path(__file__).with_name("sequences.slang"), device=device)


def blend(x: Any, y: Any) -> Any:
    return x * y / (1 + y * y) + x / 2


@pytest.mark.parametrize("name", TRANSFORMS)
def test_transforms(kernels: ombre.Module, name: str) -> None:
    def mine(x: Any) -> Any:
        values = jax.new_ref(kernels.weigh(x, kernels.blend(x, x[1])))
        kernels.dispatch("mirror", 4, by=x, values=values)
        return values[...]

    def reference(x: Any) -> Any:
        return (x[0] * blend(x, x[1]) + x[3] * x[1])[::-1] * x

    assert_allclose(TRANSFORMS[name](mine), TRANSFORMS[name](reference), rtol=1e-5, atol=1e-6)


def test_second_derivatives(kernels: ombre.Module) -> None:
    for second in (jax.hessian, lambda f: jax.grad(lambda x: (jax.grad(f)(x) ** 2).sum())):
        mine, expected = (second(lambda x, f=f: f(x, x[2]).sum())(X) for f in (kernels.blend, blend))
        assert_allclose(mine, expected, rtol=1e-5, atol=1e-6)


def test_second_derivatives_of_a_buffer(kernels: ombre.Module) -> None:
    for second in (jax.hessian, lambda f: jax.jacrev(jax.grad(f))):
        mine = second(lambda t: (kernels.weigh(t, t[2]) ** 2).sum())(X)
        assert_allclose(mine, second(lambda t: (t[0] * t[2] + t[3] * t[1]) ** 2)(X), rtol=1e-5)


def test_nothing_is_lost(effects: ombre.Module) -> None:
    with pytest.raises(ombre.UsageError, match=r"mark it \[Differentiable\]"):
        jax.grad(lambda x: effects.unmarked(x, 2))(1.0)
    with pytest.raises(ombre.UsageError, match="jax.new_ref"):
        effects.put(jax.numpy.zeros(1), 1)
    with pytest.raises(ombre.UsageError, match="uint32 cannot hold"):
        effects.topBit(jax.numpy.uint32(1))
    with pytest.raises(ombre.UsageError, match="must end in"):
        jax.eval_shape(effects.norm, X, 2)
    assert jax.grad(lambda x: effects.norm([x, 1, x], 2))(3.0) == 24


def test_a_traced_number_takes_the_type_of_the_array(device: ombre.Device) -> None:
    module = ombre.loads("T add<T : __BuiltinArithmeticType>(T a, T b) { return a + b; }", device=device)
    for array, number in ((jax.numpy.array([250], "uint8"), 10), (jax.numpy.array([1], "float16"), 0.25)):
        got, wanted = jax.jit(lambda a, b: module.add(a, b))(array, number), array + number
        assert (got.dtype, got.tolist()) == (wanted.dtype, wanted.tolist())
