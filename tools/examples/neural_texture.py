"""Trains a neural texture with PyTorch, and saves it beside its target."""

import argparse
from pathlib import Path

import numpy as np
import ombre
import torch
from PIL import Image
from tqdm import trange

SHADER = Path(__file__).parents[2] / "shaders/examples/neural_texture.slang"
SIZE, CELLS, HIDDEN, BATCH = 192, 24, 16, 4096


def marble(uv: torch.Tensor) -> torch.Tensor:
    u, v = uv.unbind(-1)
    vein = torch.sin(14 * u + 3 * torch.sin(9 * v) + 1.5 * torch.sin(13 * (u + v)))[..., None]
    return torch.lerp(torch.tensor([0.1, 0.25, 0.4]), torch.tensor([0.95, 0.85, 0.65]), torch.sigmoid(5 * vein))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("image", nargs="?", help="the target; by default, marble")
    parser.add_argument("--output", default="neural_texture.png")
    parser.add_argument("--steps", type=int, default=400)
    options = parser.parse_args()

    axis = (torch.arange(SIZE) + 0.5) / SIZE
    uv = torch.stack(torch.meshgrid(axis, axis, indexing="xy"), -1)
    target = marble(uv)
    if options.image:
        target = torch.tensor(np.array(Image.open(options.image).convert("RGB").resize((SIZE, SIZE)))) / 255

    torch.manual_seed(0)
    grid = torch.nn.Parameter(0.1 * torch.randn(CELLS, CELLS, 4))
    shapes = {"weights": (HIDDEN, 4), "bias": (HIDDEN,), "color": (HIDDEN, 3)}
    neurons = {name: torch.nn.Parameter(0.5 * torch.randn(shape)) for name, shape in shapes.items()}
    texture = ombre.load(SHADER)
    optimizer = torch.optim.Adam([grid, *neurons.values()], lr=0.02)

    for step in (progress := trange(options.steps)):
        y, x = torch.randint(SIZE, (2, BATCH))
        loss = torch.nn.functional.mse_loss(texture.sample(uv[y, x], grid, neurons), target[y, x])
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        if step % 50 == 0 or step == options.steps - 1:
            progress.write(f"step {step}, loss {loss.item():.5f}")

    picture = torch.cat([texture.sample(uv, grid, neurons).detach(), target], 1)
    Image.fromarray((255 * picture).byte().numpy()).save(options.output)
    print(f"Wrote {options.output}: the texture, and its target.")


if __name__ == "__main__":
    main()
