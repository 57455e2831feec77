"""Second derivatives through a DiffBuffer, and gradients of halves, held against plain PyTorch in float64."""

from collections.abc import Callable
from typing import Any

import numpy as np
import ombre
import pytest
import torch
from numpy.testing import assert_allclose
from torch.fx.experimental.proxy_tensor import make_fx

SOURCE = """
import ombre;
struct Knot : IDifferentiable { float2 at; int shift; float weight; }
struct Layer { DiffBuffer<float> w; }

[Differentiable] float wave(float x, DiffBuffer<float> w, int count)
{
    float y = x;
    for (int i = 0; i < count; i++) y = sin(y * w[i]) + w[(i + 1) % w.getCount()];
    return y;
}
[Differentiable] float knots(DiffBuffer<Knot> k, uint i) { return k[i].at.x * k[i].at.y * k[i + k[i].shift].weight; }
[Differentiable] float deep(float x, Layer layers[2], DiffBuffer<float> unread)
{
    for (int i = 0; i < 2; i++) x = tanh(x * layers[i].w[0] + layers[i].w[1]);
    return x;
}

float slopeOfWave(float x, DiffBuffer<float> w)
{
    var at = diffPair(x);
    bwd_diff(wave)(at, w, 1, 1.0);
    return at.d;
}
float slopeTwice(float x, DiffBuffer<float> w) { return slopeOfWave(x, w) + fwd_diff(wave)(diffPair(x, 1.0), w, 1).d; }
float weightOfWave(float x, DiffBuffer<float> w) { slopeOfWave(x, w); return w.gradients[0]; }

struct Mixed : IDifferentiable { half gain; float bias; column_major half2x3 m; half taps[2]; }
[Differentiable] float mixed(DiffBuffer<Mixed> p, uint i, float x)
{
    return x * float(p[i].gain) + 2 * p[i].bias + 3 * float(p[i].m[0][2]) + 4 * float(p[i].taps[1]);
}
[Differentiable] void squared(RWDiffBuffer<half2> values, uint i) { values[i] = values[i] * values[i]; }
"""
X = torch.tensor([0.5, -1.0, 0.25])
W, ALONG = torch.tensor([0.7, -0.4, 1.2]), torch.tensor([1.0, 2.0, -1.5])


@pytest.fixture(scope="module")
def kernels(device: ombre.Device) -> ombre.Module:
    return ombre.loads(SOURCE, device=device)


def wave(x: Any, w: Any, count: int) -> Any:
    for i in range(count):
        x = (x * w[i]).sin() + w[(i + 1) % len(w)]
    return x


def test_a_plain_call_may_take_a_derivative_and_read_its_gradients(kernels: ombre.Module) -> None:
    x, w = X[0], W[0]
    assert_allclose(kernels.slopeOfWave(x, W), w * (x * w).cos(), rtol=1e-3)
    assert_allclose(kernels.slopeTwice(x, W), 2 * w * (x * w).cos(), rtol=1e-3)
    assert_allclose(kernels.weightOfWave(x, W), x * (x * w).cos(), rtol=1e-3)


SECOND: dict[str, Callable[[Any, Any], Any]] = {
    "reverse over reverse": lambda f, w: torch.autograd.functional.vhp(f, w, ALONG.to(w))[1],
    "three reverse passes": lambda f, w: torch.autograd.functional.hvp(f, w, ALONG.to(w))[1],
    "forward over reverse": lambda f, w: torch.func.hessian(f)(w),
    "reverse over forward": lambda f, w: torch.func.grad(lambda w: torch.func.jvp(f, (w,), (w * w,))[1])(w),
}


@pytest.mark.parametrize("name", SECOND)
def test_second_derivatives(kernels: ombre.Module, name: str) -> None:
    mine = SECOND[name](lambda w: (kernels.wave(X * w[0], w, 3) ** 2).sum(), W)
    expected = SECOND[name](lambda w: (wave(X * w[0], w, 3) ** 2).sum(), W.double())
    assert_allclose(mine, expected, rtol=1e-4, atol=1e-4)


def test_a_forward_rule_can_make_a_hessian_asymmetric(device: ombre.Device) -> None:
    source = """import ombre;
        [ForwardDerivative(passThrough)] float rounded(float x) { return round(x); }
        [Differentiable] DifferentialPair<float> passThrough(DifferentialPair<float> x) {
            return diffPair(round(x.p), x.d);
        }
        [Differentiable] float f(float x, DiffBuffer<float> w) { return x * x * rounded(w[0]) * w[1] * w[1]; }"""
    f = ombre.loads(source, device=device).f

    def loss(v: torch.Tensor) -> Any:
        return f(v[2] * torch.tensor([1.0, 2.0]), v[:2]).sum()

    # The gradient is 5 (c² b², 2 c² b round(a), 2 c b² round(a)), and nothing in it has a slope by a.
    at, expected = torch.tensor([1.7, 3, 1]), [[0, 30, 90], [0, 20, 120], [0, 120, 180]]
    assert_allclose(torch.func.hessian(loss)(at), expected, rtol=1e-5)
    assert_allclose(torch.func.jacrev(torch.func.grad(loss))(at), expected, rtol=1e-5)


def test_second_derivatives_of_fields_and_lists(kernels: ombre.Module) -> None:
    def mine(w: Any) -> Any:
        knots = {"at": torch.stack([w, w * w], 1), "shift": [1, 1, -2], "weight": X}
        return kernels.knots(knots, [0, 1, 2]).sum() + kernels.deep(X, [{"w": w[:2]}, {"w": w[1:]}], w).sum()

    def plain(w: Any) -> Any:
        return (w**3 * X.roll(-1)).sum() + ((X * w[0] + w[1]).tanh() * w[1] + w[2]).tanh().sum()

    product = SECOND["reverse over reverse"]
    assert_allclose(product(mine, W), product(plain, W.double()), rtol=1e-4)


def test_gradients_of_halves_are_summed_in_floats(kernels: ombre.Module) -> None:
    fields = {"gain": np.ones(2), "bias": np.ones(2), "m": np.ones((2, 2, 3)), "taps": np.ones((2, 2))}
    gradients = kernels.mixed.vjp(fields, np.resize([1, 1, 1, 2], 400_000), 0.5)[1](1 / 64)["p"]
    count = 300_000 / 64
    assert_allclose(gradients["gain"], [0, count / 2], rtol=1e-3)
    assert_allclose(gradients["bias"], [0, 2 * count], rtol=1e-5)
    assert_allclose(gradients["m"].reshape(2, 6), [[0] * 6, [0, 0, 3 * count, 0, 0, 0]], rtol=1e-3)
    assert_allclose(gradients["taps"], [[0, 0], [0, 4 * count]], rtol=1e-3)

    start = torch.tensor([[1, 2], [3, 4]], dtype=torch.float16, requires_grad=True)
    values = start.clone()
    kernels.squared(values, [1])
    values.sum().backward()
    assert start.grad.tolist() == [[1, 1], [6, 8]]


def test_halves_are_summed_in_floats_over_loops_and_lanes(device: ombre.Device) -> None:
    module = ombre.loads(
        """import ombre;
        [Differentiable] float repeated(DiffBuffer<half> w, int n, float x)
        {
            float sum = 0;
            for (int i = 0; i < n; i++) sum += w[0] * x;
            return sum;
        }""",
        device=device,
    )
    weight, cancelling = np.ones(1, np.float16), np.repeat([1e4, -1e4, 1], [512, 512, 64])
    assert module.repeated.vjp(weight, 5000, 1)[1](1)["w"] == 5000
    assert module.repeated.vjp(weight, 1, cancelling)[1](np.ones(1088))["w"] == 64


def test_batched_seeds_and_traced_graphs(kernels: ombre.Module) -> None:
    def both(f: Any, w: Any) -> Any:
        return f(X.to(w) * w[0], w, 3) + f(w, W.to(w), 3)

    for derivative, after in ((torch.autograd.functional.jacobian, abs), (torch.autograd.functional.hessian, sum)):
        mine = derivative(lambda w, after=after: after(both(kernels.wave, w)), W, vectorize=True)
        assert_allclose(mine, derivative(lambda w, after=after: after(both(wave, w)), W.double()), rtol=1e-4, atol=1e-5)
    graph = make_fx(lambda w: both(kernels.wave, w))(W.clone())
    assert_allclose(graph(ALONG), both(wave, ALONG), rtol=1e-4)
