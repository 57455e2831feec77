"""Fits 3D Gaussians to photographs of a scene, and saves views that they were not trained on above the true ones."""

import argparse
import math
from pathlib import Path

import ombre
import torch
from PIL import Image
from torch.nn.functional import normalize, pad
from tqdm import trange

Tensors = dict[str, torch.Tensor]
COUNT, VIEWS = 1500, 40
RATES = {"center": 0.008, "logScale": 0.03, "rotation": 0.03, "logitColor": 0.1}

shader = ombre.load(Path(__file__).parents[2] / "shaders/examples/gaussians.slang")
SIZE, TILE = shader.kSize, shader.kTile


def camera_at(angle: float, height: float) -> Tensors:
    forward = -normalize(torch.tensor([math.sin(angle), height, math.cos(angle)]), dim=0)
    right = torch.tensor([math.cos(angle), 0, -math.sin(angle)])
    axes = torch.stack([right, torch.linalg.cross(forward, right), forward])
    return {"axes": axes, "position": torch.tensor([0, 0.1, 0]) - 3.2 * forward}


def photograph(camera: Tensors) -> torch.Tensor:
    axis = (torch.arange(3 * SIZE) + 0.5) / 3
    fine: torch.Tensor = shader.photograph(camera, torch.stack(torch.meshgrid(axis, axis, indexing="xy"), -1))
    return fine.reshape(SIZE, 3, SIZE, 3, 3).mean((1, 3))


def render(gaussians: Tensors, camera: Tensors) -> torch.Tensor:
    splats, depth, reach = shader.project(gaussians, camera)
    by_depth = depth.argsort()
    middles = (torch.arange(SIZE // TILE) + 0.5) * TILE
    near = (splats["center"][by_depth] - middles[:, None, None]).abs() < reach[by_depth] + TILE / 2
    touches = (near[:, None, :, 1] & near[None, :, :, 0]).flatten(0, 1)  # By tile, then by depth.
    order, starts = by_depth[touches.nonzero()[:, 1]], pad(touches.sum(1).cumsum(0), (1, 0))
    picture: torch.Tensor = shader.blend.in_groups(TILE, TILE)(ombre.grid((SIZE, SIZE)), splats, order, starts)
    return picture


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", default="gaussians.png")
    parser.add_argument("--steps", type=int, default=800)
    options = parser.parse_args()

    torch.manual_seed(0)
    cameras = [camera_at(2.4 * view, 0.2 + view / VIEWS) for view in range(VIEWS)]
    photographs = [photograph(camera) for camera in cameras]
    gaussians = {
        "center": (torch.rand(COUNT, 3) ** torch.tensor([1, 3, 1]) - torch.tensor([0.5, 0, 0.5]))
        * torch.tensor([1.8, 0.8, 1.8]),
        "logScale": torch.full((COUNT, 3), -3.3),
        "rotation": torch.randn(COUNT, 4),
        "logitColor": torch.tensor([0.0, 0, 0, -1]).repeat(COUNT, 1),
    }
    optimizer = torch.optim.Adam([{"params": gaussians[it].requires_grad_(), "lr": rate} for it, rate in RATES.items()])
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, options.steps)

    for step in (progress := trange(options.steps)):
        view = 7 * step % VIEWS
        loss = (render(gaussians, cameras[view]) - photographs[view]).abs().mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
        if step % 100 == 0 or step == options.steps - 1:
            progress.write(f"step {step}, loss {loss.item():.5f}")

    unseen = [camera_at(0.5 + 1.6 * view, 0.55) for view in range(4)]
    rows = [render(gaussians, it).detach() for it in unseen], [photograph(it) for it in unseen]
    picture = torch.cat([torch.cat(row, 1) for row in rows])
    Image.fromarray((255 * picture.clamp(0, 1)).byte().numpy()).save(options.output)
    print(f"Wrote {options.output}: four new views of the Gaussians, above those of the scene.")


if __name__ == "__main__":
    main()
