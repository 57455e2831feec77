"""A call as one node of PyTorch's graph. This is imported only once a tensor has been seen."""

from typing import Any

import numpy as np
import torch

from ._host import Flat
from ._mapping import Mapper


def apply(mapper: Mapper, values: Flat) -> Flat:
    tensors = {path: value for path, value in values.items() if isinstance(value, torch.Tensor)}
    others = {path: value for path, value in values.items() if path not in tensors}
    results = _Call.apply(mapper, others, list(tensors), *tensors.values())
    return dict(zip(mapper.outputs, results, strict=True))


def _tensor(result: Any, device: torch.device) -> Any:
    if result is None:
        return None
    array = np.asarray(result)
    if array.dtype.kind == "u" and array.itemsize > 1:
        array = array.astype(np.int64)  # PyTorch can do little with wider unsigned integers.
    return torch.from_numpy(array if array.flags.c_contiguous else array.copy()).to(device)


def _saved_values(ctx: Any) -> Flat:
    return {**ctx.others, **dict(zip(ctx.paths, ctx.saved_tensors, strict=True))}


class _Call(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(ctx: Any, mapper: Mapper, others: Flat, paths: list[str], *tensors: Any) -> tuple[Any, ...]:
        ctx.mapper, ctx.others, ctx.paths, ctx.device = mapper, others, paths, tensors[0].device
        ctx.set_materialize_grads(False)
        flat = mapper.primal(others | dict(zip(paths, tensors, strict=True)))
        results = {path: _tensor(result, ctx.device) for path, result in flat.items()}
        ctx.save_for_backward(*tensors)
        ctx.save_for_forward(*tensors)
        ctx.mark_non_differentiable(
            *(each for path, each in results.items() if not mapper.outputs[path].differentiable)
        )
        return tuple(results.values())

    @staticmethod
    @torch.autograd.function.once_differentiable  # type: ignore[untyped-decorator]
    def backward(ctx: Any, *seeds: Any) -> tuple[Any, ...]:
        wanted = {path for path, needed in zip(ctx.paths, ctx.needs_input_grad[3:], strict=True) if needed}
        gradients = ctx.mapper.backward(_saved_values(ctx), dict(zip(ctx.mapper.outputs, seeds, strict=True)), wanted)
        pairs = zip(ctx.paths, ctx.saved_tensors, strict=True)
        return None, None, None, *(_tensor(gradients.get(path), tensor.device) for path, tensor in pairs)

    @staticmethod
    def jvp(ctx: Any, *given: Any) -> tuple[Any, ...]:
        tangents = {path: each for path, each in zip(ctx.paths, given[3:], strict=True) if each is not None}
        _, results = ctx.mapper.forward(_saved_values(ctx), tangents)
        return tuple(_tensor(results.get(path), ctx.device) for path in ctx.mapper.outputs)
