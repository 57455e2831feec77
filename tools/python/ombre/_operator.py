"""`ombre::run`, the operator that stands for an Operation in a graph that is being traced."""

import itertools
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import torch

from ._errors import UsageError

if TYPE_CHECKING:
    from ._torch_operation import TorchOperation as Operation

_operations: dict[str, "Operation"] = {}
_keys = itertools.count()


def is_traced() -> bool:
    """By `torch.compile` or `torch.export`, whose tensors are fake, or by `make_fx`."""
    if not torch._C._len_torch_dispatch_stack():
        return False
    proxies = torch._C._get_dispatch_mode(torch._C._TorchDispatchModeKey.PROXY)
    return proxies is not None or torch._guards.active_fake_mode() is not None


def trace(operation: "Operation", tensors: Sequence[Any]) -> tuple[Any, ...]:
    """The graph keeps the operation for good, and runs it anew each time, so it holds no values but constants."""
    if lost := [path for path in operation.binding.written_paths if path in operation.others]:
        raise UsageError(f"the shader writes to '{lost[0]}', which in a traced graph must be a tensor")
    # Compiled graphs are cached on disk by their text, which must therefore tell what the operator gives.
    key = f"{operation.routine.name} {next(_keys)} {[(it.shape, it.dtype) for it in operation.empty_outputs(tensors)]}"
    _operations[key] = operation.without_state()
    return tuple(torch.ops.ombre.run(key, list(tensors)))


def _operation_for(key: str) -> "Operation":
    if key not in _operations:
        raise UsageError(f"a graph that calls '{key.split()[0]}' runs only in the process that traced it")
    return _operations[key]


def _run(key: str, tensors: Sequence[Any]) -> list[Any]:
    operation = _operation_for(key)
    with torch.profiler.record_function(operation.routine.name):
        return list(operation.without_state().run(tensors))


def _describe(key: str, tensors: Sequence[Any]) -> list[Any]:
    return _operation_for(key).empty_outputs(tensors)


torch.library.define("ombre::run", "(str key, Tensor[] tensors) -> Tensor[]")
torch.library.impl("ombre::run", "CompositeExplicitAutograd", _run)
torch.library.register_fake("ombre::run", _describe)
