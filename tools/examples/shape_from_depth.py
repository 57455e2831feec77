"""Recovers a blend of spheres from a depth map with NumPy, and saves its depth beside the target."""

import argparse
from pathlib import Path

import numpy as np
import ombre
from PIL import Image
from tqdm import trange

SHADER = Path(__file__).parents[2] / "shaders/examples/shape_from_depth.slang"
SIZE, BATCH, FAR = 160, 1024, 2
BEAR = {
    "center": [
        [0, 0.25, 0.6],
        [0, -0.35, 0.5],
        [-0.3, -0.62, 0.6],
        [0.3, -0.62, 0.6],
        [-0.5, 0.55, 0.45],
        [0.5, 0.55, 0.45],
    ],
    "radius": [0.45, 0.3, 0.13, 0.13, 0.18, 0.18],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("image", nargs="?", help="a depth map in which white is near; by default, a bear")
    parser.add_argument("--output", default="shape_from_depth.png")
    parser.add_argument("--steps", type=int, default=300)
    options = parser.parse_args()

    scene = ombre.load(SHADER)
    axis = np.linspace(-1, 1, SIZE)
    pixels = np.stack(np.meshgrid(axis, axis), -1)
    target = scene.depth(pixels, BEAR)
    if options.image:
        target = FAR - np.array(Image.open(options.image).convert("L").resize((SIZE, SIZE))) / 255

    grid = np.linspace(-0.5, 0.5, 3)
    spheres = {"center": np.array([[x, y, 0.7] for x in grid for y in grid]), "radius": np.full(9, 0.2)}
    first_guess = scene.depth(pixels, spheres)
    squares = dict.fromkeys(spheres, 0.0)
    random = np.random.default_rng(0)

    for step in (progress := trange(options.steps)):
        y, x = random.integers(SIZE, size=(2, BATCH))
        depth, pullback = scene.depth.vjp(pixels[y, x], spheres)
        error = depth - target[y, x]
        for name, gradient in pullback(2 * error / BATCH)["spheres"].items():  # RMSProp.
            squares[name] = 0.9 * squares[name] + 0.1 * gradient**2
            spheres[name] -= 0.01 * (1 - step / options.steps) * gradient / (np.sqrt(squares[name]) + 1e-8)
        if step % 50 == 0 or step == options.steps - 1:
            progress.write(f"step {step}, loss {np.mean(error**2):.5f}")

    nearness = FAR - np.hstack([first_guess, scene.depth(pixels, spheres), target])
    Image.fromarray((255 * nearness.clip(0, 1)).astype(np.uint8)).save(options.output)
    print(f"Wrote {options.output}: the first guess, the fit, and the target.")


if __name__ == "__main__":
    main()
