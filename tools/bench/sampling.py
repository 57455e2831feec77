"""Times a value and its gradients through the library's textures and tensors, beside other ways to get the same."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import ombre
import torch

COUNT = 500_000
Way = Callable[..., torch.Tensor]

shader = ombre.load(Path(__file__).parents[2] / "shaders/bench/interfaces/sampling.slang")


def grid_sample(image: torch.Tensor, uv: torch.Tensor) -> torch.Tensor:
    grid = (2 * uv - 1).reshape(*[1] * uv.shape[1], *uv.shape)
    texels = torch.nn.functional.grid_sample(image.movedim(-1, 0)[None], grid, "bilinear", "border", False)
    return texels.reshape(3, -1).T


def compare(title: str, ways: dict[str, Way], *inputs: torch.Tensor) -> None:
    """Prints the least CPU time of each, over all threads, once their results agree."""
    seed = torch.rand_like(next(iter(ways.values()))(*inputs))
    best, results = dict.fromkeys(ways, float("inf")), {}
    for _ in range(7):
        for name, way in ways.items():
            start = time.process_time()
            value = way(*inputs)
            results[name] = value, *torch.autograd.grad(value, inputs, seed)
            best[name] = min(best[name], time.process_time() - start)
    first, *others = results.values()
    for other in others:
        # A coordinate within rounding of a texel's centre may get the slope of either side.
        assert all((a - b).abs().mean() < 1e-4 * a.abs().mean() for a, b in zip(first, other, strict=True))
    print(f"{title:24}", *(f"{name} {1000 * seconds:.1f} ms" for name, seconds in best.items()), sep="   ")


def main() -> None:
    torch.manual_seed(0)
    for axes, size in (2, 512), (3, 64):
        image, uv = (torch.rand(it, requires_grad=True) for it in ((*[size] * axes, 3), (COUNT, axes)))
        by_hand = partial(shader[f"byHand{axes}"], size=size)
        ways: dict[str, Way] = {"DiffTexture": shader[f"texture{axes}"], "by hand": by_hand, "grid_sample": grid_sample}
        compare(f"{axes}D, at random", ways, image, uv)
        side = torch.linspace(0.01, 0.99, round(COUNT ** (1 / axes)))
        compare(f"{axes}D, in order", ways, image, torch.cartesian_prod(*[side] * axes).flip(1).requires_grad_())

    at = ombre.grid((700, 700))
    ways = {
        "DiffTensor": partial(shader.overTensor, at=at),
        "DiffTensorView": partial(shader.overView, at=at),
        "DiffBuffer": partial(shader.overBuffer, at=at, size=704),
    }
    compare("5 x 5 stencil", ways, torch.rand(704, 704, requires_grad=True))


if __name__ == "__main__":
    main()
