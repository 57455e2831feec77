import math
from collections.abc import Iterable, Sequence

import numpy as np

from ._arithmetic import kernels
from ._array import Array, zeros
from ._errors import UsageError
from ._grid import grid


class Adam:
    """Kingma and Ba's optimiser, with PyTorch's defaults. It changes the arrays in place, and `lr` may be changed."""

    def __init__(
        self, arrays: Iterable[Array], lr: float = 1e-3, betas: tuple[float, float] = (0.9, 0.999), eps: float = 1e-8
    ) -> None:
        self._arrays = [arrays] if isinstance(arrays, Array) else list(arrays)
        if not all(isinstance(it, Array) and it.dtype.kind == "f" and not it._read_only for it in self._arrays):
            raise UsageError("Adam takes whole ombre.arrays of floats")
        if len({it._key for it in self._arrays}) < len(self._arrays):
            raise UsageError("Adam was given one array twice")
        if not (lr >= 0 and eps >= 0 and len(betas) == 2 and all(0 <= beta < 1 for beta in betas)):
            raise UsageError("lr and eps cannot be negative, and the two betas must be from 0 to below 1")
        self.lr, self._betas, self._eps = lr, betas, eps
        self._averages = [
            [zeros(it.shape, np.promote_types(it.dtype, np.float32), it.device) for _ in betas] for it in self._arrays
        ]
        self._steps = 0

    def step(self, gradients: Sequence[Array]) -> None:
        """Takes a gradient for each array, as `Tape.gradients` gives them."""
        gradients = [gradients] if isinstance(gradients, Array) else list(gradients)
        given, needed = (
            [(it.shape, it.dtype.name, it.device) if isinstance(it, Array) else type(it).__name__ for it in each]
            for each in (gradients, self._arrays)
        )
        if given != needed:
            raise UsageError(f"the gradients must be ombre.arrays like {needed}, not {given}")
        self._steps += 1
        first, second = (1 - beta**self._steps for beta in self._betas)
        settings = self.lr / first, 1 / second, 1 - np.array(self._betas), self._eps
        for array, averages, gradient in zip(self._arrays, self._averages, gradients, strict=True):
            count = math.prod(array.shape)
            adam = kernels(array.device, array.dtype).adam
            adam(array, *averages, grid(count), gradient._reshaped([count]), *settings)
