"""NumPy's own functions on Lazuli's arrays: on the device if Lazuli has them, else on copies."""

import functools
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from . import _host
from ._core import ndarray
from ._errors import UsageError
from ._functions import FUNCTIONS


@functools.cache
def counterpart(function: Callable[..., Any]) -> Callable[..., Any] | None:
    name = function.__name__
    lazuli = sys.modules[__package__]
    for theirs, ours in [(np, lazuli), (np.linalg, lazuli.linalg), (np.fft, lazuli.fft)]:
        if getattr(theirs, name, None) is function:
            # Some of the package's names are NumPy's own, or the toolbox's with another meaning.
            found = getattr(ours, name, function)
            return (
                None if found is function or getattr(found, "__wrapped__", 0) is function else found
            )
    if function is getattr(sys.modules.get("scipy.special"), name, None):
        return FUNCTIONS.get(name)
    if function is np.lib.stride_tricks.sliding_window_view:
        return lazuli.sliding_window_view  # type: ignore[no-any-return]
    return None


def _dispatch(
    ours: Callable[..., Any] | None,
    numpys: Callable[..., Any],
    arguments: tuple[Any, ...],
    keywords: dict[str, Any],
) -> Any:
    if ours is not None:
        try:
            return ours(*arguments, **keywords)
        except UsageError:
            pass  # such as a parameter that only NumPy has
    given = keywords.get("out")
    outs = given if isinstance(given, tuple) else (given,)
    if not _host.holds_arrays(outs):
        return numpys(*_host.to_host(arguments), **_host.to_host(keywords))
    copies = tuple(_host.download(out) if isinstance(out, ndarray) else out for out in outs)
    keywords = _host.to_host(keywords | {"out": copies if given is outs else copies[0]})
    numpys(*_host.to_host(arguments), **keywords)
    for out, copy in zip(outs, copies, strict=True):
        if out is not copy:
            out[...] = copy
    return outs if len(outs) > 1 else outs[0]


def array_ufunc(self: ndarray, ufunc: Any, method: str, /, *inputs: Any, **keywords: Any) -> Any:
    ours = counterpart(ufunc)
    if method != "__call__":
        ours = getattr(ours, method, None)
    if method == "at" and ours is None and isinstance(inputs[0], ndarray):
        copy = _host.download(inputs[0])
        ufunc.at(copy, *_host.to_host(inputs[1:]))
        inputs[0][...] = copy
        return None
    return _dispatch(ours, getattr(ufunc, method), inputs, keywords)


def array_function(self: ndarray, function: Any, types: Any, arguments: Any, keywords: Any) -> Any:
    if not all(issubclass(kind, ndarray | np.ndarray) for kind in types):
        return NotImplemented
    # The bare implementation does not come back here for an array that to_host cannot reach.
    numpys = getattr(function, "_implementation", function)
    return _dispatch(counterpart(function), numpys, tuple(arguments), keywords)
