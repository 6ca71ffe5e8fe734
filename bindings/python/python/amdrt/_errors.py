"""The exceptions that amdrt raises. Most are also the built-in exception that Python would use."""


class Error(Exception):
    """A failure of amdrt, with the vendor's `call` and `code` and a `remedy`, where known."""

    def __init__(
        self,
        message: str,
        call: str | None = None,
        code: int | None = None,
        remedy: str | None = None,
    ) -> None:
        super().__init__(message)
        self.call = call
        self.code = code
        self.remedy = remedy


class InvalidArgumentError(Error, ValueError):
    """A size, shape, range or name breaks a rule of the call."""


class AliasError(InvalidArgumentError):
    """An array that a call writes overlaps another of its arrays."""


class ClosedError(Error, ValueError):
    """The array, stream, module or graph has been closed."""


class WrongDeviceError(Error, ValueError):
    """The objects of one call belong to different devices."""


class SignatureError(Error, TypeError):
    """The arguments of a launch do not fit the kernel's parameters."""


class CaptureError(Error, RuntimeError):
    """The call is not allowed while a graph is being captured."""


class NotFoundError(Error, LookupError):
    """The device, kernel, variable or file does not exist."""


class DeviceUnavailableError(Error, RuntimeError):
    """A device is present, but this process cannot use it."""


class LibraryMissingError(Error, RuntimeError):
    """A vendor's library or the host's C++ compiler could not be loaded."""


class UnsupportedError(Error, NotImplementedError):
    """This device, library version or back end cannot do what was asked."""


class OutOfMemoryError(Error, MemoryError):
    """The memory could not be had, or the pool's limit would be passed."""


class CompileError(Error, RuntimeError):
    """Kernel source did not compile. The message holds the compiler's log."""


class InvalidBinaryError(Error, ValueError):
    """Device code is damaged, or was built for another target."""


class DeviceLostError(Error, RuntimeError):
    """A kernel faulted. The device does no further work in this process."""


class FileError(Error, OSError):
    """A file could not be read or written."""


class DriverError(Error, RuntimeError):
    """The driver or a vendor's library failed for another reason."""


def _publish(kind: type[Error]) -> None:
    """Makes tracebacks show `kind` and its subclasses under the names that programs catch."""
    kind.__module__ = "amdrt"
    for child in kind.__subclasses__():
        _publish(child)


_publish(Error)
