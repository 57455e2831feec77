"""The kinds of things that a kernel takes by name, and how the value of each is converted for it."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._array import Array, accept
from ._buffers import Contents
from ._errors import UsageError
from ._host import Flat, Shape, as_numpy, shape_of, widened
from ._native import Submission
from ._writes import Writes


class Target:
    """native/slots.cpp reads its attributes."""

    kind = "a uniform"
    with_gradients = "an argument or a DiffBuffer"
    is_numbers = writable = pointer = False
    derivatives = ""
    """The name of the buffer beside it, for a DiffBuffer."""
    dtype: np.dtype[Any] | None = None
    element: Shape = ()

    def __init__(self, name: str) -> None:
        self.name = self.bound_as = self.root = name
        self.paths: list[str] = []
        """Of the values that make it up, which are `root` or its fields."""

    @property
    def only_path(self) -> str | None:
        """Of a value that may need no conversion."""
        return None

    def convert(self, submission: Submission, values: Flat) -> Any:
        raise NotImplementedError


class Numbers(Target):
    is_numbers = True

    @property
    def only_path(self) -> str:
        return self.name

    def convert(self, submission: Submission, values: Flat) -> NDArray[Any]:
        return widened(as_numpy(self.name, values[self.name]))


class Sampler(Target):
    kind = "a sampler"

    def __init__(self, name: str, path: str) -> None:
        super().__init__(name)
        self.root = path

    def convert(self, submission: Submission, values: Flat) -> Any:
        if not isinstance(values[self.root], str):
            raise UsageError(f"'{self.name}' is a sampler, which takes a string such as 'linear,clamp'")
        return values[self.root]


class Scene(Target):
    kind = "an acceleration structure"

    def convert(self, submission: Submission, values: Flat) -> Any:
        if not isinstance(values[self.name], _native.AccelerationStructure):
            raise UsageError(f"'{self.name}' takes an ombre.AccelerationStructure")
        return values[self.name]


class Memory(Target):
    """One that a shader may write to."""

    writable = True

    def holds_floats(self, path: str) -> bool:
        return True

    def watch(self, writes: Writes, values: Flat, bound: Any) -> None:
        """Makes what the shader writes to `bound` reach the caller's values."""
        raise NotImplementedError


class Pointer(Memory):
    """One among a function's arguments, whose address goes to a leaf."""

    kind = "a pointer"
    pointer = True

    def __init__(self, name: str, dtype: np.dtype[Any] | None) -> None:
        super().__init__(name)
        self.bound_as, self.dtype = "", dtype

    @property
    def only_path(self) -> str:
        return self.name

    def convert(self, submission: Submission, values: Flat) -> Array:
        if not isinstance(values[self.name], Array):
            raise UsageError(f"'{self.name}' is a pointer, which takes an ombre.array")
        return accept(submission, self.name, values[self.name], self.dtype)

    def watch(self, writes: Writes, values: Flat, bound: Array) -> None:
        writes.to_array(bound)


class Buffer(Memory):
    kind = "a plain buffer"

    def __init__(self, name: str, contents: Contents, derivatives: str = "") -> None:
        super().__init__(name)
        self.contents, self.derivatives = contents, derivatives
        self.root, self.dtype, self.element = contents.path, contents.dtype, contents.element
        self.writable, self.pointer = contents.writable, contents.pointer

    @property
    def only_path(self) -> str | None:
        return self.root if self.contents.plain and self.paths == [self.root] else None

    def holds_floats(self, path: str) -> bool:
        return self.contents.holds_floats(path)

    def convert(self, submission: Submission, values: Flat) -> Array | NDArray[Any]:
        return self.contents.convert(submission, {path: values[path] for path in self.paths})

    def watch(self, writes: Writes, values: Flat, bound: Array) -> None:
        if self.contents.stays(values):
            return writes.to_array(bound)
        for path, after in self.contents.views(writes.submission.fetch(bound)).items():
            writes.to_host(path, values[path], after)


def _texels(texture: _native.Texture, shape: Shape) -> NDArray[Any]:
    return np.frombuffer(texture.read()).reshape(shape)


class Texture(Memory):
    kind = "a texture"
    with_gradients = "a DiffTexture2D or the like"

    def __init__(self, name: str, layout: _native.Layout) -> None:
        super().__init__(name)
        self._layout = layout
        self.writable = layout.writable

    def convert(self, submission: Submission, values: Flat) -> _native.Texture:
        texels = widened(as_numpy(self.name, values[self.name]))
        try:
            return _native.Texture(submission.device, self._layout, texels)
        except UsageError as error:
            raise UsageError(f"cannot set '{self.name}': {error}") from None

    def watch(self, writes: Writes, values: Flat, bound: _native.Texture) -> None:
        read = partial(_texels, bound, shape_of(self.name, values[self.name]))
        writes.to_host(self.name, values[self.name], read, read())
