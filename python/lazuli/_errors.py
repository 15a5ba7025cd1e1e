"""The library's statuses as the exceptions that NumPy raises."""

import re

import numpy as np


class Error(RuntimeError):
    """A failure that NumPy has no counterpart of, such as one of the driver."""


class NoDeviceError(Error):
    """There is no OpenCL device, or none that matches."""


class UsageError(TypeError, ValueError):
    """Arguments that do not fit a function, or a mistake in the text of a program."""


# By lz_status.
KINDS: dict[int, type[BaseException]] = {
    1: ValueError,
    4: ValueError,
    5: TypeError,
    6: IndexError,
    7: UsageError,
    8: MemoryError,
    9: NoDeviceError,
    10: TypeError,
    13: ValueError,
    14: OSError,
}
# NumPy tells these apart from the others of their status.
SPECIAL: list[tuple[str, type[BaseException]]] = [
    (r"axis -?\d+ is out of range", np.exceptions.AxisError),
    (r"is singular|positive definite|converge|matrix .*holds a NaN|square", np.linalg.LinAlgError),
    (r"(does not fit|out of range for) (in )?u?int\d", OverflowError),
    (r"too many (subscripts|indices)|mask.* shape", IndexError),
]
AFTER_FORK = (
    ". An OpenCL driver does not survive fork: start workers with "
    "multiprocessing.get_context('spawn'), or before Lazuli's first array"
)


def error(status: int, spelling: bytes, here: bytes) -> BaseException:
    """The traceback shows the present line, so only a message about another keeps its place."""
    message = spelling.removeprefix(here + b": ").decode(errors="replace")
    if "before fork" in message:
        return Error(re.sub(r"^\w+: ", "", message) + AFTER_FORK)
    kind = KINDS.get(status, Error)
    if "indices must hold integers" in message:
        kind = IndexError
    if issubclass(kind, ValueError):
        kind = next((own for pattern, own in SPECIAL if re.search(pattern, message)), kind)
    return kind(message)
