"""A call as one node of PyTorch's graph. This is imported only once a tensor has been seen."""

import warnings
from collections.abc import Iterable, Sequence
from itertools import compress
from typing import Any

import numpy as np
import torch

from ._errors import UsageError
from ._host import Flat
from ._mapping import Mapper
from ._native import TANGENT_PREFIX
from ._parameters import Kept


def apply(mapper: Mapper, values: Flat) -> Flat:
    tensors = {path: value for path, value in values.items() if isinstance(value, torch.Tensor)}
    for path, tensor in tensors.items():
        if path not in mapper.inputs and tensor.requires_grad and not mapper.is_diff_buffer(path):
            advice = "make it an argument or a DiffBuffer, or detach it"
            warnings.warn(f"'{path}' is a constant in the shader, so it gets no gradient; {advice}", stacklevel=3)
    node = _Node(mapper, values, tensors)
    followed = dict(zip(mapper.followed, _Call.apply(node, *tensors.values()), strict=False))
    return {path: followed[path] if path in followed else node.results.pop(path) for path in mapper.outputs}


class _Node:
    """All of a call that autograd does not see. Its outputs are the followed results, and then the RWDiffBuffers."""

    def __init__(self, mapper: Mapper, values: Flat, tensors: Flat) -> None:
        self.mapper = mapper
        self.devices = {path: tensor.device for path, tensor in tensors.items()}
        self.device = next(iter(self.devices.values()))
        self.overwritten = mapper.overwritten(tensors)
        self.unsaved = {path: value for path, value in values.items() if path not in tensors}
        self.kept = Kept()
        self.results: Flat = {}

    def by_path(self, tensors: Iterable[Any]) -> Flat:
        return {path: tensor for path, tensor in zip(self.devices, tensors, strict=True) if tensor is not None}

    def seeds_by_path(self, seeds: Iterable[Any]) -> Flat:
        paths = *self.mapper.followed, *self.overwritten
        return {path: seed for path, seed in zip(paths, seeds, strict=True) if seed is not None}

    def in_order(self, gradients: Flat) -> list[Any]:
        return [_tensor(gradients.get(path), device) for path, device in self.devices.items()]

    def gradients(self, tensors: Sequence[Any], seeds: Sequence[Any], needed: Sequence[bool]) -> list[Any]:
        values, wanted = self.unsaved | self.by_path(tensors), set(compress(self.devices, needed))
        gradients = self.mapper.backward(values, self.seeds_by_path(seeds), wanted, self.kept)
        self.kept.release()  # A graph often outlives its backward pass.
        return self.in_order(gradients)


def _tensor(result: Any, device: torch.device) -> Any:
    if result is None:
        return None
    array = np.asarray(result, order="C")
    if array.dtype.kind == "u" and array.itemsize > 1:
        array = array.astype(np.int64)  # PyTorch can do little with wider unsigned integers.
    tensor = torch.from_numpy(array)
    return tensor if device.type == "cpu" else tensor.to(device)


class _Call(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(ctx: Any, node: _Node, *tensors: Any) -> tuple[Any, ...]:
        ctx.node = node
        ctx.set_materialize_grads(False)
        given = node.by_path(tensors)
        results = node.mapper.primal(node.unsaved | given, node.kept)
        node.results = {path: _tensor(each, node.device) for path, each in results.items()}
        overwritten = [given.pop(path) for path in node.overwritten]
        if overwritten:
            ctx.mark_dirty(*overwritten)
            node.unsaved |= {path: each.detach() for path, each in zip(node.overwritten, overwritten, strict=True)}
        saved = [given.get(path) for path in node.devices]
        ctx.save_for_backward(*saved)
        ctx.save_for_forward(*saved)
        return *map(node.results.pop, node.mapper.followed), *overwritten

    @staticmethod
    def backward(ctx: Any, *seeds: Any) -> tuple[Any, ...]:
        needed = ctx.needs_input_grad[1:]
        if torch.is_grad_enabled():
            return None, *_Pullback.apply(ctx.node, needed, *ctx.saved_tensors, *seeds)
        return None, *ctx.node.gradients(ctx.saved_tensors, seeds, needed)

    @staticmethod
    def jvp(ctx: Any, _: None, *given: Any) -> tuple[Any, ...]:
        node = ctx.node
        values = node.unsaved | node.by_path(ctx.saved_tensors)
        tangents = {path: torch.zeros_like(values[path]) for path in node.overwritten} | node.by_path(given)
        # Autograd wants to see each of these change, even if the shader leaves it alone.
        changed = {path: tangents[path].clone() for path in node.overwritten}
        _, results = node.mapper.forward(values, tangents | changed, node.kept)
        followed = (_tensor(each, node.device) for each in results.values())
        return *followed, *(tangents[path].copy_(each) for path, each in changed.items())


class _Pullback(torch.autograd.Function):  # type: ignore[misc]
    """The backward pass as a node too. It is linear in the seeds, and its transpose is the pushforward."""

    @staticmethod
    def forward(ctx: Any, node: _Node, needed: Sequence[bool], *tensors_and_seeds: Any) -> tuple[Any, ...]:
        ctx.node = node
        ctx.set_materialize_grads(False)
        ctx.save_for_backward(*tensors_and_seeds)
        return tuple(node.gradients(tensors_and_seeds[: len(needed)], tensors_and_seeds[len(needed) :], needed))

    @staticmethod
    @torch.autograd.function.once_differentiable  # type: ignore[untyped-decorator]
    def backward(ctx: Any, *cotangents: Any) -> tuple[Any, ...]:
        node, count, saved, needed = ctx.node, len(cotangents), ctx.saved_tensors, ctx.needs_input_grad[2:]
        along = node.by_path(cotangents)
        for path in (*node.overwritten, *(along.keys() - node.mapper.inputs.keys())):
            raise UsageError(f"the gradient of the buffer '{path}' has no derivative; pass its values as an argument")
        values = node.unsaved | node.by_path(saved[:count])
        for path, leaf in node.mapper.inputs.items():
            if leaf.differentiable:
                values[TANGENT_PREFIX + path] = along.get(path, np.zeros(leaf.shape))

        pushforward, wanted = node.mapper.pushforward, set(compress(node.devices, needed))
        of_values = pushforward.backward(values, node.seeds_by_path(saved[count:]), wanted)
        of_seeds = pushforward.primal(values) if any(needed[count:]) else {}
        paths = zip(node.mapper.followed, needed[count:], strict=True)
        return (
            None,
            None,
            *node.in_order(of_values),
            *(_tensor(of_seeds[p] if n else None, node.device) for p, n in paths),
        )
