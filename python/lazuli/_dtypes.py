"""Element types are NumPy's own."""

from typing import Any

import numpy as np

from . import _core

NAMES = _core.dtype_names()
BY_CODE: list[Any] = [None] * (max(NAMES.values()) + 1)
CODES: dict[Any, int] = {}


def _admit(dtype: np.dtype[Any]) -> None:
    BY_CODE[NAMES[dtype.name]] = dtype
    CODES[dtype] = CODES[dtype.type] = NAMES[dtype.name]


for _name in NAMES.keys() - {"bfloat16"}:
    _admit(np.dtype(_name))
CODES |= {kind: CODES[np.dtype(kind)] for kind in (bool, int, float, complex)}

try:
    import ml_dtypes
except ImportError:
    pass
else:
    _admit(np.dtype(ml_dtypes.bfloat16))


def native(dtype: Any) -> np.dtype[Any]:
    """The type that Lazuli holds such elements in."""
    code = CODES.get(np.dtype(dtype).newbyteorder("="))
    if code is None:
        raise TypeError(f"Lazuli's arrays hold numbers and bools, not {np.dtype(dtype)}")
    found: np.dtype[Any] = BY_CODE[code]
    return found


def _type_of(value: Any) -> Any:
    return value.dtype if isinstance(value, _core.ndarray) else value


def result_type(*arrays_and_dtypes: Any) -> np.dtype[Any]:
    return np.result_type(*map(_type_of, arrays_and_dtypes))


def can_cast(from_: Any, to: Any, casting: Any = "safe") -> bool:
    return np.can_cast(_type_of(from_), to, casting)


class FloatInfo:
    """NumPy's finfo, with Python's floats for its numbers, as the array API has it."""

    def __init__(self, numpys: Any) -> None:
        self._numpys = numpys

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        found = getattr(self._numpys, name)
        return float(found) if isinstance(found, np.floating) else found

    def __repr__(self) -> str:
        return repr(self._numpys)


def finfo(dtype: Any, /) -> Any:
    numpys = np.finfo(_type_of(dtype))
    return FloatInfo(numpys) if numpys.bits < 64 else numpys


def iinfo(dtype: Any, /) -> Any:
    return np.iinfo(_type_of(dtype))


def isscalar(element: Any) -> bool:
    """A 0-d array stands where NumPy has a scalar."""
    return element.ndim == 0 if isinstance(element, _core.ndarray) else np.isscalar(element)
