"""What an ombre.array does by itself, held against NumPy, and its tape, held against PyTorch in float64."""

import copy
import pickle
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import ombre
import pytest
import taped_sequences
import torch
from numpy.testing import assert_allclose, assert_array_equal

A = np.arange(-11.0, 13).reshape(2, 3, 4) / 8 + 1 / 16
B = np.array([0.5, 2, -1, 3])


def stored(a: Any, b: Any) -> Any:
    c = a * a
    c[0, 1:] = b
    c *= b
    return c


FORMULAS: dict[str, Callable[[Any, Any], Any]] = {
    "arithmetic": lambda a, b: (2 - a * b) / (1 + b * b) - abs(-a) + 3 / b + a,
    "powers": lambda a, b: a**2 + a**5 + b**-1 + abs(b) ** 0.5 + 2**a,
    "sums": lambda a, b: (a * b).sum(1) * a.mean() + a.mean((0, 1)) * b.sum(),
    "slices": lambda a, b: a[1, ::2, 1:] * a[0, -1, :3] + b[2] * a.reshape(-1)[20:23],
    "stores": stored,
}


@pytest.mark.parametrize("name", FORMULAS)
def test_formulas_and_their_gradients(device: ombre.Device, name: str) -> None:
    mine = [ombre.array(it, device=device) for it in (A, B)]
    its = [torch.tensor(it, requires_grad=True) for it in (A, B)]
    with ombre.Tape() as tape:
        result = FORMULAS[name](*mine)
    expected = FORMULAS[name](*its)
    assert_allclose(result.numpy(), expected.detach(), rtol=1e-5, atol=1e-6)
    seed = np.cos(np.arange(expected.numel())).reshape(expected.shape)
    slopes = torch.autograd.grad(expected, its, torch.tensor(seed))
    for actual, slope in zip(tape.gradients(result, mine, seed), slopes, strict=True):
        assert_allclose(actual.numpy(), slope, rtol=1e-4, atol=1e-5)


def test_shapes_and_types(device: ombre.Device) -> None:
    a = ombre.array(np.arange(6).reshape(2, 3), device=device)
    assert len(a) == 2
    assert_array_equal((a[::-1, None, ::-2] * 2).numpy(), [[[10, 6]], [[4, 0]]])
    assert a.sum(0, keepdims=True).numpy().tolist() == [[3, 5, 7]]
    assert [row.shape for row in a] == [(3,), (3,)]
    assert float(ombre.zeros((0, 3), device=device).sum()) == 0
    assert np.mean(a) == 2.5
    a.reshape(6)[4] = 9
    assert a.numpy()[1, 1] == 9
    for mistake in (
        lambda: a / 2,
        lambda: a + 0.5,
        lambda: a[[0]],
        lambda: a[2],
        lambda: a.sum(2),
        lambda: a.reshape(4),
    ):
        with pytest.raises(ombre.UsageError):
            mistake()


def test_an_array_is_copied_compared_and_printed(device: ombre.Device) -> None:
    a = ombre.array([3.0, -2.0], device=device)
    copies = a.copy(), copy.deepcopy(a), pickle.loads(pickle.dumps(a))
    assert (a ** (a * a)).numpy().tolist() == pytest.approx([19683, 16], 1e-5)
    a[0] = 1
    assert [(it == a).tolist() for it in copies] == [[False, True]] * 3
    assert (f"{a.sum():.1f}", -2 in a, bool(a.sum() < 0)) == ("-1.0", True, True)
    assert int(ombre.array([200, 100], np.uint8, device).sum()) == 300


def test_halves_are_summed_as_floats(device: ombre.Device) -> None:
    x = ombre.array(np.full(5000, 20), np.float16, device)
    with ombre.Tape() as tape:
        loss = (x * x).mean() + x[0]
    assert float(loss) == 420
    assert_allclose(tape.gradients(loss, x).numpy()[:2], [1.008, 0.008], rtol=2e-3)


def test_a_slice_cannot_be_written(effects: ombre.Module, device: ombre.Device) -> None:
    with pytest.raises(ombre.UsageError, match="'to', which is a slice"):
        effects.put(ombre.zeros(4, device=device)[1:], 1)


def test_a_tape_follows_time_steps_in_place(effects: ombre.Module, device: ombre.Device) -> None:
    x, v = ombre.array([1.0, 2.0], device=device), ombre.zeros(2, device=device)
    start = torch.tensor([1.0, 2.0], dtype=torch.float64, requires_grad=True)
    place, speed = start, 0
    with ombre.Tape() as tape:
        for _ in range(40):
            effects.pull(x, v, ombre.grid(2))
            effects.move(x, v, ombre.grid(2))
            speed = speed - place * place / 8
            place = place + speed / 8
            if abs(place).max() > 3:
                break
        loss = (x * v).sum()
    (place * speed).sum().backward()
    for _ in range(2):
        assert_allclose(tape.gradients(loss, x).numpy(), start.grad, rtol=1e-4)


def test_a_tape_drops_no_gradient(effects: ombre.Module, device: ombre.Device) -> None:
    x = ombre.array(2.0, device=device)
    for lose, why in (
        (lambda: effects.unmarked(x, 3), r"mark it \[Differentiable\]"),
        (lambda: effects.rough({"roughness": x}, 3), "IDifferentiable"),
        (lambda: effects.norm([x, x, x], 1), "left the tape"),
        (lambda: np.sin(x), "left the tape"),
        (lambda: effects.expose.vjp(x, 1)[0], "left the tape"),
    ):
        with ombre.Tape() as tape:
            loss = x + lose()
        with pytest.raises(ombre.UsageError, match=why):
            tape.gradients(loss, x)
    with ombre.Tape() as tape:
        effects.unmarked(x, 3)
        loss = effects.stopped(x, x)
    assert float(tape.gradients(loss, x)) == 2
    with pytest.raises(ombre.UsageError, match="does not depend"):
        tape.gradients(x * x, x)


def test_a_loss_may_not_change_after_its_tape(device: ombre.Device) -> None:
    x = ombre.array(2.0, device=device)
    with ombre.Tape() as tape:
        loss = x * x
        loss *= 3
    x += 1
    assert float(tape.gradients(loss, x)) == 12
    loss /= 2
    with pytest.raises(ombre.UsageError, match="changed after"):
        tape.gradients(loss, x)


def test_a_polynomial_at_zero(device: ombre.Device) -> None:
    x, factors, exponents = (ombre.array(it, device=device) for it in (0.0, [5.0, 3.0, 2.0], [0.0, 1.0, 2.0]))
    with ombre.Tape() as tape:
        y = (factors * x**exponents).sum()
    assert (float(y), float(tape.gradients(y, x))) == (5, 3)


def test_a_copy_has_a_gradient_of_its_own(device: ombre.Device) -> None:
    x = ombre.array([1.0, 2.0], device=device)
    with ombre.Tape() as tape:
        y = x.copy()
        loss = (y * y + x).sum()
    assert [it.numpy().tolist() for it in tape.gradients(loss, [x, y])] == [[3, 5], [2, 4]]


def test_negative_powers_stay_in_range(device: ombre.Device) -> None:
    assert (ombre.array([0.0, 4.0], device=device) ** -0.5).numpy().tolist() == [np.inf, pytest.approx(0.5)]
    for dtype, values in (("float16", [256, 1 / 16]), ("float32", [2.0**40, 2.0**-40])):
        x = ombre.array(values, dtype, device=device)
        with ombre.Tape() as tape:
            y = x**-2
        assert y.numpy().tolist() == [it**-2 for it in values]
        assert tape.gradients(y, x, seed=1).numpy()[1] == -2 * values[1] ** -3


def test_random_sequences_on_a_tape(device: ombre.Device) -> None:
    taped_sequences.run(device, range(40))


def test_adam_steps_as_pytorchs(device: ombre.Device) -> None:
    mine, its = ombre.array(A, device=device), torch.tensor(A, requires_grad=True)
    optimiser, reference = ombre.Adam([mine], 0.1), torch.optim.Adam([its], 0.1)
    for _ in range(5):
        with ombre.Tape() as tape:
            loss = ((mine - B) ** 2).mean()
        optimiser.step(tape.gradients(loss, [mine]))
        reference.zero_grad()
        ((its - torch.tensor(B)) ** 2).mean().backward()
        reference.step()
    assert_allclose(mine.numpy(), its.detach(), atol=1e-5)


def test_dlpack_shares_memory_and_a_pullback_keeps_its_own(effects: ombre.Module, device: ombre.Device) -> None:
    if not ombre.zeros(1, device=device)._is_mapped:
        pytest.skip("the host cannot reach this device's memory")
    tensor, mine = torch.tensor([3.0, 4.0]), ombre.array([3.0, 4.0], device=device)
    for array, view in (
        (ombre.from_dlpack(tensor, device=device, copy=False), tensor),
        (mine, torch.from_dlpack(mine)),
    ):
        _, pullback = effects.expose.vjp(array, 1)
        view[1] = 8
        effects.descend(array, [0, 1])
        assert view.tolist() == [2, 7]
        assert float(pullback(1)["gain"]) == 7
    with pytest.raises(ombre.UsageError, match="cannot reach another library's memory"):
        effects.descendAt(ombre.from_dlpack(tensor, device=device))
    assert ombre.from_dlpack(np.arange(4.0)[::2], device=device).numpy().tolist() == [0, 2]


def test_large_arrays_are_read_where_they_lie(effects: ombre.Module) -> None:
    pixels = np.arange(100_004, dtype=np.float32)
    for part in (pixels, pixels[4:], pixels[1:]):
        first, second = effects.expose(part, 2), effects.expose(part, 3)
        assert_array_equal(first, 2 * part)
        assert_array_equal(second, 3 * part)
    _, pullback = effects.expose.vjp(pixels, 1)
    pixels[:] = 0
    assert pullback(np.ones_like(pixels))["gain"] == pytest.approx(100_004 * 100_003 / 2, 1e-5)


def test_a_loss_may_not_depend_on_a_call_in_another_thread(device: ombre.Device) -> None:
    x = ombre.array([1.0, 2.0, 3.0], device=device)
    with ombre.Tape() as tape, ThreadPoolExecutor(1) as pool:
        elsewhere = pool.submit(lambda: x * x).result()
        own = (3 * x).sum()
        mixed = (elsewhere + x).sum()
    assert_array_equal(tape.gradients(own, x).numpy(), [3, 3, 3])
    with pytest.raises(ombre.UsageError, match="another thread"):
        tape.gradients(mixed, x)
