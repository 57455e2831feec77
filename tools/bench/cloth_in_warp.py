"""shaders/bench/interfaces/cloth.slang for Warp's CPU backend, on arrays that are made once."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import warp as wp

SIDE, TIME_STEP = 16, 0.004
Grid = wp.array2d(dtype=wp.vec3)
Numbers = wp.array(dtype=float)


@wp.func
def pull(here: wp.vec3, there: wp.vec3) -> wp.vec3:
    along = there - here
    return along * (1.0 - 1.0 / float(SIDE) / wp.length(along))


@wp.kernel
def force(places: Grid, stiffness: Numbers, result: Grid) -> None:
    y, x = wp.tid()
    here = places[y, x]
    total = wp.vec3()
    if x > 0:
        total += pull(here, places[y, x - 1])
    if x < SIDE - 1:
        total += pull(here, places[y, x + 1])
    if y > 0:
        total += pull(here, places[y - 1, x])
    if y < SIDE - 1:
        total += pull(here, places[y + 1, x])
    result[y, x] = stiffness[0] * total


@wp.kernel
def accelerate(velocities: Grid, forces: Grid, result: Grid) -> None:
    y, x = wp.tid()
    result[y, x] = 0.99 * velocities[y, x] + TIME_STEP * forces[y, x]


@wp.kernel
def move(places: Grid, velocities: Grid, result: Grid) -> None:
    y, x = wp.tid()
    result[y, x] = places[y, x] + TIME_STEP * velocities[y, x]


def prepare(values: Sequence[np.ndarray], time_steps: int) -> Callable[[], Sequence[Any]]:
    wp.config.log_level = wp.LOG_WARNING
    wp.set_device("cpu")
    shape = SIDE, SIDE
    places, velocities, forces = (
        [wp.array(start, wp.vec3, requires_grad=True) for _ in range(time_steps + 1)]
        for start in (values[0], values[1], values[1])
    )
    stiffness = wp.array(values[2].reshape(1), float, requires_grad=True)

    def step() -> Sequence[Any]:
        with wp.Tape() as tape:
            for i in range(time_steps):
                wp.launch(force, shape, [places[i], stiffness], [forces[i]])
                wp.launch(accelerate, shape, [velocities[i], forces[i]], [velocities[i + 1]])
                wp.launch(move, shape, [places[i], velocities[i + 1]], [places[i + 1]])
        tape.backward(grads={places[-1]: wp.array(2 * places[-1].numpy(), wp.vec3)})
        gradients = velocities[0].grad.numpy().copy(), stiffness.grad.numpy()[0]
        tape.zero()
        return gradients

    return step
