class Error(Exception):
    """All that this package raises of its own accord."""


class CompileError(Error):
    """The shader has an error. The text is the compiler's diagnostics."""


class UsageError(Error, TypeError, ValueError):
    """An argument is missing, or has the wrong name, type or shape."""


class DeviceError(Error, RuntimeError):
    """The device lacks something, ran out of memory, was lost, or gave results that cannot be trusted."""
