import atexit
import functools
import os
import threading
import weakref

from . import _native
from ._native import Submission

_open: "weakref.WeakSet[Device]" = weakref.WeakSet()


class Device(_native.Device):
    """A Vulkan device, by its index in `devices()` or part of its name. By default, OMBRE_DEVICE or the best."""

    def __init__(self, which: int | str = "", *, validate: bool = False) -> None:
        super().__init__(str(which), validate, threading.main_thread().ident or 0)
        _open.add(self)

    def wait(self) -> None:
        """Finishes the calls so far. Reading an array does so too, so this is for timing."""
        submission = Submission(self)
        submission.hurry()
        submission.finish()

    def __repr__(self) -> str:
        return f"ombre.Device({self.name!r})"


def devices() -> list[str]:
    """The names of the devices."""
    return _native.device_names()


@functools.cache
def default_device() -> Device:
    return Device()


@atexit.register
def _close_all() -> None:
    for device in list(_open):
        device._close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_native.note_fork)
