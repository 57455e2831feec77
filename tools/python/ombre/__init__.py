"""Differentiable Slang shaders on Vulkan, for NumPy, PyTorch and JAX.

>>> module = ombre.load("brdf.slang")
>>> color = module.shade(albedo, roughness)
"""

from ._adam import Adam
from ._array import Array, array, from_dlpack, zeros
from ._device import Device, default_device, devices
from ._errors import CompileError, CompileWarning, DeviceError, Error, UsageError
from ._function import Function
from ._grid import Grid, call_id, grid
from ._module import Module, load, loads
from ._scene import AccelerationStructure
from ._shapes import mip_chain
from ._tape import Tape

__all__ = [
    "AccelerationStructure",
    "Adam",
    "Array",
    "CompileError",
    "CompileWarning",
    "Device",
    "DeviceError",
    "Error",
    "Function",
    "Grid",
    "Module",
    "Tape",
    "UsageError",
    "array",
    "call_id",
    "default_device",
    "devices",
    "from_dlpack",
    "grid",
    "load",
    "loads",
    "mip_chain",
    "zeros",
]
