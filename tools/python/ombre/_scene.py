from typing import Any

import numpy as np

from . import _native
from ._device import Device, default_device
from ._errors import UsageError
from ._host import as_numpy, converted


class AccelerationStructure(_native.AccelerationStructure):
    """Opaque triangles for a `RayQuery` to trace. It keeps a copy of them, so make another when they move.

    A triangle is three `indices` of `vertices` or, without indices, the next three vertices. What a query finds has no
    derivative, so give the shader the vertices too, for `intersectTriangle`.
    """

    def __init__(self, vertices: Any, indices: Any = None, device: Device | None = None) -> None:
        points = converted("vertices", as_numpy("vertices", vertices), np.dtype(np.float32))
        if points.shape[-1:] != (3,):
            raise UsageError(f"'vertices' needs a shape that ends in 3, not {points.shape}")
        corners = converted("indices", as_numpy("indices", () if indices is None else indices), np.dtype(np.uint32))
        if indices is not None and corners.size == 0:
            points = points.reshape(-1, 3)[:0]
        super().__init__(device or default_device(), points.reshape(-1), corners.reshape(-1))
