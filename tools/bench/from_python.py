"""Times a value and its gradients from Python, beside SlangPy and eager PyTorch where they are installed."""

import importlib.util
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

SIZES = (1, 1_000, 1_000_000)
SOURCE = """
[Differentiable]
float3 shade(float3 albedo, float roughness) { return albedo * exp(-roughness * dot(albedo, albedo)); }
"""

Step = Callable[[], Any]
"""Computes the value and both gradients, waits for them, and gives a way to read the gradient of `roughness`."""
Prepare = Callable[[np.ndarray, np.ndarray], Step]


def ombre_arrays(path: Path, on_device: bool) -> Prepare:
    import ombre

    shade = ombre.load(path).shade

    def prepare(albedo: np.ndarray, roughness: np.ndarray) -> Step:
        *arguments, seed = map(ombre.array if on_device else np.asarray, (albedo, roughness, np.ones_like(albedo)))
        return lambda: shade.vjp(*arguments)[1](seed)["roughness"].__array__

    return prepare


def through_autograd(shade: Callable[[Any, Any], Any]) -> Prepare:
    import torch

    def prepare(albedo: np.ndarray, roughness: np.ndarray) -> Step:
        arguments = [torch.tensor(each, requires_grad=True) for each in (albedo, roughness)]
        seed = torch.ones(albedo.shape)
        return lambda: torch.autograd.grad(shade(*arguments), arguments, seed)[1].numpy

    return prepare


def ombre_torch(path: Path) -> Prepare:
    import ombre

    return through_autograd(ombre.load(path).shade)


def eager_torch(_: Path) -> Prepare:
    return through_autograd(lambda albedo, roughness: albedo * (-roughness * albedo.square().sum(-1)).exp()[:, None])


def slangpy_tensors(path: Path, on_device: bool) -> Prepare:
    import slangpy

    device = slangpy.create_device(slangpy.DeviceType.vulkan, include_paths=[path.parent])
    shade = slangpy.Module.load_from_file(device, path.name).shade

    def prepare(albedo: np.ndarray, roughness: np.ndarray) -> Step:
        arrays = albedo, roughness, np.ones_like(albedo)
        types = "float3", "float", "float3"
        a, r, result = (slangpy.Tensor.empty(device, roughness.shape, name).with_grads() for name in types)

        def upload() -> None:
            for tensor, array in zip((a, r, result.grad), arrays, strict=True):
                tensor.copy_from_numpy(array)

        def step() -> Any:
            if not on_device:
                upload()
            shade(a, r, _result=result)
            shade.bwds(a, r, _result=result)
            if on_device:
                device.wait()
                return r.grad.to_numpy
            return [tensor.to_numpy() for tensor in (result, a.grad, r.grad)][-1].__array__

        upload()
        return step

    return prepare


CONTENDERS: dict[str, tuple[list[str], Callable[[Path], Prepare]]] = {
    "Ombre, NumPy": (["ombre"], lambda path: ombre_arrays(path, on_device=False)),
    "SlangPy, NumPy": (["slangpy"], lambda path: slangpy_tensors(path, on_device=False)),
    "Ombre, on the device": (["ombre"], lambda path: ombre_arrays(path, on_device=True)),
    "SlangPy, on the device": (["slangpy"], lambda path: slangpy_tensors(path, on_device=True)),
    "Ombre, PyTorch": (["ombre", "torch"], ombre_torch),
    "eager PyTorch": (["torch"], eager_torch),
}


def checked(prepare: Prepare, size: int) -> Step:
    random = np.random.default_rng(0)
    albedo, roughness = random.random((size, 3), np.float32), random.random(size, np.float32)
    step = prepare(albedo, roughness)
    square = (albedo**2).sum(-1)
    np.testing.assert_allclose(step()(), -square * albedo.sum(-1) * np.exp(-roughness * square), rtol=1e-3)
    return step


def seconds(step: Step) -> float:
    start = time.perf_counter()
    step()
    return time.perf_counter() - start


def measure(name: str, path: Path) -> list[float]:
    """From opening the device to the first gradient, and then a warm call at each size."""
    packages, load = CONTENDERS[name]
    for package in (*packages, "numpy.testing"):
        importlib.import_module(package)
    start = time.perf_counter()
    prepare = load(path)
    checked(prepare, 1)
    times = [time.perf_counter() - start]
    for size in SIZES:
        step = checked(prepare, size)
        times.append(statistics.median(seconds(step) for _ in range(11 if size > 1000 else 301)))
    return times


def main() -> None:
    if len(sys.argv) == 3:
        print(json.dumps(measure(sys.argv[1], Path(sys.argv[2]))))
        return
    print("| ms | load to first gradient |", *(f"{size:,} |" for size in SIZES))
    print("|---" * (2 + len(SIZES)) + "|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "shade.slang")
        for name, (packages, _) in CONTENDERS.items():
            if not all(map(importlib.util.find_spec, packages)):
                continue
            path.write_text('import "slangpy";' * ("slangpy" in packages) + SOURCE)
            cold = os.environ | {"MESA_SHADER_CACHE_DISABLE": "true"}
            printed = subprocess.check_output([sys.executable, __file__, name, path], text=True, env=cold)
            print(f"| {name} |", *(f"{1000 * each:.4g} |" for each in json.loads(printed.splitlines()[-1])), flush=True)


if __name__ == "__main__":
    main()
