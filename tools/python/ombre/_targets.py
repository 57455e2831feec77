"""The kinds of things that a kernel takes by name, and how the value of each reaches it."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._buffers import Contents
from ._device import Array, Submission
from ._errors import UsageError
from ._host import Flat, Shape, as_numpy, widened
from ._writes import Writes


class Target:
    kind = "a uniform"

    def __init__(self, name: str) -> None:
        self.name = name
        self.paths: list[str] = []
        """Of the values that make it up."""

    def send(self, submission: Submission, values: Flat) -> Any:
        """Its value as it is now, whatever happens to the caller's later."""
        raise NotImplementedError

    def bind(self, launch: _native.Launch, submission: Submission, sent: Any) -> None:
        raise NotImplementedError


class Numbers(Target):
    def send(self, submission: Submission, values: Flat) -> NDArray[Any]:
        return widened(as_numpy(self.name, values[self.name]))

    def bind(self, launch: _native.Launch, submission: Submission, sent: NDArray[Any]) -> None:
        launch.set_numbers(self.name, sent)


class Sampler(Target):
    kind = "a sampler"

    def __init__(self, name: str, path: str) -> None:
        super().__init__(name)
        self._path = path

    def send(self, submission: Submission, values: Flat) -> Any:
        if not isinstance(values[self._path], str):
            raise UsageError(f"'{self.name}' is a sampler, which takes a string such as 'linear,clamp'")
        return values[self._path]

    def bind(self, launch: _native.Launch, submission: Submission, sent: str) -> None:
        launch.set_sampler(self.name, submission.device._native, sent)


class Memory(Target):
    """One that a shader may write to."""

    writable = True
    pointer = False

    def holds_floats(self, path: str) -> bool:
        return True

    def open(self, writes: Writes, values: Flat, sent: Any, *, keep: bool) -> tuple[Any, Any]:
        """What to bind so that writes reach the caller's values, and what a replay will start from."""
        raise NotImplementedError

    def scratch(self, submission: Submission, sent: Any) -> Any:
        """What to bind so that writes reach nothing."""
        raise NotImplementedError


class _Blank(NamedTuple):
    """In the place of contents that nothing will read."""

    shape: Shape
    dtype: np.dtype[Any]


class _Bytes(Memory):
    def _open_array(self, writes: Writes, array: Array, sent: Array, keep: bool) -> tuple[Array, Array | _Blank]:
        writes.to_array(array)
        return array, sent if keep else _Blank(sent.shape, sent.dtype)

    def scratch(self, submission: Submission, sent: Array | _Blank) -> Array:
        return submission.copy(sent) if isinstance(sent, Array) else submission.allocate(*sent, cleared=False)


class Pointer(_Bytes):
    """One among a function's arguments, whose address goes to a leaf."""

    kind = "a pointer"
    pointer = True

    def send(self, submission: Submission, values: Flat) -> Array:
        if not isinstance(values[self.name], Array):
            raise UsageError(f"'{self.name}' is a pointer, which takes an ombre.array")
        submission.device._addressed.add(submission.accept(self.name, values[self.name]))
        return values[self.name]._hold()  # type: ignore[no-any-return]

    def open(self, writes: Writes, values: Flat, sent: Array, *, keep: bool) -> tuple[Array, Array | _Blank]:
        return self._open_array(writes, values[self.name], sent, keep)

    def bind(self, launch: _native.Launch, submission: Submission, sent: Array) -> None:
        pass


class Buffer(_Bytes):
    kind = "a plain buffer"

    def __init__(self, name: str, contents: Contents, derivatives: str = "") -> None:
        super().__init__(name)
        self.contents = contents
        self.derivatives = derivatives
        """The name of the buffer beside it, for a DiffBuffer."""
        self.writable, self.pointer = contents.writable, contents.pointer

    def holds_floats(self, path: str) -> bool:
        return self.contents.holds_floats(path)

    def own(self, values: Flat) -> Flat:
        return {path: values[path] for path in self.paths}

    def send(self, submission: Submission, values: Flat) -> Array:
        sent = self.contents.send(submission, self.own(values))
        if not self.contents.stays(values):
            return sent
        if self.pointer:
            submission.device._addressed.add(sent)
        return sent._hold()

    def open(self, writes: Writes, values: Flat, sent: Array, *, keep: bool) -> tuple[Array, Array | _Blank]:
        if self.contents.stays(values):
            return self._open_array(writes, values[self.contents.path], sent, keep)
        submission = writes.submission
        received = self.contents.views(submission.fetch(sent._native, sent.dtype))
        for path, after in received.items():
            writes.to_host(path, values[path], after)
        return sent, submission.copy(sent) if keep else _Blank(sent.shape, sent.dtype)

    def bind(self, launch: _native.Launch, submission: Submission, sent: Array) -> None:
        launch.set_buffer(self.name, sent._native)


class _Image(NamedTuple):
    texture: _native.Texture
    shape: Shape

    def read(self) -> NDArray[Any]:
        return np.frombuffer(self.texture.read()).reshape(self.shape)


class Texture(Memory):
    kind = "a texture"

    def __init__(self, name: str, layout: _native.Layout) -> None:
        super().__init__(name)
        self._layout = layout
        self.writable = layout.writable

    def _create(self, submission: Submission, texels: NDArray[Any]) -> _Image:
        try:
            return _Image(_native.Texture(submission.device._native, self._layout, widened(texels)), texels.shape)
        except UsageError as error:
            raise UsageError(f"cannot set '{self.name}': {error}") from None

    def send(self, submission: Submission, values: Flat) -> _Image:
        return self._create(submission, as_numpy(self.name, values[self.name]))

    def open(self, writes: Writes, values: Flat, sent: _Image, *, keep: bool) -> tuple[_Image, NDArray[Any]]:
        before = sent.read()
        writes.to_host(self.name, values[self.name], sent.read, before)
        return sent, before

    def scratch(self, submission: Submission, sent: _Image | NDArray[Any]) -> _Image:
        return self._create(submission, sent.read() if isinstance(sent, _Image) else sent)

    def bind(self, launch: _native.Launch, submission: Submission, sent: _Image) -> None:
        launch.set_texture(self.name, sent.texture)
        submission.work.hurry()  # Waiting would hold its memory.
