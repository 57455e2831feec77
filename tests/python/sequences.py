"""Random sequences of calls, views, changes in place and backward passes, held against plain PyTorch in float64.

`python sequences.py COUNT [FIRST_SEED]` runs many, and says how many of them met a refusal, and why.
"""

import random
import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import ombre
import torch

STEPS = 12
SHAPES = [(), (4,), (4,), (2, 4), (2, 4)]
FOUR = torch.arange(4)

VIEWS: dict[tuple[int, ...], list[Callable[[Any], Any]]] = {
    (): [lambda x: x.expand(4)],
    (4,): [lambda x: x[1], lambda x: x[:], lambda x: x.expand(2, 4), lambda x: x.detach()],
    (2, 4): [
        lambda x: x[0],
        lambda x: x[1],
        lambda x: x[1, 2],
        lambda x: x.reshape(8)[2:6],
        lambda x: x.reshape(8)[1::2],
    ],
}

IN_PLACE = ("leaf that needs a gradient", "one place in memory")
REFUSALS = (
    *IN_PLACE,
    "share memory",
    "the same buffer",
    "which is a constant",
    "must be a tensor of floats",
    "cannot hold",
    "gradient of the buffer",
    "modified by an inplace operation",
)


@dataclass
class Pair:
    """What Ombre is given, and the tensor that stands for it in the reference."""

    mine: Any
    reference: Any

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.reference.shape)


def blend(x: Any, y: Any) -> Any:
    return x * y / (1 + y * y) + x / 2


class Halve(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Any) -> Any:
        ctx.save_for_backward(x)
        return x / 2

    @staticmethod
    def backward(ctx: Any, seed: Any) -> Any:
        return seed * ctx.saved_tensors[0]


def as_double(value: Any) -> Any:
    return value.detach().double() if torch.is_tensor(value) else torch.tensor(np.array(value, np.float64))


class Sequence:
    def __init__(self, module: ombre.Module, device: ombre.Device, seed: int) -> None:
        self.module, self.device, self.random = module, device, random.Random(seed)
        self.dtypes = [torch.float32, torch.float64] + [torch.float16] * (self.random.random() < 0.2)
        self.tolerance = 3e-2 if torch.float16 in self.dtypes else 1e-4
        self.pairs: list[Pair] = []
        self.leaves: list[Pair] = []
        self.refusals: set[str] = set()
        self.compared = 0
        start = torch.tensor([1, 6, 11, 12], dtype=torch.int32)
        kinds = [start.clone(), start.numpy().copy(), ombre.array(start, np.uint32, device)]
        self.state = Pair(self.random.choice(kinds), start.double())

    def numbers(self, shape: tuple[int, ...]) -> Any:
        values = [self.random.randint(-48, 48) / 32 for _ in range(int(np.prod(shape)))]
        return torch.tensor(values, dtype=torch.float64).reshape(shape).clone()

    def add_leaf(self, shape: tuple[int, ...]) -> None:
        values = self.numbers(shape)
        leaf = Pair(values.to(self.random.choice(self.dtypes), copy=True).requires_grad_(), values.requires_grad_())
        self.leaves.append(leaf)
        self.pairs += [leaf, Pair(leaf.mine.clone(), leaf.reference.clone())]

    def add_constant(self) -> None:
        values, kind = self.numbers((4,)), self.random.randrange(4)
        values = values.round() if kind == 3 else values
        makers = (values.float, values.numpy().copy, lambda: ombre.array(values, device=self.device), values.long)
        self.pairs.append(Pair(makers[kind](), values))

    def pick(self, *shapes: tuple[int, ...], tensor: bool = False) -> Pair:
        fits = [
            it for it in self.pairs if (not shapes or it.shape in shapes) and (torch.is_tensor(it.mine) or not tensor)
        ]
        return self.random.choice(fits[-3:] if self.random.random() < 0.5 else fits)

    def view(self) -> None:
        pair = self.pick(tensor=True)
        view = self.random.choice(VIEWS[pair.shape])
        self.pairs.append(Pair(view(pair.mine), view(pair.reference)))

    def change(self) -> None:
        """As an optimiser's step does, or as a part of the graph."""
        pair = self.pick()
        if isinstance(pair.mine, ombre.Array):
            self.module.step(0, pair.mine, np.arange(4))
            pair.reference /= 2
        elif isinstance(pair.mine, np.ndarray):
            pair.mine *= -1
            pair.reference *= -1
        elif 0 not in pair.mine.stride():
            base = pair.mine if pair.mine._base is None else pair.mine._base
            with torch.set_grad_enabled(not base.is_leaf and not pair.mine.is_leaf):
                pair.mine.neg_()
                pair.reference.neg_()

    def attempt(self, call: Callable[..., Any], reference: Callable[..., Any], *pairs: Pair, writes: int = 0) -> None:
        """The reference gives the result, and then the new contents of the last arguments, which are written."""
        written = [pair.reference for pair in pairs[len(pairs) - writes :]]
        result, *contents = reference(*(pair.reference.clone() for pair in pairs))
        try:
            mine = call(*(pair.mine for pair in pairs))
        except ombre.UsageError as error:
            if self.refused(error) in IN_PLACE and writes == 1:
                assert pytorch_refuses(written[0], contents[0]), error
            return
        for tensor, new in zip(written, contents, strict=True):
            tensor.copy_(new)
        if result is not None:
            self.pairs.append(Pair(mine, result.clone()))

    def refused(self, error: Exception) -> str:
        reasons = [reason for reason in REFUSALS if reason in str(error)]
        if not reasons:
            raise error
        self.refusals.add(reasons[0])
        return reasons[0]

    def call(self) -> None:
        m, any_, four = self.module, self.pick, lambda: self.pick((4,))
        tensor, scalar = self.pick(tensor=True), self.pick(())
        constants = [pair for pair in self.pairs if not pair.reference.requires_grad]
        self.random.choice([
            lambda: self.attempt(m.blend, lambda x, y: [blend(x, y)], tensor, any_()),
            lambda: self.attempt(m.ruled, lambda x, y: [Halve.apply(x) * y], four(), self.pick((4,), (), tensor=True)),
            lambda: self.attempt(m.weigh, lambda t, x: [t[0] * x + t[3] * t[1]], four(), tensor),
            lambda: self.attempt(
                lambda a, b, k: m.spread([a, b, 0.5, a], k),
                lambda a, b, k: [(a * b + b / 2 + a / 2 + a * a) / 4 * k],
                scalar,
                self.pick(()),
                four(),
            ),
            lambda: self.attempt(
                lambda x, plain, tint: m.tinted(x, plain, tint=tint),
                lambda x, plain, tint: [x * x * tint[1] * plain[2]],
                tensor,
                four(),
                self.random.choice([it for it in constants if it.shape == (4,)] or self.leaves[1:2]),
            ),
            lambda: self.attempt(
                lambda x, state: m.noisy(x, state, FOUR),
                lambda x, state: [x * x * ((state * 5 + 3) % 16) / 16, (state * 5 + 3) % 16],
                self.pick((), (4,)),
                self.state,
                writes=1,
            ),
            lambda: self.attempt(
                lambda by, values: m.step(by, values, FOUR),
                lambda by, values: [None, blend(values, by)],
                self.pick((), (4,)),
                four(),
                writes=1,
            ),
            lambda: self.attempt(
                lambda source, into: m.fill(source, into, FOUR[:3]),
                lambda source, into: [None, torch.cat([source[1:] * source[0], into[3:]])],
                four(),
                four(),
                writes=1,
            ),
            lambda: self.attempt(
                lambda a, b: m.exchange(a, b, FOUR), lambda a, b: [a * a, b * a, a / 2], four(), four(), writes=2
            ),
            lambda: self.attempt(
                lambda by, values: m.dispatch("mirror", 4, by=by, values=values),
                lambda by, values: [None, values.flip(0) * by],
                four(),
                four(),
                writes=1,
            ),
        ])()  # fmt: skip

    def backward(self, *, twice: bool = False) -> None:
        ends = [pair for pair in self.pairs[-5:] if pair.reference.requires_grad] or self.leaves
        weights, along = ([self.numbers(pair.shape) for pair in pairs] for pairs in (ends, self.leaves))

        def gradients(side: str) -> Any:
            leaves, terms = ([getattr(pair, side) for pair in pairs] for pairs in (self.leaves, ends))
            for factors in (weights, along) if twice else (weights,):
                loss = (
                    sum((term * factor).sum() for term, factor in zip(terms, factors, strict=True))
                    + 0 * leaves[0].sum()
                )
                again = twice and factors is weights
                terms = torch.autograd.grad(loss, leaves, None, True, again, allow_unused=True, materialize_grads=True)
            return terms

        try:
            mine = gradients("mine")
        except (ombre.UsageError, RuntimeError) as error:
            self.refused(error)
            assert twice, error
            return
        for actual, expected in zip(mine, gradients("reference"), strict=True):
            self.compare(actual, expected)
        self.compared += 1

    def compare(self, actual: Any, expected: Any) -> None:
        actual, expected = as_double(actual), expected.detach()
        assert actual.shape == expected.shape
        assert (actual - expected).abs().max() <= self.tolerance * (1 + expected.abs().max()), (actual, expected)

    def run(self) -> None:
        for shape in ((), (4,), self.random.choice(SHAPES)):
            self.add_leaf(shape)
        self.add_constant()
        self.pairs.append(Pair(torch.ones(4), torch.ones(4, dtype=torch.float64)))
        steps = [self.call] * 6 + [self.view] * 2 + [self.change, self.change, self.add_constant, self.backward]
        for _ in range(STEPS):
            self.random.choice(steps)()
            for pair in self.pairs:  # A view learns that its base has joined the graph only when it is asked.
                _ = pair.reference.grad_fn
        for pair in (*self.pairs, self.state):
            self.compare(pair.mine, pair.reference)
        self.backward()
        if self.random.random() < 0.2:
            self.backward(twice=True)


def pytorch_refuses(tensor: Any, contents: Any) -> bool:
    try:
        tensor.copy_(contents)
    except RuntimeError:
        return True
    return False


def run(device: ombre.Device, seeds: range) -> Counter[str]:
    """Counts the sequences that met each refusal, and the backward passes that were compared."""
    module, counts = ombre.load(Path(__file__).with_suffix(".slang"), device=device), Counter[str]()
    for seed in seeds:
        sequence = Sequence(module, device, seed)
        try:
            sequence.run()
        except Exception as error:
            raise AssertionError(f"the sequence with the seed {seed} failed") from error
        counts.update([*sequence.refusals, "any refusal" if sequence.refusals else "no refusal"])
        counts["backward passes compared"] += sequence.compared
    return counts


if __name__ == "__main__":
    count, first = map(int, (*sys.argv[1:], 0)[:2])
    for what, times in run(ombre.default_device(), range(first, first + count)).most_common():
        print(f"{times:8} {what}")
