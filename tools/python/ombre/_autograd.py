"""A call as one node of PyTorch's graph. This is imported only once a tensor has been seen."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import Any

import numpy as np
import torch

from ._host import Flat
from ._mapping import Mapper


@dataclass
class _Node:
    """All of a call that autograd does not see."""

    mapper: Mapper
    paths: list[str]
    """Of the tensors."""
    others: Flat
    device: torch.device
    results: Flat = field(default_factory=dict)

    def values(self, tensors: Sequence[Any]) -> Flat:
        return self.others | dict(zip(self.paths, tensors, strict=True))

    @property
    def followed(self) -> list[str]:
        return [path for path, leaf in self.mapper.outputs.items() if leaf.differentiable]


def apply(mapper: Mapper, values: Flat) -> Flat:
    tensors = {path: value for path, value in values.items() if isinstance(value, torch.Tensor)}
    others = {path: value for path, value in values.items() if path not in tensors}
    node = _Node(mapper, list(tensors), others, next(iter(tensors.values())).device)
    followed = dict(zip(node.followed, _Call.apply(node, *tensors.values()), strict=True))
    return {path: followed[path] if path in followed else node.results.pop(path) for path in mapper.outputs}


def _tensor(result: Any, device: torch.device) -> Any:
    if result is None:
        return None
    array = np.asarray(result)
    if array.dtype.kind == "u" and array.itemsize > 1:
        array = array.astype(np.int64)  # PyTorch can do little with wider unsigned integers.
    return torch.from_numpy(array if array.flags.c_contiguous else array.copy()).to(device)


class _Call(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(ctx: Any, node: _Node, *tensors: Any) -> tuple[Any, ...]:
        ctx.node = node
        ctx.set_materialize_grads(False)
        node.results = {
            path: _tensor(each, node.device) for path, each in node.mapper.primal(node.values(tensors)).items()
        }
        ctx.save_for_backward(*tensors)
        ctx.save_for_forward(*tensors)
        return tuple(map(node.results.pop, node.followed))

    @staticmethod
    @torch.autograd.function.once_differentiable  # type: ignore[untyped-decorator]
    def backward(ctx: Any, *seeds: Any) -> tuple[Any, ...]:
        node, values = ctx.node, ctx.node.values(ctx.saved_tensors)
        wanted = set(compress(node.paths, ctx.needs_input_grad[1:]))
        gradients = node.mapper.backward(values, dict(zip(node.followed, seeds, strict=True)), wanted)
        return None, *(_tensor(gradients.get(path), values[path].device) for path in node.paths)

    @staticmethod
    def jvp(ctx: Any, _: None, *given: Any) -> tuple[Any, ...]:
        node = ctx.node
        tangents = {path: each for path, each in zip(node.paths, given, strict=True) if each is not None}
        results = node.mapper.forward(node.values(ctx.saved_tensors), tangents)[1]
        return tuple(_tensor(results[path], node.device) for path in node.followed)
