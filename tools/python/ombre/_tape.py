from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, overload

import numpy as np

from ._arithmetic import narrowed, widened
from ._array import Array, array, open_tapes, recording, zeros
from ._binding import Binding
from ._call import Snapshot
from ._errors import UsageError
from ._host import Flat


class _Call(NamedTuple):
    binding: Binding
    snapshot: Snapshot | None
    """None for a call that another thread made."""
    arguments: dict[str, Array]
    results: dict[str, Array]


_Totals = dict[int, Array]
"""Gradients by the memory that they are of, in any shape. Those of halves are floats."""


class Tape:
    """Records the calls on `ombre.array`s within a `with` block, for `gradients` to run their pullbacks."""

    def __init__(self) -> None:
        self._entries: list[_Call | Array] = []
        """An array is one that left the tape there."""
        self._used, self._ended = False, Array._now()

    def __enter__(self) -> "Tape":
        if self._used or recording.get() is not None:
            raise UsageError("a tape records once, and not within another")
        self._used, self._token = True, recording.set(self)
        open_tapes.append(self)
        return self

    def __exit__(self, *_: object) -> None:
        open_tapes.remove(self)
        recording.reset(self._token)
        self._ended = Array._now()

    def _record_exit(self, array: Array) -> None:
        self._entries.append(array)

    def _record(self, binding: Binding, snapshot: Snapshot | None, values: Flat, results: Flat, since: int) -> None:
        """An argument may have been copied to the host `since` the call began, and is still followed."""
        arguments = {path: value for path, value in values.items() if type(value) is Array}
        if snapshot is not None and len(self._entries) > since:
            self._entries[since:] = [
                it for it in self._entries[since:] if all(it is not its for its in values.values())
            ]
        self._entries.append(_Call(binding, snapshot, arguments, results))

    @overload
    def gradients(self, loss: Array, arrays: Array, seed: Any = None) -> Array: ...
    @overload
    def gradients(self, loss: Array, arrays: Mapping[str, Array], seed: Any = None) -> dict[str, Array]: ...
    @overload
    def gradients(self, loss: Array, arrays: Iterable[Array], seed: Any = None) -> list[Array]: ...
    def gradients(self, loss: Array, arrays: Any, seed: Any = None) -> Any:
        """Of a loss, with respect to what the arrays held before the tape changed them.

        A loss of more than one number needs a seed.
        """
        if isinstance(arrays, Array):
            return self.gradients(loss, [arrays], seed)[0]
        if isinstance(arrays, Mapping):
            return dict(zip(arrays, self.gradients(loss, arrays.values(), seed), strict=True))
        arrays = list(arrays)
        if recording.get() is not None:
            raise UsageError("gradients are not recorded; ask for them after the `with` block")
        if not all(isinstance(it, Array) and it.dtype.kind == "f" for it in (loss, *arrays)):
            raise UsageError("the loss, and what its gradients are of, must be ombre.arrays of floats")
        if loss._changed_since(self._ended):
            raise UsageError("the loss was changed after the `with` block; change it within, or give a seed")
        if seed is None and any(size != 1 for size in loss.shape):
            raise UsageError(f"a loss of the shape {loss.shape} needs a seed; or take its sum")
        totals = {loss._key: zeros(loss.shape, np.promote_types(loss.dtype, np.float32), loss.device)}
        totals[loss._key][...] = widened(seed) if isinstance(seed, Array) else 1 if seed is None else seed
        for call, paths in reversed(self._calls_between(arrays, loss)):
            _pull_back(call, paths, totals)
        return [
            _gradient_of(it, totals) if it._key in totals else zeros(it.shape, it.dtype, it.device) for it in arrays
        ]

    def _calls_between(self, arrays: list[Array], loss: Array) -> list[tuple[_Call, list[str]]]:
        """The calls that depend on the arrays, each with the arguments through which it does."""
        followed, calls = {it._key for it in arrays}, []
        for entry in self._entries:
            if isinstance(entry, Array):
                if entry._key in followed:
                    raise UsageError(
                        f"an array of the shape {entry.shape} needs a gradient, but left the tape: in a list, "
                        "for NumPy or PyTorch, or in vjp or jvp; pass it whole to a call, or take its .numpy()"
                    )
            elif paths := [path for path, it in entry.arguments.items() if it._key in followed]:
                calls.append((entry, paths))
                followed.update(_keys_reached(entry, paths))
        if loss._key not in followed:
            raise UsageError("the loss does not depend on these arrays through any call that the tape recorded")
        return calls


def _keys_reached(call: _Call, paths: list[str]) -> list[int]:
    """A call that would lose a gradient is refused only if the loss turns out to depend on it."""
    binding = call.binding
    try:
        for path in paths:
            binding.require_gradient(path)
    except UsageError:
        written = [call.arguments[path] for path in binding.written_paths if path in call.arguments]
        return [it._key for it in (*call.results.values(), *written) if it.dtype.kind == "f"]
    if binding.differentiable.isdisjoint(paths):
        return []
    keys = [call.results[path]._key for path in binding.followed]
    for path in binding.carriers:
        if path not in call.arguments:
            raise UsageError(f"what the shader writes to '{path}' has a gradient, so it must be an ombre.array")
        keys.append(call.arguments[path]._key)
    return keys


def _gradient_of(like: Array, totals: _Totals) -> Array:
    return narrowed(totals[like._key], like.dtype)._reshaped(like.shape)  # type: ignore[no-any-return]


def _pull_back(call: _Call, paths: list[str], totals: _Totals) -> None:
    binding, snapshot, arguments, results = call
    seeds = {path: _gradient_of(it, totals) for path, it in results.items() if it._key in totals}
    changed = [path for path in binding.written_paths if path in arguments and arguments[path]._key in totals]
    if not seeds and not changed:
        return
    if snapshot is None:
        raise UsageError("the loss depends on a call that another thread made; make it in the thread of the tape")
    for path in paths:
        binding.require_gradient(path)
    # The kernel adds to a total where it can, and turns that of an RWDiffBuffer into the one before the call.
    places, placed = {}, set()
    for path in (*changed, *paths):
        key = arguments[path]._key
        if key in totals and key not in placed and path in binding.summed_in_place:
            places[path] = totals[key]
            placed.add(key)
        elif key in totals and path in changed and path not in places and path in binding.carriers:
            seeds[path] = _gradient_of(arguments[path], totals)
            del totals[key]
    for path, gradient in snapshot.backward(seeds, paths, totals=places).items():
        if path not in places and path in paths:
            like = arguments[path]
            term = widened(gradient if type(gradient) is Array else array(gradient, gradient.dtype, like.device))
            totals[like._key] = term + totals[like._key]._reshaped(term.shape) if like._key in totals else term
