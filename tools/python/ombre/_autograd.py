"""Makes an Operation a node of PyTorch's graph."""

import functools
import weakref
from collections.abc import Sequence
from itertools import compress
from typing import TYPE_CHECKING, Any

import numpy as np
import torch

from ._call import Snapshot
from ._host import Flat
from ._native import Mode
from ._operator import is_traced, trace
from ._vmap import vmap

if TYPE_CHECKING:
    from ._torch_operation import TorchOperation as Operation

_MOST_VMAP_LEVELS = 64
_is_batched = torch._C._functorch.is_legacy_batchedtensor


def is_transformed() -> bool:
    """Under `torch.func` or `torch.compile`, where tensors have no memory and an operation can keep no snapshot."""
    return torch._C._are_functorch_transforms_active() or is_traced()


def apply(operation: "Operation", tensors: Flat) -> Flat:
    if any(map(_is_batched, tensors.values())):
        return _apply_to_batches(operation, tensors)
    node = _named(_Transformable if is_transformed() else _Eager, operation.routine.name)
    return dict(zip(operation.outputs, node.apply(operation, *tensors.values()), strict=True))


def _apply_to_batches(operation: "Operation", tensors: Flat) -> Flat:
    """`is_grads_batched` and `vectorize` use an older vmap than `torch.func`, which asks a Function for no rule."""
    for level in range(1, _MOST_VMAP_LEVELS):
        # A tensor without the level gets an axis of the size that is given.
        opened = [torch._remove_batch_dim(it, level, 0, 0) for it in tensors.values()]
        if size := max(it.shape[0] for it in opened):
            break
    axes = [0 if it.shape[0] else None for it in opened]
    given = [its if its.shape[0] else it for it, its in zip(tensors.values(), opened, strict=True)]
    return {key: torch._add_batch_dim(it, 0, level) for key, it in vmap(operation, given, axes, size).items()}


@functools.cache
def _named(base: type, name: str) -> Any:
    """The profiler and `grad_fn` show the name of the class."""
    return type(name, (base,), {})


class _Owner(np.ndarray):
    """The memory of a tensor that is saved with a call. So its snapshot lives as long as the saved tensors do, and
    is made again along with them under `torch.utils.checkpoint`."""

    snapshot: Snapshot


_owners: weakref.WeakValueDictionary[int, _Owner] = weakref.WeakValueDictionary()


def _token_for(snapshot: Snapshot) -> Any:
    owner = _Owner(1, np.uint8)
    owner.snapshot = snapshot
    token = torch.from_numpy(owner)
    _owners[token.data_ptr()] = owner
    return token


def _present(keys: Sequence[str], values: Sequence[Any]) -> Flat:
    return {key: value for key, value in zip(keys, values, strict=True) if value is not None}


def _is_plain(seeds: Flat) -> bool:
    """Whether nothing will differentiate or transform the backward pass that is running."""
    if any(map(_is_batched, seeds.values())):
        return False
    return not (torch.is_grad_enabled() or is_transformed() or torch.autograd.forward_ad._current_level >= 0)


def _is_asked_for(node: Any) -> bool:
    """A slope is taken of a few of the tensors that need gradients, and `needs_input_grad` tells of them all."""
    try:
        return bool(torch._C._will_engine_execute_node(node))
    except RuntimeError:  # It is a leaf that `autograd.grad` was given.
        return True


class _Node(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def remember(ctx: Any, operation: "Operation", tensors: Sequence[Any], outputs: Sequence[Any]) -> None:
        snapshot, operation.snapshot = operation.snapshot, None
        ctx.operation, ctx.snapshot = operation, None
        ctx.set_materialize_grads(False)
        if not operation.followed:
            return
        if constant := [
            it for key, it in zip(operation.outputs, outputs, strict=True) if not operation.has_derivative(key)
        ]:
            ctx.mark_non_differentiable(*constant)
        if operation.mode is Mode.PRIMAL and (blank := operation.binding.blank_paths):
            pairs = zip(operation.keys, tensors, strict=True)
            tensors = [it.new_zeros(()).expand(it.shape) if key in blank else it for key, it in pairs]
        token = None
        if snapshot is not None and not is_transformed():
            ctx.snapshot, token = weakref.ref(snapshot), _token_for(snapshot)
        ctx.save_for_backward(*tensors, token)
        ctx.save_for_forward(*tensors, token)

    @staticmethod
    def recall(ctx: Any) -> tuple[Flat, Snapshot | None]:
        *tensors, token = ctx.saved_tensors
        owner = None if token is None else _owners.get(token.data_ptr())
        return dict(zip(ctx.operation.keys, tensors, strict=True)), None if owner is None else owner.snapshot

    @staticmethod
    def backward(ctx: Any, *given: Any) -> tuple[Any, ...]:
        operation: Operation = ctx.operation
        seeds = _present(operation.outputs, given)
        wanted = operation.differentiable_among(list(compress(operation.keys, ctx.needs_input_grad[1:])))
        if len(wanted) > 1 and (torch.is_grad_enabled() or operation.mode is not Mode.PRIMAL) and not is_transformed():
            nodes = {key: node for key, (node, _) in zip(operation.keys, ctx.next_functions, strict=True)}
            wanted = [key for key in wanted if _is_asked_for(nodes[key])]
        snapshot = ctx.snapshot and ctx.snapshot()
        if not seeds or not wanted:
            gradients = {}
        elif snapshot is not None and _is_plain(seeds):  # The saved tensors may have changed, and need not be read.
            gradients = operation.gradients(snapshot, seeds, wanted)
        else:
            tensors, snapshot = _Node.recall(ctx)
            gradients = operation.pull_back(tensors, seeds, wanted, snapshot)
        return None, *(gradients.get(key) if key in wanted else None for key in operation.keys)

    @staticmethod
    def jvp(ctx: Any, _: None, *given: Any) -> tuple[Any, ...]:
        operation: Operation = ctx.operation
        tangents = _present(operation.keys, given)
        tangents = {key: tangents[key] for key in operation.differentiable_among(tangents)}
        if not any(map(operation.has_derivative, operation.outputs)):
            return (None,) * len(operation.outputs)
        tensors, snapshot = _Node.recall(ctx)
        return tuple(map(operation.push_forward(tensors, tangents, snapshot).get, operation.outputs))


class _Eager(_Node):
    """`torch.func` does not take this form, but it is much quicker to apply."""

    @staticmethod
    def forward(ctx: Any, operation: "Operation", *tensors: Any) -> tuple[Any, ...]:
        outputs = operation.run(tensors)
        _Node.remember(ctx, operation, tensors, outputs)
        return outputs


class _Transformable(_Node):
    @staticmethod
    def forward(operation: "Operation", *tensors: Any) -> tuple[Any, ...]:
        outputs = trace(operation, tensors) if is_traced() else operation.run(tensors)
        operation.snapshot, operation.sinks = None, {}
        return outputs

    @staticmethod
    def setup_context(ctx: Any, inputs: Sequence[Any], outputs: Sequence[Any]) -> None:
        _Node.remember(ctx, inputs[0], inputs[1:], outputs)

    @staticmethod
    def vmap(info: Any, axes: Sequence[int | None], operation: "Operation", *tensors: Any) -> tuple[Any, int]:
        outputs = vmap(operation, tensors, axes[1:], info.batch_size)
        return tuple(outputs[key] for key in operation.outputs), 0
