"""as_strided: a view of any elements of an array's root, by the strides that NumPy would have."""

import operator
from typing import Any

import numpy as np
from numpy.lib import stride_tricks
from numpy.typing import NDArray

from ._core import ndarray
from ._creation import asarray
from ._functions import FUNCTIONS
from ._views import NOWHERE, Recipe, layout

Integers = tuple[int, ...]


def _positions(first: int, shape: Integers, steps: Integers) -> Any:
    axes = FUNCTIONS["indices"](shape, sparse=True)
    return FUNCTIONS["broadcast_to"](sum(map(operator.mul, axes, steps), first), shape)


def _pick(flat: ndarray, *place: Any) -> ndarray:
    return flat[_positions(*place)]


def _model(flat: NDArray[Any], first: int, shape: Integers, steps: Integers) -> NDArray[Any]:
    return stride_tricks.as_strided(flat[first:], shape, [step * flat.itemsize for step in steps])


def _may_overlap(shape: Integers, steps: Integers) -> bool:
    reach = 0
    for step, extent in sorted(zip(map(abs, steps), shape, strict=True)):
        if extent > 1 and step <= reach:
            return True
        reach += step * (extent - 1)
    return False


def _put_back(recipe: Recipe, flat: ndarray, value: ndarray) -> Any:
    """Where an element shows twice, the copy that was not written must not undo the other."""
    positions = _positions(*recipe.arguments)
    if _may_overlap(*recipe.arguments[1:]):
        old = flat[positions]
        is_same = (value == old) | ((value != value) & (old != old))
        positions = FUNCTIONS["where"](is_same, flat.size, positions)
    padded = FUNCTIONS["pad"](flat, (0, 1))
    padded[positions] = value
    return padded[:-1]


def as_strided(
    x: Any, shape: Any = None, strides: Any = None, subok: bool = False, writeable: bool = True
) -> ndarray:
    """As NumPy's, but it refuses to reach outside the array that x is a view of."""
    x = asarray(x)
    own = layout(x)
    given = stride_tricks.as_strided(own, shape, strides)
    start = own.ctypes.data - NOWHERE.ctypes.data
    if any(offset % x.itemsize for offset in (start, *given.strides)):
        raise ValueError(f"the strides {given.strides} are not whole elements of {x.dtype}")
    flat = (x if x.base is None else x.base).reshape(-1)
    flat = flat if flat.dtype == x.dtype else flat.view(x.dtype)
    low, high = (end - NOWHERE.ctypes.data for end in np.lib.array_utils.byte_bounds(given))
    if given.size > 0 and (low < 0 or high > flat.nbytes):
        raise ValueError(
            f"shape {given.shape} with strides {given.strides} covers bytes {low} to {high} "
            f"of an array that has {flat.nbytes}"
        )
    place = start // x.itemsize, given.shape, tuple(s // x.itemsize for s in given.strides)
    inverse = _put_back if writeable and own.flags.writeable else None
    return Recipe(_pick, _model, place, {}, inverse).view_of(flat)
