"""What the extension calls for anything that is not one of its arrays or Python's own values."""

import enum
import numbers
import operator
import os
import sys
import types
from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _core, _dtypes, _host
from ._context import DEVICE, open_default
from ._core import ndarray
from ._creation import asarray, scalar
from ._errors import error
from ._functions import FUNCTIONS
from ._methods import matmul, method
from ._views import set_shape, view_read, view_write

__all__ = [
    "argument",
    "assigned",
    "compare_unlike",
    "error",
    "matmul",
    "method",
    "open_default",
    "operand",
    "set_shape",
    "store",
    "subscript",
    "view_read",
    "view_write",
]


def _is_array_like(value: Any) -> bool:
    is_sequence = isinstance(value, Sequence) and not isinstance(value, str | bytes)
    return is_sequence or (hasattr(value, "__array__") and not isinstance(value, type))


def operand(value: Any) -> Any:
    """An array or a plain number, or NotImplemented."""
    if isinstance(value, np.generic):
        return scalar(value)
    if isinstance(value, numbers.Complex):
        return float(value) if isinstance(value, numbers.Real) else complex(value)
    declines = getattr(value, "__array_ufunc__", True) is None
    return asarray(value) if _is_array_like(value) and not declines else NotImplemented


def argument(value: Any) -> Any:
    """Anything that a program could hold. NumPy's int64 is plain, since it is most often a size."""
    if value is DEVICE:
        return None
    if isinstance(value, np.int64):
        return int(value)
    if isinstance(value, np.dtype | type):
        return _dtypes.native(value)
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, range) and len(value) <= 64:
        return tuple(value)
    simple = operand(value)
    if simple is NotImplemented:
        raise TypeError(f"Lazuli's functions do not take a {type(value).__name__}")
    return simple


def subscript(item: Any) -> Any:
    if isinstance(item, bool | np.bool_):
        return asarray(item)
    if _is_array_like(item) and not isinstance(item, np.generic):
        is_empty = isinstance(item, Sequence) and not _host.holds_arrays(item) and not np.size(item)
        return asarray(item, np.intp if is_empty else None)
    try:
        return int(operator.index(item))
    except TypeError:
        raise IndexError(
            "only integers, slices, ellipsis, None and arrays of integers or bools are indices, "
            f"not {type(item).__name__}"
        ) from None


def assigned(target: ndarray, value: Any) -> ndarray:
    return asarray(value, target.dtype)


def compare_unlike(x: ndarray, unequal: int) -> Any:
    """`x == None`, or a string."""
    return _core.snapshot(FUNCTIONS["full"](x.shape, bool(unequal)), False)


def store(target: ndarray, result: ndarray) -> ndarray:
    """Finishes `target += x` for a 0-d array."""
    if result.ndim > 0:
        raise ValueError(f"an update in place cannot change shape () to {result.shape}")
    if not np.can_cast(result.dtype, target.dtype, "same_kind"):
        raise TypeError(f"an update in place cannot store {result.dtype} in {target.dtype}")
    target[...] = result
    return target


_folder = os.path.dirname(__file__) + os.sep
_core.connect(sys.modules[__name__], _dtypes.BY_CODE, _dtypes.CODES, _folder, types.MethodType)
