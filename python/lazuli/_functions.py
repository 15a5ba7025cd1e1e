"""The language's functions as Python objects."""

import collections
import functools
import inspect
from typing import Any

import numpy as np

from . import _catalog, _core, _host
from ._core import ndarray

# Their 0-d results are arrays, where those of the others are NumPy's scalars.
CREATORS = "array asarray copy empty empty_like full full_like ones ones_like zeros zeros_like"


class Function(_core.Builtin):
    """A function of Lazuli's language. As an attribute of a class, it is a method."""

    def __init__(self, name: str, entry: _catalog.Entry) -> None:
        super().__init__(entry.builtin)
        self._entry = entry
        self._creates = name in CREATORS.split()
        self.__qualname__ = name
        self.__name__ = name.rpartition(".")[2]
        self.__module__ = "lazuli"
        self.__doc__ = (
            f"{name}{entry.parameters or ''}: as NumPy's, but computed when it is needed."
        )

    @property
    def __signature__(self) -> inspect.Signature:
        return self._entry.signature

    def __repr__(self) -> str:
        return f"<lazuli function {self.__qualname__}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return named, (self.__qualname__,)

    def __getitem__(self, key: Any) -> Any:
        """mgrid[:3, :4] and its kin."""
        if self.__name__ not in ("mgrid", "ogrid", "r_", "c_"):
            raise TypeError(f"{self!r} is not subscriptable")
        return self(key)

    @functools.cached_property
    def _result_type(self) -> Any:
        fields = self._entry.fields
        return collections.namedtuple(f"{self.__name__.title().replace('_', '')}Result", fields)

    def _name_items(self, result: tuple[Any, ...]) -> tuple[Any, ...]:
        return self._result_type(*result) if len(self._entry.fields) == len(result) > 0 else result

    def _write(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        """A call that changes an array: its `out`, or its first argument, as `add.at` does."""
        arity = self._entry.arity
        if arity and len(arguments) == arity + 1 and "out" not in keywords:
            arguments, keywords["out"] = arguments[:arity], arguments[arity]
        if "out" not in keywords:
            if not arity and not (arguments and isinstance(arguments[0], ndarray | np.ndarray)):
                raise TypeError(f"{self.__qualname__} changes its first argument: give it an array")
            arguments[0][...] = self._evaluate(*arguments, **keywords)
            return None
        out = keywords.pop("out")
        outs = out if isinstance(out, tuple) else (out,)
        if all(each is None or each is Ellipsis for each in outs):
            return self(*arguments, **keywords)
        if not all(isinstance(each, ndarray | np.ndarray) for each in outs):
            raise TypeError("out must be an array")
        if arity or self.__name__ == "clip":
            results = self._evaluate(*arguments, out=outs[0], **keywords)
        else:
            results = self(*arguments, **keywords)
        for target, result in zip(outs, results if len(outs) > 1 else [results], strict=True):
            if target.shape != result.shape:
                raise ValueError(f"out has shape {target.shape}, and the result {result.shape}")
            target[...] = result if isinstance(target, ndarray) else _host.hand_over(result)
        return outs if len(outs) > 1 else outs[0]


class ufunc(Function):
    """An elementwise function."""

    nout = 1
    reduce: Function
    accumulate: Function
    reduceat: Function
    outer: Function
    at: Function

    @property
    def nin(self) -> int:
        return self._entry.arity


def make(name: str, entry: _catalog.Entry) -> Function:
    return (ufunc if entry.arity else Function)(name, entry)


def named(name: str) -> Function:
    return FUNCTIONS[name]


def members(module: str) -> dict[str, Any]:
    """The functions whose names have this before their last dot."""
    parts = ((*name.rpartition("."), function) for name, function in FUNCTIONS.items())
    return {name: function for owner, _, name, function in parts if owner == module}


def _adopt_methods() -> None:
    """add.reduce and its kin. They are listed under one of a function's names, and serve all."""
    for name, function in FUNCTIONS.items():
        owner, _, method = name.rpartition(".")
        if owner in FUNCTIONS:
            setattr(FUNCTIONS[owner], method, function)
    by_numpys: dict[Any, Function] = {}
    for name, function in FUNCTIONS.items():
        if isinstance(function, ufunc) and hasattr(np, name):
            first = by_numpys.setdefault(getattr(np, name), function)
            methods = vars(first).items()
            vars(function).update((n, m) for n, m in methods if isinstance(m, Function))


ENTRIES = _catalog.read_entries(_core)
FUNCTIONS = {name: make(name, entry) for name, entry in _catalog.functions_by_name(ENTRIES).items()}
_adopt_methods()
