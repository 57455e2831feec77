"""Runs a call, and derivatives of exactly that call.

A call sends its values to the device, and that snapshot never changes. The call itself is the only run that writes to
the caller's arrays. Each later derivative replays it from the snapshot, on scratch copies of what it wrote.
"""

from collections.abc import Callable, Container
from typing import Any, NamedTuple

import numpy as np

from . import _native
from ._device import Array, Submission
from ._errors import UsageError
from ._host import Flat, shape_of
from ._native import Mode
from ._overlap import refuse_overlaps
from ._paths import without_indices
from ._routine import Routine
from ._targets import Buffer, Memory, Target
from ._writes import Writes, commit

_Bound = dict[Target, Any]


class Outcome(NamedTuple):
    results: Flat
    tangents: Flat
    changes: Flat
    """For `commit`. Those of the tangents of RWDiffBuffers have the routine's prefix."""


class Snapshot:
    __slots__ = ("__weakref__", "_binding", "_epoch", "_inputs", "_on_device", "_routine", "_sent", "sinks")

    def __init__(self, routine: Routine, submission: Submission, values: Flat, *, on_host: bool = False) -> None:
        """Results stay on the device if any value is there, unless they are wanted `on_host`."""
        self._routine = routine
        self._binding = binding = routine.binding(values)
        self._on_device = not on_host and Array in map(type, values.values())
        self._inputs = [
            None if leaf.pointer else leaf.send(submission, values[path]) for path, leaf in routine.inputs.items()
        ]
        self._sent: _Bound = {target: target.send(submission, values) for target in binding.targets}
        self._epoch = routine.device._changes_to_addressed
        self.sinks: Flat = {}
        """The caller's own arrays that only a backward rule might write to."""

    def run(
        self,
        submission: Submission,
        values: Flat,
        *,
        keep: bool = False,
        tangents: Flat | None = None,
        convert: Callable[[str, Any], Any] | None = None,
    ) -> Outcome:
        """Makes the call. It can be replayed only with `keep`. If this raises, nothing has been written."""
        binding, writes, bound = self._binding, Writes(submission), self._sent.copy()
        for target in binding.writable:
            if target in binding.written:
                replayed = keep and target in binding.replayed
                bound[target], self._sent[target] = target.open(writes, values, bound[target], keep=replayed)
            elif target.pointer and isinstance(array := values[target.paths[0]], Array):
                bound[target] = array  # It sees what is written through another pointer.
        if keep:
            self.sinks = {path: values[path] for path in binding.unwritten_paths}
        partners = {} if tangents is None else self._open_tangents(writes, tangents)
        along = {
            path: it._hold() if isinstance(it, Array) else it
            for path, it in (tangents or {}).items()
            if path in self._routine.inputs
        }
        if binding.writes_strays:
            for array in submission.device._addressed:
                writes.to_array(array)
        writes.begin(may_be_refused=convert is not None)
        mode = Mode.PRIMAL if tangents is None else Mode.FORWARD
        made = iter(self._launch(submission, mode, False, bound, partners, along))
        results = {path: self._receive(submission, next(made), it.stored) for path, it in self._routine.outputs.items()}
        followed = {} if tangents is None else self._routine.followed
        slopes = {path: self._receive(submission, next(made), leaf.stored) for path, leaf in followed.items()}
        submission.finish()
        try:
            for path, leaf in self._routine.outputs.items():
                if leaf.dtype.kind == "b" and not self._on_device:
                    results[path] = results[path].astype(bool)
                if convert:
                    results[path] = convert(path, results[path])
            return Outcome(results, slopes, writes.changes())
        except UsageError:
            writes.undo()
            raise

    def backward(self, seeds: Flat, wanted: Container[str], submission: Submission | None = None) -> Flat:
        """The gradients of the wanted values that have one. The seed of an RWDiffBuffer goes by its path."""
        submission = submission or Submission(self._routine.device)
        writes = Writes(submission)
        bound = self._bind_replay(writes, Mode.BACKWARD)
        asked = [it for it in self._binding.pairs if any(path in wanted for path in it.paths)]
        partners = {
            it: self._partner(submission, it, seeds) for it in self._binding.pairs if it.writable or it in asked
        }
        made = iter(self._launch(submission, Mode.BACKWARD, True, bound, partners, seeds, wanted))
        gradients = {
            path: self._receive(submission, next(made), leaf.summed)
            for path, leaf in self._routine.inputs.items()
            if leaf.differentiable and path in wanted
        }
        for pair in asked:
            gradients |= self._receive_fields(submission, pair, partners[pair])
        submission.finish()
        commit(self.sinks, writes.changes())
        return gradients

    def forward(self, tangents: Flat, submission: Submission | None = None) -> Flat:
        """The tangents of the results, and of what the RWDiffBuffers end with."""
        submission = submission or Submission(self._routine.device)
        writes = Writes(submission)
        bound = self._bind_replay(writes, Mode.FORWARD)
        partners = {pair: self._partner(submission, pair, tangents) for pair in self._binding.pairs}
        made = self._launch(submission, Mode.FORWARD, True, bound, partners, tangents)[len(self._routine.outputs) :]
        followed = zip(self._routine.followed.items(), made, strict=True)
        slopes = {path: self._receive(submission, array, leaf.stored) for (path, leaf), array in followed}
        for pair in self._binding.pairs:
            if pair in self._binding.written:
                slopes |= self._receive_fields(submission, pair, partners[pair])
        submission.finish()
        commit(self.sinks, writes.changes())
        return slopes

    def _bind_replay(self, writes: Writes, mode: Mode) -> _Bound:
        binding, submission = self._binding, writes.submission
        if binding.writes_strays or (binding.reads_strays and self._epoch != submission.device._changes_to_addressed):
            raise UsageError(
                f"'{self._routine.name}' follows a pointer that is no parameter, into memory that has changed since "
                "the call began, so it cannot be differentiated; pass that array as a parameter"
            )
        if not binding.writable:
            return self._sent
        bound = self._sent.copy()
        copies: dict[int, Any] = {}  # Parameters that shared an array share its copy.
        for target in binding.writable if self._routine.is_derived else binding.written:
            if id(bound[target]) not in copies:
                copies[id(bound[target])] = target.scratch(submission, bound[target])
        for target in binding.writable:
            if target in binding.written or target.pointer or self._routine.is_derived:
                bound[target] = copies.get(id(bound[target]), bound[target])
        if not self._routine.is_derived and binding.only_written and self._routine.native.has_rules:
            self._redo_writes(submission, mode, bound)
        for sink in () if self._routine.is_derived else self._sinks_in(mode):
            bound[sink] = sink.open(writes, self.sinks, sink.send(submission, self.sinks), keep=False)[0]
        writes.begin()
        return bound

    def _redo_writes(self, submission: Submission, mode: Mode, bound: _Bound) -> None:
        """A rule may read what the call only wrote, such as its final image, and then expects it as the call left it."""
        binding = self._binding
        if set(binding.only_written).isdisjoint(binding.among_writable(self._routine.parameters.footprint(mode).read)):
            return
        state = {it: it.scratch(submission, self._sent[it]) for it in binding.written if it not in binding.only_written}
        self._launch(submission, Mode.PRIMAL, True, bound | state, {}, {})

    def _sinks_in(self, mode: Mode) -> list[Memory]:
        """What the derivative writes and the call does not is how a custom rule hands over its gradients."""
        binding, name = self._binding, self._routine.name
        if not self._routine.native.has_rules and all(it in binding.pairs for it in binding.writable):
            return []
        footprint = self._routine.parameters.footprint(mode)
        for target in binding.written:
            if without_indices(target.name) in footprint.written_by_rules and target not in binding.pairs:
                raise UsageError(f"'{name}' and a backward rule both write '{target.name}'; give the rule its own")
        sinks = [it for it in binding.among_writable(footprint.written) if it not in binding.written]
        paths = [path for sink in sinks for path in sink.paths]
        if any(path not in self.sinks for path in paths):
            raise UsageError(f"a derivative of '{name}' writes to '{paths[0]}', which cannot be done under a transform")
        refuse_overlaps(self.sinks, paths)
        return sinks

    def _given(self, pair: Buffer, derivatives: Flat) -> Flat:
        """The derivative of each field of a DiffBuffer. One that is left out is zero, and a number fills its field."""
        sent = self._sent[pair]
        given = {path: derivatives.get(path, 0) for path in pair.paths}
        shapes = pair.contents.shapes_in(sent.shape)
        for path, each in given.items():
            if np.isscalar(each):
                given[path] = np.full(shapes[path], each)
            elif (shape := shape_of(path, each)) != shapes[path]:
                raise UsageError(f"the derivative of '{path}' has the shape {shape}, not {shapes[path]}")
        return given

    def _partner(self, submission: Submission, pair: Buffer, derivatives: Flat) -> Array:
        """A new buffer that holds the given derivatives of a DiffBuffer."""
        sent = self._sent[pair]
        if derivatives.keys().isdisjoint(pair.paths):
            return submission.allocate(sent.shape, sent.dtype, cleared=True)
        given = self._given(pair, derivatives)
        partner = pair.contents.send(submission, given)
        return submission.copy(partner) if pair.contents.stays(given) else partner

    def _open_tangents(self, writes: Writes, tangents: Flat) -> dict[Buffer, Array]:
        """The tangent of an RWDiffBuffer changes in place, as the buffer does."""
        submission, prefix = writes.submission, self._routine.prefix
        partners = {pair: self._partner(submission, pair, tangents) for pair in self._binding.pairs}
        for pair, partner in partners.items():
            if pair not in self._binding.written:
                continue
            if pair.contents.stays(tangents):
                partners[pair] = tangents[pair.contents.path]
                writes.to_array(partners[pair])
                continue
            for path, after in pair.contents.views(submission.fetch(partner._native, partner.dtype)).items():
                if path in tangents and not np.isscalar(tangents[path]):
                    writes.to_host(prefix + path, tangents[path], after)
        return partners

    def _launch(
        self,
        submission: Submission,
        mode: Mode,
        replays: bool,
        bound: _Bound,
        partners: dict[Buffer, Array],
        derivatives: Flat,
        wanted: Container[str] = (),
    ) -> list[_native.Array]:
        routine, work = self._routine, submission.work
        inputs = [
            work.upload(np.array(work.address_of(bound[self._binding.target_of[path]]._native), np.uint64))
            if sent is None
            else sent._native
            for path, sent in zip(routine.inputs, self._inputs, strict=True)
        ]
        sent, flags = [], []
        if mode is not Mode.PRIMAL:
            leaves = routine.inputs if mode is Mode.FORWARD else routine.outputs
            sent = [leaf.send_derivative(submission, derivatives.get(path)) for path, leaf in leaves.items()]
            flags = [leaf.differentiable and path in wanted for path, leaf in routine.inputs.items()]
        launch = routine.native.prepare(work, mode, replays, routine.group, routine.threads, inputs, sent, flags)
        for target, value in bound.items():
            target.bind(launch, submission, value)
        for pair in self._binding.pairs:
            if pair in partners:
                launch.set_derivatives(pair.derivatives, partners[pair]._native)
            elif not launch.ignores(pair.derivatives):
                launch.set_derivatives(pair.derivatives, self._partner(submission, pair, {})._native)
        work.dispatch(launch)
        return launch.results

    def _receive(self, submission: Submission, array: _native.Array, dtype: np.dtype[Any]) -> Any:
        return Array(array, dtype, submission.device) if self._on_device else submission.fetch(array, dtype)

    def _receive_fields(self, submission: Submission, pair: Buffer, array: Array) -> Flat:
        if self._on_device and pair.contents.plain:
            return {pair.contents.path: array}
        views = pair.contents.views(submission.fetch(array._native, array.dtype))
        return {path: view for path, view in views.items() if view.dtype.kind == "f"}
