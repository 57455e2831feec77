"""Times a value and its gradients. It prints the milliseconds until the first of them, and of a call at each size."""

import argparse
import importlib.util
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.testing import assert_allclose

SHADER = Path(__file__).parents[2] / "shaders/bench/interfaces/shade.slang"

Step = Callable[[], Any]
"""Computes the value and both gradients, waits for them, and gives a way to read the gradient of `roughness`."""
Prepare = Callable[[np.ndarray, np.ndarray], Step]


def ombre_arrays(on_device: bool) -> Prepare:
    import ombre

    shade = ombre.load(SHADER).shade

    def prepare(albedo: np.ndarray, roughness: np.ndarray) -> Step:
        *arguments, seed = map(ombre.array if on_device else np.asarray, (albedo, roughness, np.ones_like(albedo)))

        def step() -> Any:
            _, pullback = shade.vjp(*arguments)
            gradients = pullback(seed)
            if on_device:
                ombre.default_device().wait()
            return gradients["roughness"].__array__

        return step

    return prepare


def ombre_tensors() -> Prepare:
    import ombre
    import torch

    shade = ombre.load(SHADER).shade

    def prepare(albedo: np.ndarray, roughness: np.ndarray) -> Step:
        arguments = [torch.tensor(each, requires_grad=True) for each in (albedo, roughness)]
        seed = torch.ones(albedo.shape)
        return lambda: torch.autograd.grad(shade(*arguments), arguments, seed)[1].numpy

    return prepare


def slangpy_device() -> Any:
    import slangpy

    vulkan, name = slangpy.DeviceType.vulkan, os.environ.get("OMBRE_DEVICE", "")
    luid = next(each.luid for each in slangpy.Device.enumerate_adapters(vulkan) if name in each.name)
    return slangpy.create_device(vulkan, adapter_luid=luid)


def slangpy_tensors(on_device: bool) -> Prepare:
    import slangpy

    device = slangpy_device()
    shade = slangpy.Module.load_from_source(device, "shade", 'import "slangpy";' + SHADER.read_text()).shade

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


CONTENDERS: dict[str, tuple[list[str], Callable[[], Prepare]]] = {
    "numpy": (["ombre"], partial(ombre_arrays, on_device=False)),
    "device": (["ombre"], partial(ombre_arrays, on_device=True)),
    "torch": (["ombre", "torch"], ombre_tensors),
    "slangpy-numpy": (["slangpy"], partial(slangpy_tensors, on_device=False)),
    "slangpy-device": (["slangpy"], partial(slangpy_tensors, on_device=True)),
}


def checked(prepare: Prepare, size: int) -> Step:
    random = np.random.default_rng(0)
    albedo, roughness = random.random((size, 3), np.float32), random.random(size, np.float32)
    step = prepare(albedo, roughness)
    square = (albedo**2).sum(-1)
    assert_allclose(step()(), -square * albedo.sum(-1) * np.exp(-roughness * square), rtol=1e-3)
    return step


def seconds(step: Step) -> float:
    start = time.perf_counter()
    step()
    return time.perf_counter() - start


def measure(name: str, sizes: list[int]) -> list[float]:
    packages, load = CONTENDERS[name]
    for package in packages:
        importlib.import_module(package)
    start = time.perf_counter()
    prepare = load()
    checked(prepare, 1)
    times = [time.perf_counter() - start]
    for size in sizes:
        step = checked(prepare, size)
        times.append(statistics.median(seconds(step) for _ in range(11 if size > 1000 else 301)))
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("contender", nargs="?", choices=CONTENDERS, help="by default, each that is installed")
    parser.add_argument("sizes", nargs="*", type=int, default=[1, 1_000, 1_000_000])
    parser.add_argument("--once", action="store_true", help="make one call and leave the timing to the caller")
    options = parser.parse_args()
    if options.contender is None:
        for name, (packages, _) in CONTENDERS.items():
            if all(map(importlib.util.find_spec, packages)):
                print(f"{name:16}", end="", flush=True)
                subprocess.run([sys.executable, __file__, name], check=True)
    elif options.once:
        checked(CONTENDERS[options.contender][1](), options.sizes[0])
    else:
        print(*(f"{1000 * each:.4g}" for each in measure(options.contender, options.sizes)))


if __name__ == "__main__":
    main()
