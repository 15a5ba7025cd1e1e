"""Random numbers.

With `key=`, `random`, `uniform`, `normal`, `standard_normal`, `integers` and `bits` are Lazuli's,
and fuse into kernels. Everything else is drawn by NumPy and copied to the device, so that a seeded
program gets the very numbers that it always did.
"""

import copy
import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from . import _host
from ._core import ndarray
from ._creation import through_numpy
from ._functions import members

_KEYED = members("random")


def _drawing(source: Any, name: str) -> Any:
    found = getattr(source, name)
    if name == "shuffle":
        return functools.partial(_shuffle, found)
    return through_numpy(found) if callable(found) and not isinstance(found, type) else found


def _shuffle(numpys: Callable[..., None], x: Any, *arguments: Any, **keywords: Any) -> None:
    host = _host.hand_over(x) if isinstance(x, ndarray) else x
    numpys(host, *arguments, **keywords)
    if host is not x:
        x[...] = host


class _Source:
    """One of NumPy's generators, giving Lazuli's arrays."""

    _numpys: Any

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return _drawing(self._numpys, name)

    def __copy__(self) -> Any:
        return copy.deepcopy(self)


class Generator(_Source):
    def __init__(self, bit_generator: Any) -> None:
        self._numpys = np.random.Generator(bit_generator)


class RandomState(_Source):
    def __init__(self, seed: Any = None) -> None:
        self._numpys = np.random.RandomState(_host.to_host(seed))


def default_rng(seed: Any = None) -> Generator:
    if isinstance(seed, Generator):
        return seed
    plain = seed.tolist() if isinstance(seed, ndarray) else seed
    return Generator(np.random.default_rng(plain).bit_generator)


def __getattr__(name: str) -> Any:
    if name.startswith("_"):
        raise AttributeError(name)
    if name not in _KEYED:
        return _drawing(np.random, name)
    if not hasattr(np.random, name):
        return _KEYED[name]

    def draw(*arguments: Any, **keywords: Any) -> Any:
        function = _KEYED[name] if "key" in keywords else _drawing(np.random, name)
        return function(*arguments, **keywords)

    return draw
