"""The language's functions as Python objects."""

import collections
import enum
import functools
import inspect
import itertools
from collections.abc import Callable
from typing import Any

import numpy as np

from . import _catalog, _core, _host
from ._core import ndarray

# Their 0-d results are arrays, where those of the others are NumPy's scalars.
CREATORS = "array asarray copy empty empty_like full full_like ones ones_like zeros zeros_like"

# NumPy's int64 keeps its type as an operand. As a size or an axis it is a plain number.
OPERANDS = frozenset(
    [
        "a",
        "b",
        "x",
        "y",
        "A",
        "B",
        "x1",
        "x2",
        "x3",
        "v",
        "array",
        "object",
        "arr",
        "values",
        "vals",
        "src",
        "fill_value",
        "min",
        "max",
        "a_min",
        "a_max",
        "prepend",
        "append",
        "default",
    ]
)


def _is_array(value: Any) -> bool:
    return isinstance(value, ndarray | np.ndarray)


def _typed(value: Any, name: str | None) -> Any:
    if type(value) is not np.int64:
        return value
    return FUNCTIONS["asarray"](int(value), np.int64) if name in OPERANDS else int(value)


class Function(_core.Builtin):
    """A function of Lazuli's language. As an attribute of a class, it is a method."""

    def __init__(self, name: str, entry: _catalog.Entry) -> None:
        super().__init__(entry.builtin)
        self._entry = entry
        self._creates = name in CREATORS.split()
        self._out_place = entry.out_place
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

    def _retype(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        """A call with NumPy's int64 among its arguments."""
        names = itertools.chain(self._entry.positional_names, itertools.repeat(None))
        return self(
            *map(_typed, arguments, names), **{n: _typed(v, n) for n, v in keywords.items()}
        )

    def _write(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        """A call that changes an array: its `out`, or its first argument, as `add.at` does."""
        place = self._out_place
        if 0 < place < len(arguments):
            if "out" in keywords:
                raise TypeError(f"{self.__qualname__} has `out` both by place and by name")
            names = self._entry.positional_names
            if place < len(names) and len(arguments) <= len(names):
                keywords |= zip(names[place:], arguments[place:], strict=False)
            else:
                keywords["out"] = arguments[place:]
            arguments = arguments[:place]
        if "out" in keywords:
            out = keywords.pop("out")
            outs = out if isinstance(out, tuple) else (out,)
            if all(each is None or each is Ellipsis for each in outs):
                return self(*arguments, **keywords)
            return _core.write(lambda: self._store(outs, arguments, keywords))
        if not (arguments and _is_array(arguments[0])):
            raise TypeError(f"{self.__qualname__} changes its first argument: give it an array")
        _core.write(lambda: arguments[0].__setitem__(..., self._evaluate(*arguments, **keywords)))
        return None

    def _store(
        self, outs: tuple[Any, ...], arguments: tuple[Any, ...], keywords: dict[str, Any]
    ) -> Any:
        if not all(out is None or _is_array(out) for out in outs):
            raise TypeError("out must be an array")
        if self._entry.arity or self.__name__ == "clip":
            made = self._evaluate(*arguments, out=outs[0], **keywords)
        else:
            made = self(*arguments, **keywords)
        results = made if isinstance(made, tuple) else (made,)
        if len(outs) != len(results):
            raise TypeError(f"out needs {len(results)} arrays, and has {len(outs)}")
        pairs = [pair for pair in zip(outs, results, strict=True) if pair[0] is not None]
        for out, result in pairs:
            if out.shape != result.shape:
                raise ValueError(f"out has shape {out.shape}, and the result {result.shape}")
            is_ufunc = isinstance(getattr(np, self.__qualname__, None), np.ufunc)
            if is_ufunc and not np.can_cast(
                result.dtype, out.dtype, keywords.get("casting", "same_kind")
            ):
                raise TypeError(f"out is {out.dtype}, and cannot store a result of {result.dtype}")
        for out, result in pairs:
            out[...] = result if isinstance(out, ndarray) else _host.hand_over(result)
        given = tuple(r if out is None else out for out, r in zip(outs, results, strict=True))
        return given if len(given) > 1 else given[0]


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


class Gives(enum.IntEnum):
    """As the extension's plain_result."""

    COPY = 0
    RESHAPE = 1
    VIEW = 2
    READ_ONLY_VIEW = 3


class Wrapped(Function):
    """One that the package wraps. The extension takes the plain calls without running Python."""

    def __init__(self, name: str, general: Callable[..., Any], gives: Gives, count: int) -> None:
        self.raw = FUNCTIONS[name]
        super().__init__(name, self.raw._entry)
        self._general, self._gives, self._plain_count = general, gives, count

    def __reduce__(self) -> Any:
        return self.__name__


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
