"""Times whole steps of training, and checks each contender's gradients against plain PyTorch in float64.

It prints the name of each contender, and the milliseconds of its best step.
"""

import argparse
import itertools
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import ombre
import torch
from from_python import slangpy_device

SHADERS = Path(__file__).parents[2] / "shaders/bench/interfaces"

Step = Callable[[], Sequence[Any]]
"""Takes one step, waits for it, and gives its gradients."""

SIDE, TIME_STEPS, TIME_STEP = 16, 200, 0.004
POINTS, LEVELS, TABLE_SIZE, HIDDEN = 16384, 8, 16384, 32


def cloth_values() -> list[np.ndarray]:
    """The places, the velocities and the stiffness. The gradients are those of the last two."""
    places = np.stack([*np.meshgrid(*[np.arange(SIDE) / SIDE] * 2), np.zeros((SIDE, SIDE))], -1) * 1.1
    velocities = np.random.default_rng(0).normal(0, 0.05, places.shape)
    return [np.asarray(it, np.float32) for it in (places, velocities, 200)]


def simulate(cloth: Any, places: Any, velocities: Any, stiffness: Any) -> Any:
    at = ombre.grid((SIDE, SIDE))
    for _ in range(TIME_STEPS):
        velocities = cloth.accelerate(velocities, cloth.force(places, stiffness, at))
        places = cloth.move(places, velocities)
    return (places * places).sum()


class PlainCloth:
    @staticmethod
    def force(places: Any, stiffness: Any, _: Any) -> Any:
        total = 0
        for axis, after, before in ((0, (0, 0, 0, 0, 0, 1), (0, 0, 0, 0, 1, 0)), (1, (0, 0, 0, 1), (0, 0, 1, 0))):
            along = places.diff(dim=axis)
            pull = along * (1 - 1 / SIDE / along.norm(dim=-1, keepdim=True))
            total = total + torch.nn.functional.pad(pull, after) - torch.nn.functional.pad(pull, before)
        return stiffness * total

    @staticmethod
    def accelerate(velocities: Any, forces: Any) -> Any:
        return torch.add(0.99 * velocities, forces, alpha=TIME_STEP)

    @staticmethod
    def move(places: Any, velocities: Any) -> Any:
        return torch.add(places, velocities, alpha=TIME_STEP)


def cloth_on_tensors(plain: bool, dtype: Any = torch.float32) -> Step:
    cloth = PlainCloth if plain else ombre.load(SHADERS / "cloth.slang")
    places, *unknowns = (torch.tensor(it, dtype=dtype) for it in cloth_values())
    unknowns = [it.requires_grad_() for it in unknowns]
    return lambda: torch.autograd.grad(simulate(cloth, places, *unknowns), unknowns)


def cloth_on_tape() -> Step:
    cloth = ombre.load(SHADERS / "cloth.slang")
    places, *unknowns = map(ombre.array, cloth_values())

    def step() -> Sequence[Any]:
        with ombre.Tape() as tape:
            loss = simulate(cloth, places, *unknowns)
        return [it.numpy() for it in tape.gradients(loss, unknowns)]

    return step


def cloth_in_warp() -> Step:
    import cloth_in_warp

    return cloth_in_warp.prepare(cloth_values(), TIME_STEPS)


def cloth_in_slangpy() -> Step:
    """It has no tape, so the calls are undone by hand, on tensors that are made once."""
    import slangpy

    device = slangpy_device()
    cloth = slangpy.Module.load_from_source(device, "cloth", (SHADERS / "cloth.slang").read_text())
    places, velocities, forces = (
        [slangpy.Tensor.empty(device, (SIDE, SIDE), "float3").with_grads() for _ in range(TIME_STEPS + 1)]
        for _ in range(3)
    )
    stiffness = slangpy.Tensor.empty(device, (1, 1), "float").with_grads()
    for tensor, value in zip((places[0], velocities[0], stiffness), cloth_values(), strict=True):
        tensor.copy_from_numpy(value if value.ndim else value.reshape(1, 1))
    calls = [
        call
        for i in range(TIME_STEPS)
        for call in (
            (cloth.force, (places[i], stiffness, slangpy.call_id()), forces[i]),
            (cloth.accelerate, (velocities[i], forces[i]), velocities[i + 1]),
            (cloth.move, (places[i], velocities[i + 1]), places[i + 1]),
        )
    ]

    def step() -> Sequence[Any]:
        encoder = device.create_command_encoder()
        for tensor in (*places, *velocities, *forces, stiffness):
            tensor.grad.clear(encoder)
        for function, arguments, result in calls:
            function(*arguments, _result=result, _append_to=encoder)
        device.submit_command_buffer(encoder.finish())
        places[-1].grad.copy_from_numpy(2 * places[-1].to_numpy())
        encoder = device.create_command_encoder()
        for function, arguments, result in reversed(calls):
            function.bwds(*arguments, _result=result, _append_to=encoder)
        device.submit_command_buffer(encoder.finish())
        return velocities[0].grad.to_numpy(), stiffness.grad.to_numpy().reshape(())

    return step


def field_values() -> list[np.ndarray]:
    """The points, their distances from a sphere, and then the parameters."""
    random = np.random.default_rng(0)
    points = (random.integers(0, 1024, (POINTS, 3)) + 0.5) / 1024  # So that every precision finds the same cells.
    shapes = (LEVELS * TABLE_SIZE, 2), (HIDDEN, 2 * LEVELS + 1), (HIDDEN,)
    parameters = [random.normal(0, 0.1, shape) for shape in shapes]
    return [it.astype(np.float32) for it in (points, np.linalg.norm(points - 0.5, axis=1) - 0.3, *parameters)]


def plain_field(points: Any, tables: Any, first: Any, second: Any) -> Any:
    corners, features = torch.tensor(list(itertools.product((0, 1), repeat=3))), []
    for level in range(LEVELS):
        scaled = points * (4 + 3 * level * level)
        cell = scaled.detach().floor()
        x, y, z = (cell.long()[:, None] + corners).unbind(-1)
        slots = level * TABLE_SIZE + ((x ^ (y * 2654435761) ^ (z * 805459861)) & (TABLE_SIZE - 1))
        a, b, c = (torch.stack([1 - it, it], 1) for it in (scaled - cell).unbind(-1))
        weights = (a[:, :, None, None] * b[:, None, :, None] * c[:, None, None, :]).reshape(-1, 8, 1)
        features.append((weights * tables.index_select(0, slots.ravel()).view(-1, 8, 2)).sum(1))
    return torch.addmm(first[:, -1], torch.cat(features, 1), first[:, :-1].T).relu() @ second


def loss_of(values: Any, distances: Any, slopes: Any = None) -> Any:
    loss = ((values - distances) ** 2).mean()
    return loss if slopes is None else loss + 0.1 * (((slopes**2).sum(1) - 1) ** 2).mean()


def field_on_tensors(with_slope: bool, plain: bool, dtype: Any = torch.float32) -> Step:
    field = plain_field if plain else ombre.load(SHADERS / "field.slang").field
    points, distances, *parameters = (torch.tensor(it, dtype=dtype) for it in field_values())
    optimiser = torch.optim.Adam([it.requires_grad_() for it in parameters])
    points.requires_grad_(with_slope)

    def step() -> Sequence[Any]:
        optimiser.zero_grad()
        values = field(points, *parameters)
        slopes = torch.autograd.grad(values.sum(), points, create_graph=True) if with_slope else ()
        loss_of(values, distances, *slopes).backward(inputs=parameters)
        optimiser.step()
        return [it.grad for it in parameters]

    return step


def field_on_tape(with_slope: bool) -> Step:
    module = ombre.load(SHADERS / "field.slang")
    points, distances, *parameters = map(ombre.array, field_values())
    optimiser = ombre.Adam(parameters)

    def step() -> Sequence[Any]:
        with ombre.Tape() as tape:
            arguments = points, *parameters
            values, *slopes = module.fieldAndSlope(*arguments) if with_slope else [module.field(*arguments)]
            loss = loss_of(values, distances, *slopes)
        gradients = tape.gradients(loss, parameters)
        optimiser.step(gradients)
        ombre.default_device().wait()
        return gradients

    return step


def field_contenders(with_slope: bool) -> dict[str, Callable[..., Step]]:
    return {
        "torch": partial(field_on_tensors, with_slope, True),
        "autograd": partial(field_on_tensors, with_slope, False),
        "tape": partial(field_on_tape, with_slope),
    }


WORKLOADS: dict[str, dict[str, Callable[..., Step]]] = {
    "cloth": {
        "torch": partial(cloth_on_tensors, True),
        "autograd": partial(cloth_on_tensors, False),
        "tape": cloth_on_tape,
        "warp": cloth_in_warp,
        "slangpy": cloth_in_slangpy,
    },
    "field": field_contenders(with_slope=False),
    "slope": field_contenders(with_slope=True),
}


def checked(name: str, step: Step, expected: Sequence[Any]) -> Step:
    for gradient, truth in zip(step(), map(np.asarray, expected), strict=True):
        error = np.linalg.norm(np.asarray(gradient) - truth) / np.linalg.norm(truth)
        if not error < 2e-3:
            raise SystemExit(f"a gradient of '{name}' differs from float64 by {error:.2g} in norm")
    return step


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workload", choices=WORKLOADS)
    parser.add_argument("contenders", nargs="*", help="by default, all")
    parser.add_argument("--rounds", type=int, default=10, help="in each, the contenders take one step in turn")
    parser.add_argument("--cpu-time", action="store_true", help="count that of all threads, as a busy machine needs")
    options = parser.parse_args()
    known, clock = WORKLOADS[options.workload], time.process_time if options.cpu_time else time.perf_counter
    if unknown := set(options.contenders) - known.keys():
        parser.error(f"the contenders are {', '.join(known)}, not {', '.join(unknown)}")
    expected = known["torch"](torch.float64)()
    steps = {name: checked(name, known[name](), expected) for name in options.contenders or known}
    best = dict.fromkeys(steps, np.inf)
    for _, (name, step) in itertools.product(range(options.rounds), steps.items()):
        start = clock()
        step()
        best[name] = min(best[name], clock() - start)
    print(*(f"{name} {1000 * seconds:.4g}" for name, seconds in best.items()))


if __name__ == "__main__":
    main()
