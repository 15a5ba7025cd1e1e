"""Arrays from Python's data, and the conversions that may give back the array itself."""

import functools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from . import _core, _host, _views
from ._context import check_device
from ._core import ndarray
from ._functions import FUNCTIONS, Gives, Wrapped

_asarray, _astype = FUNCTIONS["asarray"], FUNCTIONS["astype"]

FARTHEST_DIAGONAL = 1 << 62


def asarray(
    a: Any,
    dtype: Any = None,
    order: str | None = None,
    *,
    device: Any = None,
    copy: bool | None = None,
    like: Any = None,
) -> ndarray:
    """One of Lazuli's arrays of the right type is returned as it is. Anything else is copied."""
    check_device(device)
    if isinstance(a, ndarray) and (dtype is None or a.dtype == dtype):
        return _core.snapshot(a, True) if copy or (a._is_scalar and copy is None) else a
    if copy is False:
        raise ValueError("Lazuli cannot make an array of this without a copy")
    if _host.holds_arrays(a):
        made: ndarray = _asarray(a, dtype)
        return made
    host = np.asarray(a, dtype)
    return scalar(host[()]) if host.ndim == 0 else _host.upload(host)


def scalar(number: Any) -> ndarray:
    """One of NumPy's scalars. It keeps its type, and reaches kernels as an argument."""
    if not isinstance(number, np.number | np.bool_):
        return _host.upload(number)
    made: ndarray = _asarray(number.item(), number.dtype)
    return made


def array(
    object: Any,
    dtype: Any = None,
    *,
    copy: bool | None = True,
    order: str | None = "K",
    subok: bool = False,
    ndmin: int = 0,
    like: Any = None,
) -> ndarray:
    made = asarray(object, dtype, copy=copy)
    return made[(None,) * (ndmin - made.ndim)] if ndmin > made.ndim else made


def ascontiguousarray(a: Any, dtype: Any = None, *, like: Any = None) -> ndarray:
    made = array(a, dtype, copy=None, ndmin=1)
    return made if _views.is_contiguous(made) else _core.snapshot(made, True)


def _astype_slowly(
    x: Any,
    dtype: Any,
    order: str = "K",
    casting: str = "unsafe",
    subok: bool = True,
    copy: bool = True,
    *,
    device: Any = None,
) -> ndarray:
    check_device(device)
    if not copy and isinstance(x, ndarray) and x.dtype == dtype:
        return x
    made: ndarray = _astype(x, dtype) if casting == "unsafe" else _astype(x, dtype, order, casting)
    is_cell = made.ndim == 0 and isinstance(x, ndarray) and not x._is_scalar
    return _core.snapshot(made, True) if is_cell else made


astype: Callable[..., ndarray] = Wrapped("astype", _astype_slowly, Gives.COPY, 2)


def from_dlpack(x: Any, /, *, device: Any = None, copy: bool | None = None) -> ndarray:
    """A tensor of any library that can give it in host memory."""
    if isinstance(x, ndarray):
        return asarray(x, device=device, copy=copy)
    if copy is False:
        raise BufferError("Lazuli cannot take a tensor without a copy")
    on_host = x.__dlpack_device__()[0] == 1
    return asarray(np.from_dlpack(x, device=None if on_host else "cpu"), device=device)


def fromfunction(
    function: Callable[..., Any], shape: Any, *, dtype: Any = float, **more: Any
) -> Any:
    return function(*FUNCTIONS["indices"](shape, dtype=dtype), **more)


def apply_along_axis(
    func1d: Callable[..., Any], axis: int, arr: Any, *more: Any, **named: Any
) -> Any:
    lines = _views.moveaxis(asarray(arr), axis, -1)
    axis %= lines.ndim
    results = asarray([func1d(lines[at], *more, **named) for at in np.ndindex(lines.shape[:-1])])
    stacked = _views.reshape(results, lines.shape[:-1] + results.shape[1:])
    own = range(results.ndim - 1)
    return _views.moveaxis(stacked, [lines.ndim - 1 + i for i in own], [axis + i for i in own])


def require(a: Any, dtype: Any = None, requirements: Any = None) -> ndarray:
    """A copy only if the array lacks a flag."""
    made = asarray(a, dtype)
    wanted = {flag[0].upper() for flag in requirements or ()}
    flags = _views.Flags(made)
    has = {
        "C": flags.c_contiguous,
        "F": flags.f_contiguous,
        "O": flags.owndata,
        "W": flags.writeable,
    }
    if all(has.get(flag, True) for flag in wanted):
        return made
    return _core.snapshot(made.T, True).T if "F" in wanted else _core.snapshot(made, True)


def eye(
    N: Any,
    M: Any = None,
    k: Any = 0,
    dtype: Any = None,
    order: str = "C",
    *,
    device: Any = None,
    like: Any = None,
) -> ndarray:
    """`k` may be an integer of any size."""
    k = max(-FARTHEST_DIAGONAL, min(k, FARTHEST_DIAGONAL)) if isinstance(k, int) else k
    check_device(device)
    made: ndarray = FUNCTIONS["eye"](N, M, k, dtype)
    return made


def nan_to_num(x: Any, copy: bool = True, *arguments: Any, **keywords: Any) -> Any:
    result = FUNCTIONS["nan_to_num"](x, True, *arguments, **keywords)
    if copy or not isinstance(x, ndarray | np.ndarray):
        return result
    x[...] = result
    return x


def restore(host: Any, is_scalar: bool) -> ndarray:
    """What a pickle calls."""
    return _core.snapshot(asarray(host), not is_scalar)


def ndenumerate(arr: Any) -> Iterator[tuple[tuple[int, ...], Any]]:
    return np.ndenumerate(np.asarray(arr))


def vectorize(pyfunc: Callable[..., Any], *arguments: Any, **keywords: Any) -> Callable[..., Any]:
    """The function is Python's, and so runs on the host. For one that fuses, see `define`."""
    return through_numpy(np.vectorize(pyfunc, *arguments, **keywords))


def through_numpy(function: Callable[..., Any]) -> Callable[..., Any]:
    """For what is the host's work by nature, such as files and text."""

    @functools.wraps(function, updated=())
    def call(*arguments: Any, **keywords: Any) -> Any:
        out = keywords.get("out")
        if not isinstance(out, ndarray):
            return _host.to_device(function(*_host.to_host(arguments), **_host.to_host(keywords)))
        keywords = _host.to_host(keywords | {"out": _host.download(out)})
        out[...] = function(*_host.to_host(arguments), **keywords)
        return out

    return call
