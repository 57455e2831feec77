"""Runs a call, and derivatives of exactly that call.

A call sends its values to the device, and that snapshot never changes. The call itself is the only run that writes to
the caller's arrays. Each later derivative replays it from the snapshot, on scratch copies of what it wrote.
"""

from collections.abc import Callable, Container
from typing import Any, NamedTuple

import numpy as np

from . import _native
from ._array import Array
from ._binding import Binding
from ._errors import UsageError
from ._host import Flat, shape_of
from ._native import Mode, Submission
from ._overlap import refuse_overlaps
from ._paths import without_indices
from ._routine import Routine
from ._targets import Buffer, Memory
from ._writes import Writes, commit

_NOTHING: Flat = {}


class Outcome(NamedTuple):
    results: Flat
    tangents: Flat
    changes: Flat
    """For `commit`. Those of the tangents of RWDiffBuffers have the routine's prefix."""


class Snapshot:
    """native/snapshot.cpp does what happens on the device, and this what concerns the host."""

    __slots__ = ("__weakref__", "_binding", "_epoch", "_native", "_routine", "sinks")

    def __init__(
        self,
        routine: Routine,
        binding: Binding,
        submission: Submission,
        values: Flat,
        keep: bool,
        on_host: bool = False,
    ) -> None:
        """It can be replayed only with `keep`. Results stay on the device if any value is there, unless `on_host`."""
        self._routine, self._binding = routine, binding
        self._native = _native.Snapshot(
            binding.slots, submission, values, routine.group, routine.threads, keep, on_host
        )
        self._epoch = routine.device._changes_to_addressed
        self.sinks = {path: values[path] for path in binding.unwritten_paths} if binding.unwritten_paths else _NOTHING
        """The caller's own arrays that only a backward rule might write to."""

    def run(
        self,
        submission: Submission,
        values: Flat,
        tangents: Flat | None = None,
        convert: Callable[[str, Any], Any] | None = None,
    ) -> Outcome:
        """Makes the call. If this raises, nothing has been written. `convert` may refuse a result of uint64."""
        binding, writes, partners = self._binding, None, _NOTHING
        may_be_refused = convert is not None and self._routine.gives_uint64
        in_place = binding.writes_in_place and tangents is None
        for path in binding.written_paths:
            in_place = in_place and not may_be_refused and type(values[path]) is Array
        if not in_place:
            writes = Writes(submission)
            for target in binding.written:
                target.watch(writes, values, self._native.live(binding.targets.index(target)))
            for array in submission.device._addressed() if binding.writes_strays else ():
                writes.to_array(array)
            if tangents is not None:
                partners = self._open_tangents(writes, tangents)
                tangents = {path: submission.hold(it) if type(it) is Array else it for path, it in tangents.items()}
            writes.begin(may_be_refused=may_be_refused)
        results, slopes = self._native.run(submission, tangents, partners)
        submission.finish()
        try:
            for path in self._routine.booleans:
                results[path] = results[path] if self._native.on_device else results[path].astype(bool)
            if convert:
                results = {path: convert(path, result) for path, result in results.items()}
            return Outcome(results, slopes, writes.changes() if writes else {})
        except UsageError:
            if writes:
                writes.undo()
            raise

    def backward(
        self, seeds: Flat, wanted: Container[str], submission: Submission | None = None, totals: Flat = _NOTHING
    ) -> Flat:
        """The gradients of the wanted values that have one. The seed of an RWDiffBuffer goes by its path.

        A gradient that has a place in `totals` is added to that. For an RWDiffBuffer, that place is the seed.
        """
        binding, submission = self._binding, submission or Submission(self._routine.device)
        if binding.seeded and not seeds.keys().isdisjoint(binding.seeded):
            totals = totals | self._partners(submission, seeds)
        if binding.replays_plainly:
            writes, sinks, redoes = None, _NOTHING, False
        else:
            writes, sinks, redoes = self._begin_replay(submission, Mode.BACKWARD)
        gradients = self._native.backward(submission, seeds, wanted, totals, sinks, redoes)
        return self._end_replay(submission, writes, gradients)

    def forward(self, tangents: Flat, submission: Submission | None = None) -> Flat:
        """The tangents of the results, and of what the RWDiffBuffers end with."""
        submission = submission or Submission(self._routine.device)
        partners = self._partners(submission, tangents)
        writes, sinks, redoes = self._begin_replay(submission, Mode.FORWARD)
        return self._end_replay(submission, writes, self._native.forward(submission, tangents, partners, sinks, redoes))

    def _begin_replay(self, submission: Submission, mode: Mode) -> tuple[Writes | None, Flat, bool]:
        """What to bind for the sinks, and whether the call's own writes must be made again first."""
        routine, binding = self._routine, self._binding
        if binding.writes_strays or (binding.reads_strays and self._epoch != routine.device._changes_to_addressed):
            raise UsageError(
                f"'{routine.name}' follows a pointer that is no parameter, into memory that has changed since "
                "the call began, so it cannot be differentiated; pass that array as a parameter"
            )
        if routine.is_derived and mode is Mode.BACKWARD and routine.native.has_backward_rules:
            self._refuse_collected_gradients()
        if routine.is_derived or not binding.writable:
            return None, _NOTHING, False
        writes, sinks = Writes(submission), {}
        for sink in self._sinks_in(mode):
            value = sink.convert(submission, self.sinks)
            sinks[sink.root] = submission.upload(value) if isinstance(value, np.ndarray) else value
            sink.watch(writes, self.sinks, sinks[sink.root])
        writes.begin()
        # A rule may read what the call only wrote, such as its final image, and then expects it as the call left it.
        read = binding.among_writable(routine.parameters.footprint(mode).read) if routine.native.has_rules else []
        return writes, sinks, any(it in binding.only_written for it in read)

    def _refuse_collected_gradients(self) -> None:
        """A rule would add the first pass's gradients again, and has none for what other rules read."""
        binding = self._binding
        written = self._routine.parameters.footprint(Mode.BACKWARD).written_by_rules
        for target in binding.writable:
            if without_indices(target.name) in written and target not in binding.pairs:
                raise UsageError(
                    f"a backward rule of '{self._routine.name}' collects gradients in '{target.name}', which a second "
                    "pass cannot do; keep the weights in a DiffBuffer, or take the slope with fwd_diff in the shader"
                )

    def _end_replay(self, submission: Submission, writes: Writes | None, derivatives: Flat) -> Flat:
        submission.finish()
        if writes:
            commit(self.sinks, writes.changes())
        for pair in self._binding.packed_pairs:
            if pair.root in derivatives:
                views = pair.contents.views(derivatives.pop(pair.root))
                derivatives |= {path: view for path, view in views.items() if view.dtype.kind == "f"}
        return derivatives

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

    def _partner(self, submission: Submission, pair: Buffer, derivatives: Flat) -> Any:
        """A new buffer that holds those of a DiffBuffer. One that is left out is zero, and a number fills its field."""
        given = {path: derivatives.get(path, 0) for path in pair.paths}
        shapes = pair.contents.shapes_in(tuple(self._native.shape_of(self._binding.targets.index(pair))))
        for path, each in given.items():
            if np.isscalar(each):
                given[path] = np.full(shapes[path], each)
            elif (shape := shape_of(path, each)) != shapes[path]:
                raise UsageError(f"the derivative of '{path}' has the shape {shape}, not {shapes[path]}")
        value = pair.contents.convert(submission, given)
        return submission.copy(value) if isinstance(value, Array) else submission.upload(value)

    def _partners(self, submission: Submission, derivatives: Flat) -> Flat:
        given = (it for it in self._binding.pairs if not derivatives.keys().isdisjoint(it.paths))
        return {pair.root: self._partner(submission, pair, derivatives) for pair in given}

    def _open_tangents(self, writes: Writes, tangents: Flat) -> Flat:
        """The tangent of an RWDiffBuffer changes in place, as the buffer does."""
        partners = self._partners(writes.submission, tangents)
        for pair in self._binding.pairs:
            if pair not in self._binding.written or pair.root not in partners:
                continue
            if pair.contents.stays(tangents):
                partners[pair.root] = tangents[pair.root]
                writes.to_array(tangents[pair.root])
                continue
            for path, after in pair.contents.views(writes.submission.fetch(partners[pair.root])).items():
                if path in tangents and not np.isscalar(tangents[path]):
                    writes.to_host(self._routine.prefix + path, tangents[path], after)
        return partners
