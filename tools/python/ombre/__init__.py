"""Differentiable Slang shaders on Vulkan, for NumPy and PyTorch.

>>> module = ombre.load("brdf.slang")
>>> color = module.shade(albedo, roughness)
"""

from ._device import Array, Device, array, default_device, devices
from ._errors import CompileError, DeviceError, Error, UsageError
from ._function import Function
from ._grid import Grid, call_id, grid
from ._module import Module, load, loads
from ._shapes import mip_chain

__all__ = [
    "Array",
    "CompileError",
    "Device",
    "DeviceError",
    "Error",
    "Function",
    "Grid",
    "Module",
    "UsageError",
    "array",
    "call_id",
    "default_device",
    "devices",
    "grid",
    "load",
    "loads",
    "mip_chain",
]
