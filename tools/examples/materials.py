"""Recovers the albedo and roughness textures of a mesh from photographs, through a path tracer."""

import argparse
import math
from pathlib import Path
from typing import Any

import ombre
import torch
from PIL import Image
from torch.nn.functional import interpolate, normalize
from tqdm import trange

Tensors = dict[str, torch.Tensor]
RINGS, SIDES, TEXELS, VIEWS, SIZE, BATCH = 16, 8, (24, 48), 120, 32, 8192

shader = ombre.load(Path(__file__).parents[2] / "shaders/examples/materials.slang")


def coordinates(height: int, width: int, offset: float = 0.5) -> torch.Tensor:
    u, v = ((torch.arange(size) + offset) / size for size in (width, height))
    return torch.stack(torch.meshgrid(u, v, indexing="xy"), -1)


def torus() -> Tensors:
    quad = torch.tensor([[[0.0, 0], [1, 0], [1, 1]], [[0, 0], [1, 1], [0, 1]]])
    uvs = (coordinates(SIDES, RINGS, 0)[:, :, None, None] + quad / torch.tensor([RINGS, SIDES])).reshape(-1, 3, 2)
    around, across = (2 * math.pi * uvs).split(1, -1)
    outward, up = torch.cat([around.cos(), 0 * around, around.sin()], -1), torch.tensor([0.0, 1, 0])
    normals = across.cos() * outward + across.sin() * up
    return {"corners": 0.7 * outward + 0.35 * normals, "normals": normals, "uvs": uvs}


def true_textures() -> Tensors:
    u, v = (2 * math.pi * coordinates(*TEXELS)).split(1, -1)
    paint = torch.tensor([0.8, 0.15, 0.1]).lerp(torch.tensor([0.1, 0.35, 0.8]), (1 + u.sin()) / 2)
    albedo = paint.lerp(torch.tensor([0.85, 0.8, 0.5]), torch.sigmoid(8 * (5 * u + 2 * v).sin() - 3))
    return {"albedo": albedo, "roughness": 0.35 + 0.4 * torch.sigmoid(6 * (3 * u).sin())[..., 0]}


def rays(angle: float, height: float, size: int) -> torch.Tensor:
    """For each pixel, its origin and direction, and that of the sun, which follows the camera."""
    back = normalize(torch.tensor([math.sin(angle), height, math.cos(angle)]), dim=0)
    right = torch.tensor([math.cos(angle), 0, -math.sin(angle)])
    x, y = (coordinates(size, size) - 0.5).split(1, -1)
    direction = normalize(x * right + y * torch.linalg.cross(right, back) - 1.3 * back, dim=-1)
    sun = normalize(back + 0.3 * right + torch.tensor([0, 0.2, 0]), dim=0)
    return torch.stack(torch.broadcast_tensors(3 * back, direction, sun), -2)


def render(scene: dict[str, Any], paths: torch.Tensor, samples: int = 1) -> torch.Tensor:
    seeds = torch.randint(2**32, (samples, *paths.shape[:-2]))
    colors: torch.Tensor = shader.radiance(scene, *paths.unbind(-2), seeds)
    return colors.mean(0)


def unevenness(texture: torch.Tensor) -> torch.Tensor:
    return (texture - texture.roll(1, 0)).square().mean() + (texture - texture.roll(1, 1)).square().mean()


def panel(mesh: Tensors, textures: Tensors, samples: int) -> torch.Tensor:
    """A view, and beside it the two textures."""
    view = render({"triangles": mesh, **textures}, rays(0.7, 0.9, 192), samples) ** (1 / 2.2)
    maps = torch.cat([textures["albedo"] ** (1 / 2.2), textures["roughness"][..., None].expand(-1, -1, 3)])
    return torch.cat([view, interpolate(maps.permute(2, 0, 1)[None], size=192)[0].permute(1, 2, 0)], 1).detach()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", default="materials.png")
    parser.add_argument("--steps", type=int, default=300)
    parser.add_argument("--samples", type=int, default=4, help="paths for each pixel of a photograph")
    options = parser.parse_args()

    torch.manual_seed(0)
    mesh, truth = torus(), true_textures()
    paths = torch.stack([rays(2.4 * it, math.tan(2.8 * it / VIEWS - 1.4), SIZE) for it in range(VIEWS)]).flatten(0, 2)
    photographs = render({"triangles": mesh, **truth}, paths, options.samples)
    textures = {name: torch.full_like(it, 0.55, requires_grad=True) for name, it in truth.items()}
    scene = {"triangles": mesh, **textures}
    optimizer = torch.optim.Adam(textures.values(), lr=0.03)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, options.steps)

    for step in (progress := trange(options.steps)):
        chosen = torch.randint(len(paths), (BATCH,))
        # With other paths in each factor of the square, their noise does not bias the gradient.
        error = render(scene, paths[chosen]).detach() - photographs[chosen]
        loss = (error * (render(scene, paths[chosen]) - photographs[chosen])).mean()
        optimizer.zero_grad()
        (loss + 0.005 * unevenness(textures["roughness"])).backward()
        optimizer.step()
        schedule.step()
        textures["albedo"].detach().clamp_(0, 1)
        textures["roughness"].detach().clamp_(0.2, 1)
        if step % 50 == 0 or step == options.steps - 1:
            progress.write(f"step {step}, loss {loss.item():.5f}")

    picture = torch.cat([panel(mesh, it, 4 * options.samples) for it in (textures, truth)])
    Image.fromarray((255 * picture.clamp(0, 1)).byte().numpy()).save(options.output)
    print(f"Wrote {options.output}: the recovered mesh, albedo and roughness, above the true ones.")


if __name__ == "__main__":
    main()
