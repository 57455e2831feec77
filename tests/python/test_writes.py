"""What a shader writes reaches the caller exactly, or the call raises and has written nothing."""

from typing import Any

import numpy as np
import ombre
import pytest


@pytest.mark.parametrize(
    ("function", "dtype", "value"),
    [
        ("put", "int64", 0.5),
        ("put", "int64", np.nan),
        ("put", "uint8", -1),
        ("put", "float16", 1e5),
        ("putInt", "uint8", 300),
        ("putInt", "uint64", -1),
        ("putInt", "bool", 2),
    ],
)
def test_a_value_that_the_array_cannot_hold(effects: ombre.Module, function: str, dtype: str, value: Any) -> None:
    array = np.ones(2, dtype)
    with pytest.raises(ombre.UsageError, match=f"'to' that its {dtype} cannot hold"):
        effects[function](array, value)
    assert array.tolist() == [1, 1]


def test_what_the_shader_leaves_alone_keeps_every_digit(effects: ombre.Module) -> None:
    doubles, integers = np.array([0.1, 0.1]), np.array([0, 2**53 + 1])
    effects.put(doubles, 2)
    effects.put(integers, 2)
    assert (doubles.tolist(), integers.tolist()) == ([2, 0.1], [2, 2**53 + 1])


@pytest.mark.parametrize("tail", [np.zeros(2, int), [0.0, 0.0], np.broadcast_to(0.0, 2)])
def test_one_refused_write_takes_back_the_others(effects: ombre.Module, device: ombre.Device, tail: Any) -> None:
    for head in (np.zeros(2, np.float32), ombre.array([0.0, 0.0], device=device)):
        with pytest.raises(ombre.UsageError, match="'tail'"):
            effects.ends(head, tail)
        assert np.asarray(head).tolist() == [0, 0]


def test_two_written_arrays_may_interleave_but_not_overlap(effects: ombre.Module) -> None:
    both = np.zeros(4, np.float32)
    with pytest.raises(ombre.UsageError, match="share memory"):
        effects.ends(both[:2], both[1:3])
    effects.ends(both[::2], both[1::2])
    assert both.tolist() == [1, 0, 0, 0.5]


def test_what_is_only_read_is_read_first(effects: ombre.Module, device: ombre.Device) -> None:
    for values in (np.arange(100.0), ombre.array(np.arange(100.0), device=device)):
        effects.shift(values, values, ombre.grid(99))
        assert np.asarray(values).tolist() == [0, *range(99)]
