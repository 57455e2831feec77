"""Random sequences of calls, arithmetic, views and changes in place on a tape, held against PyTorch in float64.

`python taped_sequences.py COUNT [FIRST_SEED]` runs many.
"""

import random
import sys
from pathlib import Path
from typing import Any

import numpy as np
import ombre
import torch
from numpy.testing import assert_allclose
from sequences import Halve, blend

STEPS = 10
FOUR = ombre.grid(4)


class Plain:
    """sequences.slang, in PyTorch."""

    def blend(self, x: Any, y: Any) -> Any:
        return blend(x.clone(), y.clone())

    def ruled(self, x: Any, y: Any) -> Any:
        return Halve.apply(x.clone()) * y.clone()

    def weigh(self, table: Any, x: Any) -> Any:
        table = table.clone()
        return table[0] * x.clone() + table[3] * table[1]

    def step(self, by: Any, values: Any, _: Any) -> None:
        values.copy_(self.blend(values, by))

    def exchange(self, a: Any, b: Any, _: Any) -> Any:
        old_a, old_b = a.clone(), b.clone()
        a.copy_(old_b * old_a)
        b.copy_(old_a / 2)
        return old_a * old_a


def take_steps(module: Any, arrays: list[Any], seed: int) -> Any:
    """Every array has four elements. PyTorch's operators get copies, as it refuses to change what they have saved."""
    choices, kept = random.Random(seed), torch.clone if isinstance(module, Plain) else lambda it: it
    for _ in range(STEPS):
        (a, other), b = choices.sample(arrays, 2), choices.choice(arrays)
        match choices.randrange(10):
            case 0:
                arrays.append(module.blend(a, b))
            case 1:
                arrays.append(module.ruled(a, b))
            case 2:
                arrays.append(module.weigh(a, b))
            case 3:
                module.step(b, a, FOUR)
            case 4:
                arrays.append(module.exchange(a, other, FOUR))
            case 5:
                a -= kept(b) / 2
            case 6:
                a[1:3] = kept(b)[2:] * kept(b)[0]
            case 7:
                a.reshape(2, 2)[0] = kept(b).reshape(2, 2).mean(0)
            case 8:
                arrays.append(kept(a) * kept(b) - a.mean())
            case 9:
                module.step(b.mean(), a, FOUR)
    return sum((it * choices.uniform(-1, 1)).sum() for it in [*choices.sample(arrays, 2), arrays[0] + arrays[1]])


def run(device: ombre.Device, seeds: range) -> None:
    module = ombre.load(Path(__file__).with_name("sequences.slang"), device=device)
    for seed in seeds:
        start = np.random.default_rng(seed).uniform(-1, 1, (3, 4))
        mine, leaves = [ombre.array(it, device=device) for it in start], torch.tensor(start, requires_grad=True)
        with ombre.Tape() as tape:
            loss = take_steps(module, mine.copy(), seed)
        expected = take_steps(Plain(), [it.clone() for it in leaves], seed)
        expected.backward()
        tolerance = {"atol": 1e-4 * (1 + float(leaves.grad.abs().max())), "err_msg": f"the seed is {seed}"}
        assert_allclose(float(loss), expected.item(), **tolerance)
        assert_allclose([it.numpy() for it in tape.gradients(loss, mine)], leaves.grad, **tolerance)


if __name__ == "__main__":
    count, first = map(int, (*sys.argv[1:], 0)[:2])
    run(ombre.default_device(), range(first, first + count))
