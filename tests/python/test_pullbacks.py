"""A pullback differentiates exactly the call that was made, and changes nothing."""

import signal
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import ombre
import pytest
from numpy.testing import assert_allclose


@pytest.fixture(params=["host", "device"])
def array(request: pytest.FixtureRequest, device: ombre.Device) -> Callable[..., Any]:
    return np.array if request.param == "host" else partial(ombre.array, device=device)


def listed(array: Any) -> Any:
    return np.asarray(array).tolist()


def test_random_state_is_replayed_and_advances_once(effects: ombre.Module, array: Callable[..., Any]) -> None:
    state = array([1, 2], np.uint32)
    draws, pullback = effects.noisy.vjp([1, 1], state, [0, 1])
    effects.noisy([1, 1], state, [0, 1])
    assert listed(draws) == listed(pullback(1)["x"]) == listed(pullback(1)["x"]) == [6, 3]
    assert listed(state) == [31, 56]


def test_state_behind_a_pointer_or_in_a_texture(effects: ombre.Module, device: ombre.Device) -> None:
    state, texels = ombre.array([1, 2], np.uint32, device), np.array([[3.0, 4.0]])
    assert listed(effects.noisyAt.vjp([1, 1], state, [0, 1])[1](1)["x"]) == [6, 3]
    assert listed(effects.noisyTexel.vjp([1, 1], [0, 1], texels=texels)[1](1)["x"]) == [4, 5]
    assert (listed(state), listed(texels)) == ([6, 11], [[4, 5]])


def test_counters_and_prints_happen_once(
    effects: ombre.Module, array: Callable[..., Any], capfd: pytest.CaptureFixture[str]
) -> None:
    log = array([0, 0, 0], np.uint32)
    _, pullback = effects.counted.vjp(3, log)
    assert capfd.readouterr().out == "call\n"
    assert listed(pullback(1)["x"]) == 6
    assert listed(log) == [1, 7, 0]
    printed = capfd.readouterr().out
    assert "call" not in printed
    assert "3" in printed


def test_the_order_of_atomics_is_not_replayed(effects: ombre.Module) -> None:
    with pytest.raises(ombre.CompileError, match="result of this atomic"):
        effects.ticketed.vjp([1, 1], np.zeros(1, np.uint32))[1](1)


def test_a_backward_rule_writes_its_own_buffer(effects: ombre.Module, array: Callable[..., Any]) -> None:
    gradient = array([100.0], np.float32)
    assert listed(effects.byHand.vjp([1, 2], gradient)[1](1)["x"]) == [3, 3]
    assert listed(gradient) == [103]


def test_later_changes_never_reach_it(effects: ombre.Module, device: ombre.Device, array: Callable[..., Any]) -> None:
    k, w, plain, pointee = (*(array([it], np.float32) for it in (2, 3, 5)), ombre.array([7.0], device=device))
    image, tint = np.array([[11.0]]), np.array([13.0, 0, 0])
    _, pullback = effects.gathered.vjp([1], k, w, plain, image, pointee, tint=tint)
    for _ in range(2):
        for buffer in (k, w, plain):
            effects.descend(buffer, 0)
        effects.descendAt(pointee)
        image += 1
        tint += 1
        assert listed(pullback(1)["x"]) == [30030]
    assert [listed(each) for each in (k, w, plain, pointee)] == [[0], [1], [3], [5]]


def test_memory_behind_a_stored_pointer_must_not_change(effects: ombre.Module, device: ombre.Device) -> None:
    links, pointee = ombre.array([0], np.uint64, device), ombre.array([4.0], device=device)
    effects.link(links, pointee)
    _, pullback = effects.linked.vjp(1, links)
    assert listed(pullback(1)["x"]) == 4
    effects.descend(pointee, 0)
    with pytest.raises(ombre.UsageError, match="pointer that is no parameter"):
        pullback(1)


def test_time_steps_in_place(effects: ombre.Module, array: Callable[..., Any]) -> None:
    x, v, i = array([1.0], np.float32), array([0.0], np.float32), ombre.grid(1)
    steps = [function.vjp(x, v, i)[1] for _ in range(2) for function in (effects.pull, effects.move)]
    of_x, of_v = np.ones(1), np.zeros(1)
    for pull, move in ((steps[2], steps[3]), (steps[0], steps[1])):
        moved = move(x=of_x)
        pulled = pull(v=of_v + np.asarray(moved["v"]))
        of_x, of_v = np.asarray(moved["x"]) + np.asarray(pulled["x"]), np.asarray(pulled["v"])
    halfway = 1 - 1 / 64  # x2 = x1 + (-x0^2 / 8 - x1^2 / 8) / 8, where x1 = x0 - x0^2 / 64.
    assert_allclose(of_x, (1 - 1 / 32) * (1 - halfway / 32) - 1 / 32, rtol=1e-6)


def test_an_entry_point_has_both_derivatives(effects: ombre.Module, array: Callable[..., Any]) -> None:
    x, y, slope = (array(each, np.float32) for each in ([1, 2, 3, 4], [0] * 4, [9] * 4))
    gradients = effects.dispatch.vjp("flip", 4, x=x, y=y)(y=[1, 10, 100, 1000])
    assert (listed(y), listed(gradients["x"]), listed(gradients["y"])) == ([16, 9, 4, 1], [2000, 400, 60, 8], [0] * 4)
    effects.dispatch.jvp("flip", 4, x=x, y=y, tangents={"x": 1, "y": slope})
    assert listed(slope) == [8, 6, 4, 2]


def test_a_function_with_barriers_runs_in_the_groups_that_it_is_given(effects: ombre.Module) -> None:
    x = np.arange(48.0).reshape(2, 4, 6)
    turned = lambda a: a.reshape(2, 2, 2, 2, 3)[:, :, ::-1, :, ::-1].reshape(a.shape)  # noqa: E731
    result, pullback = effects.opposite.in_groups(2, 3).vjp(x, ombre.call_id())
    assert listed(result) == listed(turned(x * x))
    assert listed(pullback(x)["x"]) == listed(2 * x * turned(x))
    with pytest.raises(ombre.UsageError, match="in_groups"):
        effects.opposite(x, ombre.call_id())
    with pytest.raises(ombre.UsageError, match=r"\(2, 4, 6\) do not fill groups of the shape \(2, 4\)"):
        effects.opposite.in_groups(2, 4)(x, ombre.call_id())


@pytest.mark.parametrize(("pixels", "gains"), [((1080, 1920), ()), ((700_001, 3), (3,)), ((2, 1_000_001), (2, 1))])
def test_a_long_sum_keeps_its_digits(effects: ombre.Module, pixels: tuple[int, ...], gains: tuple[int, ...]) -> None:
    gradient = effects.expose.vjp(np.full(pixels, 0.1, np.float32), np.ones(gains))[1](1)["gain"]
    assert_allclose(gradient, np.full(gains, 0.1 * np.prod(pixels) / np.prod(gains)), rtol=1e-5)


def test_so_does_that_of_a_buffer(effects: ombre.Module) -> None:
    pixels = np.full((500_000, 4), 0.1, np.float32)
    gradient = effects.exposeBy.vjp(pixels, np.ones((2, 2)), [1, 1, 2, -1])[1](1)["gains"]
    assert_allclose(gradient, [[0, 0], [0, 100_000]], rtol=1e-5)
    pullback = effects.dispatch.vjp("exposeAll", (1024, 1024), gain=[1], image=np.zeros(2**20, np.float32))
    assert_allclose(pullback(image=1)["gain"], [0.1 * 2**20], rtol=1e-5)


INTERRUPTED = """
import ombre, numpy
spin = ombre.loads('float spin(float x, int n) { while (n-- > 0) x = sin(x) + 1; return x; }').spin
x = numpy.zeros(2**21, 'f')
spin(x, 0)
print(flush=True)
spin(x, 60_000)
"""


def test_ctrl_c_ends_a_call_that_waits() -> None:
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    child = subprocess.Popen([sys.executable, "-c", INTERRUPTED], text=True, **pipes)  # type: ignore[call-overload]
    try:
        child.stdout.readline()
        with pytest.raises(subprocess.TimeoutExpired):
            child.wait(0.3)
        child.send_signal(signal.SIGINT)
        assert "KeyboardInterrupt" in child.communicate(timeout=30)[1]
    finally:
        child.kill()
