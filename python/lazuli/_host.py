"""Between NumPy's arrays and Lazuli's. Both ways copy."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core, _dtypes
from ._core import ndarray

# For each function that is being differentiated, whether an array depends on its variables.
WATCHERS: ContextVar[tuple[Callable[[ndarray], bool], ...]] = ContextVar("watchers", default=())


def upload(data: Any, dtype: Any = None) -> ndarray:
    host = np.asarray(data, dtype)
    if host.dtype not in _dtypes.CODES or not host.flags.c_contiguous:
        host = np.asarray(host, _dtypes.native(host.dtype), order="C")
    return _core.upload(host.reshape(-1).view(np.uint8), _dtypes.CODES[host.dtype], host.shape)


def download(x: ndarray) -> NDArray[Any]:
    if x.dtype is None:
        raise TypeError("NumPy needs the package ml_dtypes for bfloat16")
    host = np.empty(x.shape, x.dtype)
    _core.read(x, host.reshape(-1).view(np.uint8))
    return host


def hand_over(x: ndarray) -> NDArray[Any]:
    """For another library to compute with, which no derivative could follow."""
    if any(depends(x) for depends in WATCHERS.get()):
        raise TypeError(
            "an array that is being differentiated would go to the host, where its derivative is "
            "lost; use Lazuli's own functions on it, or make it a constant with .item() or "
            "stop_gradient"
        )
    return download(x)


def holds_arrays(value: Any) -> bool:
    """Whether Lazuli's arrays are among the nested lists."""
    if not isinstance(value, list | tuple):
        return isinstance(value, ndarray)
    kinds = set(map(type, value))
    nests = any(issubclass(kind, list | tuple) for kind in kinds)
    return ndarray in kinds or (nests and any(map(holds_arrays, value)))


def to_host(value: Any) -> Any:
    """Arguments for NumPy. A write to such a copy would be lost, so it is refused."""
    if isinstance(value, ndarray):
        host = hand_over(value)
        host.flags.writeable = False
        return host
    if isinstance(value, dict):
        return {name: to_host(item) for name, item in value.items()}
    return type(value)(map(to_host, value)) if type(value) in (list, tuple) else value


def to_device(value: Any) -> Any:
    """Results from NumPy."""
    if type(value) is np.ndarray and value.dtype.newbyteorder("=") in _dtypes.CODES:
        return upload(value)
    return type(value)(map(to_device, value)) if type(value) in (list, tuple) else value
