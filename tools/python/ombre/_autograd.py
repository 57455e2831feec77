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
from ._parameters import Kept

_is_compiling = getattr(getattr(torch, "compiler", None), "is_compiling", lambda: False)


def apply(mapper: Mapper, values: Flat) -> Flat:
    if _is_compiling():
        return torch.compiler.disable(apply)(mapper, values)  # type: ignore[no-any-return]
    node = _Node(mapper, values)
    for path in node.devices.keys() - mapper.inputs.keys():
        if values[path].requires_grad and not mapper.is_diff_buffer(path):
            advice = "make it an argument or a DiffBuffer, or detach it"
            warnings.warn(f"'{path}' is a constant in the shader, so it gets no gradient; {advice}", stacklevel=3)
    results = dict(zip(mapper.followed, _Call.apply(node, *node.tensors_of(values)), strict=False))
    return {path: results[path] if path in results else node.results.pop(path) for path in mapper.outputs}


class _Node:
    """All of a call that autograd does not see. Its outputs are the followed results, and then the RWDiffBuffers."""

    def __init__(self, mapper: Mapper, values: Flat) -> None:
        self.mapper = mapper
        self.devices = {path: value.device for path, value in values.items() if isinstance(value, torch.Tensor)}
        """Of each tensor, in the order in which autograd has them."""
        self.device = next(iter(self.devices.values()))
        self.overwritten = mapper.overwritten(self.devices)
        self.unsaved = {path: value for path, value in values.items() if path not in self.devices}
        self.kept = Kept()
        self.results: Flat = {}

    def tensors_of(self, values: Flat) -> list[Any]:
        return [values.get(path) for path in self.devices]

    def by_path(self, tensors: Iterable[Any]) -> Flat:
        return {path: tensor for path, tensor in zip(self.devices, tensors, strict=True) if tensor is not None}

    def pull_back(self, tensors: Sequence[Any], seeds: Sequence[Any], needed: Sequence[bool]) -> Sequence[Any]:
        if torch.is_grad_enabled():
            return tuple(_Pullback.apply(self, needed, *tensors, *seeds))
        paths = *self.mapper.followed, *self.overwritten
        given = {path: seed for path, seed in zip(paths, seeds, strict=True) if seed is not None}
        wanted = set(compress(self.devices, needed))
        gradients = self.mapper.backward(self.unsaved | self.by_path(tensors), given, wanted, self.kept)
        self.kept.release()  # A graph often outlives its backward pass.
        return tuple(_tensor(gradients.get(path), device) for path, device in self.devices.items())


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
        saved = node.tensors_of(given)
        ctx.save_for_backward(*saved)
        ctx.save_for_forward(*saved)
        return *map(node.results.pop, node.mapper.followed), *overwritten

    @staticmethod
    def backward(ctx: Any, *seeds: Any) -> tuple[Any, ...]:
        return None, *ctx.node.pull_back(ctx.saved_tensors, seeds, ctx.needs_input_grad[1:])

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
        return tuple(node.pull_back(tensors_and_seeds[: len(needed)], tensors_and_seeds[len(needed) :], needed))

    @staticmethod
    def backward(ctx: Any, *cotangents: Any) -> tuple[Any, ...]:
        node, count, saved, needed = ctx.node, len(cotangents), ctx.saved_tensors, ctx.needs_input_grad[2:]
        along = node.by_path(cotangents)
        for path in (*node.overwritten, *(along.keys() - node.mapper.inputs.keys())):
            raise UsageError(f"the gradient of the buffer '{path}' has no derivative; pass its values as an argument")
        pushforward = node.mapper.pushforward
        values = node.unsaved | node.by_path(saved[:count])
        for path, leaf in node.mapper.inputs.items():
            if leaf.differentiable:
                values[pushforward.tangent_prefix + path] = along.get(path, np.zeros(leaf.shape))

        second = _Node(pushforward, values)
        tensors, wanted = second.tensors_of(values), set(compress(node.devices, needed))
        of_values = second.pull_back(tensors, saved[count:], [path in wanted for path in second.devices])
        of_seeds = [None] * (len(saved) - count)
        if any(needed[count:]):
            pushed = zip(_Call.apply(second, *tensors), needed[count:], strict=True)
            of_seeds = [each if is_needed else None for each, is_needed in pushed]
        return None, None, *of_values[:count], *of_seeds
