"""What the package raises, warns of and prints."""

import sys
import warnings


class Error(Exception):
    """All that this package raises of its own accord."""


class CompileError(Error):
    """The shader has an error. The text is the compiler's diagnostics."""


class UsageError(Error, TypeError, ValueError):
    """An argument is missing, or has the wrong name, type or shape."""


class DeviceError(Error, RuntimeError):
    """The device lacks something, ran out of memory, was lost, or gave results that cannot be trusted."""


class CompileWarning(UserWarning):
    """The shader compiles, but may not do what was meant, as where a derivative is lost."""


def warn_at(file: str, line: int, text: bytes) -> None:
    warnings.warn_explicit(text.decode(errors="replace").rstrip(), CompileWarning, file, line)


def show_printed(text: bytes, dropped: int) -> None:
    sys.stdout.write(text.decode(errors="replace"))
    if dropped:
        warnings.warn(f"{dropped} calls of printf were dropped for want of room", stacklevel=2)
