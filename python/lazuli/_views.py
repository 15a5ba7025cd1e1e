"""The functions whose results NumPy makes views, so that a write to either side shows in both.

Subscripts, `T` and row-major reshapes are handled in C. Any other view has a recipe, which derives
it from its parent, and gives the parent's value after a write to it.
"""

import functools
import itertools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.lib import stride_tricks
from numpy.lib.array_utils import normalize_axis_index
from numpy.typing import NDArray

from . import _core
from ._core import ndarray
from ._functions import FUNCTIONS, Gives, Wrapped

Inverse = Callable[["Recipe", ndarray, ndarray], Any]

ANY_COUNT = 16  # of arguments
NOWHERE = np.empty(16, np.uint8)

_reshape, _transpose = FUNCTIONS["reshape"], FUNCTIONS["transpose"]


class Recipe(NamedTuple):
    function: Callable[..., Any]
    numpys: Callable[..., Any]
    arguments: tuple[Any, ...]
    keywords: dict[str, Any]
    inverse: Inverse | None

    def read(self, parent: ndarray) -> Any:
        return self.function(parent, *self.arguments, **self.keywords)

    def write(self, parent: ndarray, value: ndarray) -> Any:
        assert self.inverse
        return self.inverse(self, parent, value)

    def view_of(self, parent: Any) -> ndarray:
        is_ours = isinstance(parent, ndarray)
        made: ndarray = _core.view(parent, self, not self.inverse) if is_ours else self.read(parent)
        return made


def _recipe(made: Any) -> Recipe:
    """The extension leaves a plain call as it was given."""
    if isinstance(made, Recipe):
        return made
    function, arguments, keywords = made
    recipe: Recipe = function.recipe(arguments, keywords or {})
    return recipe


def view_read(made: Any, parent: ndarray) -> Any:
    return _recipe(made).read(parent)


def view_write(made: Any, parent: ndarray, value: ndarray) -> Any:
    return _recipe(made).write(parent, value)


def layout(x: ndarray) -> NDArray[Any]:
    """A NumPy array with the strides that x would have. Its elements must never be read."""
    steps = []
    while origin := x._origin:
        steps.append((origin[1], x.shape))
        x = origin[0]
    strides = np.cumprod((x.dtype.itemsize, *x.shape[:0:-1]))[: x.ndim][::-1]
    model: NDArray[Any] = stride_tricks.as_strided(NOWHERE.view(x.dtype), x.shape, strides.tolist())
    for step, shape in reversed(steps):
        if isinstance(step, tuple) and step and callable(step[0]):
            step = _recipe(step)
            model = step.numpys(model, *step.arguments, **step.keywords)
        elif isinstance(step, str):
            model = model.T if step == "transpose" else model.reshape(shape, copy=False)
        else:
            model = model[step]
    return model


def is_contiguous(x: Any) -> bool:
    return not isinstance(x, ndarray) or x.base is None or layout(x).flags.c_contiguous


def may_share_memory(a: Any, b: Any, /) -> bool:
    roots = [x.base if isinstance(x, ndarray) and x.base is not None else x for x in (a, b)]
    return roots[0] is roots[1] and np.may_share_memory(_host_or_layout(a), _host_or_layout(b))


def shares_memory(a: Any, b: Any, /) -> bool:
    return may_share_memory(a, b) and np.shares_memory(_host_or_layout(a), _host_or_layout(b))


def _host_or_layout(x: Any) -> Any:
    return layout(x) if isinstance(x, ndarray) else x


class Flags:
    """`x.flags`, to read."""

    def __init__(self, x: ndarray) -> None:
        numpys = layout(x).flags
        self.c_contiguous = self.contiguous = numpys.c_contiguous
        self.f_contiguous = numpys.f_contiguous
        self.writeable = numpys.writeable
        self.owndata = x.base is None
        self.aligned = True

    def __getitem__(self, name: str) -> bool:
        return bool(vars(self)[name.lower()])

    def __setattr__(self, name: str, value: bool) -> None:
        if vars(self).setdefault(name, value) != value:
            raise ValueError("the flags of Lazuli's arrays cannot be changed")


# ---- Inverses ----


def _undo_reshape(recipe: Recipe, parent: ndarray, value: ndarray) -> Any:
    return _reshape(value, parent.shape, *recipe.arguments[1:])


def _undo_permutation(recipe: Recipe, parent: ndarray, value: ndarray) -> Any:
    numbered = np.empty(range(parent.ndim))
    order = recipe.numpys(numbered, *recipe.arguments, **recipe.keywords).shape
    return _transpose(value, [order.index(axis) for axis in range(parent.ndim)])


def _undo_flip(recipe: Recipe, parent: ndarray, value: ndarray) -> Any:
    return recipe.read(value)


def _undo_any(recipe: Recipe, parent: ndarray, value: ndarray) -> Any:
    positions = recipe.read(_reshape(FUNCTIONS["arange"](parent.size), parent.shape))
    flat = _reshape(parent, -1)
    flat[positions] = value
    return _reshape(flat, parent.shape)


def _undo_real(recipe: Recipe, parent: ndarray, value: ndarray) -> Any:
    return _core.run("complex(a, z.imag)", {"a": value, "z": parent}, ())[0]


def _undo_imag(recipe: Recipe, parent: ndarray, value: ndarray) -> Any:
    return _core.run("complex(z.real, b)", {"b": value, "z": parent}, ())[0]


def _undo_cast(recipe: Recipe, parent: ndarray, value: ndarray) -> Any:
    return recipe.function(value, parent.dtype)


# ---- Making views ----


def _frozen(argument: Any) -> Any:
    """A recipe must not change with the caller's list."""
    is_array = isinstance(argument, ndarray | np.ndarray)
    argument = argument.tolist() if is_array else argument
    return tuple(map(_frozen, argument)) if isinstance(argument, list | tuple) else argument


def _like(name: str, wrapper: Callable[..., Any]) -> Callable[..., ndarray]:
    functools.update_wrapper(wrapper, FUNCTIONS[name], updated=())
    return wrapper


class Viewing(Wrapped):
    def __init__(self, name: str, inverse: Inverse | None) -> None:
        gives = Gives.VIEW if inverse else Gives.READ_ONLY_VIEW
        super().__init__(name, self._view, gives, ANY_COUNT)
        self._numpys = getattr(np, name, None) or getattr(stride_tricks, name)
        self._inverse = inverse

    def recipe(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Recipe:
        return Recipe(self.raw, self._numpys, arguments, keywords, self._inverse)

    def _view(self, a: Any = None, /, *arguments: Any, **keywords: Any) -> ndarray:
        a = keywords.pop(self._entry.positional_names[0], a)
        keywords = {keyword: _frozen(argument) for keyword, argument in keywords.items()}
        return self.recipe(_frozen(arguments), keywords).view_of(a)


def _reshaped(a: Any, value: ndarray, order: str = "C") -> ndarray:
    if not isinstance(a, ndarray):
        return value
    if order == "C":
        return _core.reshape(a, value.shape)
    return Recipe(_reshape, np.reshape, (value.shape, order), {}, _undo_reshape).view_of(a)


def _reshaping(name: str) -> Callable[..., ndarray]:
    """For functions that only add or remove axes of extent 1."""
    function = FUNCTIONS[name]

    def general(a: Any, *more: Any, **named: Any) -> ndarray:
        return _reshaped(a, function(a, *more, **named))

    return Wrapped(name, general, Gives.RESHAPE, ANY_COUNT)


def _can_reshape(a: ndarray, shape: tuple[int, ...], order: Any) -> bool:
    if order == "C" and a.base is None:
        return True
    try:
        np.reshape(layout(a), shape, order=order, copy=False)
    except ValueError:
        return False
    return True


def resolve_order(a: Any, order: Any) -> Any:
    """'A' is 'F' for an array that is column-major only."""
    if order not in ("A", "a"):
        return order
    return "F" if np.isfortran(layout(a) if isinstance(a, ndarray) else np.asarray(a)) else "C"


def reshape(a: Any, /, shape: Any, order: str = "C", *, copy: bool | None = None) -> ndarray:
    """A view wherever NumPy would give one."""
    if isinstance(a, ndarray) and order == "C" and copy is None:
        return a.reshape(shape)
    return reshape_slowly(a, shape, order, copy)


def reshape_slowly(a: Any, shape: Any, order: str, copy: bool | None) -> ndarray:
    order = resolve_order(a, order)
    value: ndarray = _reshape(a, shape) if order == "C" else _reshape(a, shape, order)
    if not copy and isinstance(a, ndarray) and _can_reshape(a, value.shape, order):
        return _reshaped(a, value, order)
    if copy is False:
        raise ValueError("Unable to avoid creating a copy while reshaping.")
    return value


def set_shape(x: ndarray, shape: Any) -> None:
    """`x.shape = ...`. Another object takes over what x was, and x becomes a view of that."""
    extents = _reshape(x, shape).shape
    if not _can_reshape(x, extents, "C"):
        raise AttributeError("Incompatible shape for in-place modification. Use `.reshape()`.")
    former = _core.snapshot(x, True)
    _core.exchange(x, former)
    _core.exchange(x, reshape(former, extents))


def ravel(a: Any, order: Any = "C") -> ndarray:
    if not isinstance(a, ndarray):
        a = np.ravel(a, order) if isinstance(a, np.ndarray) else FUNCTIONS["asarray"](a)
        return ravel(FUNCTIONS["asarray"](a), "C" if order == "K" else order)
    if order == "C" and a.base is None:
        return a.reshape(-1)
    order = resolve_order(a, order)
    if order == "K":
        steps = layout(a).strides
        return ravel(transpose(a, sorted(range(a.ndim), key=lambda axis: -abs(steps[axis]))))
    if order == "F":
        return ravel(a.T)
    value: ndarray = FUNCTIONS["ravel"](a, order)
    return _reshaped(a, value) if is_contiguous(a) else value


def _at_least(name: str) -> Callable[..., Any]:
    function = FUNCTIONS[name]

    def widen(*arrays: Any) -> Any:
        views = tuple(_reshaped(a, function(a)) for a in arrays)
        return views[0] if len(views) == 1 else views

    return _like(name, widen)


def real(val: Any) -> ndarray:
    if isinstance(val, ndarray) and val.dtype.kind != "c":
        return val
    return Recipe(FUNCTIONS["real"], np.real, (), {}, _undo_real).view_of(val)


def imag(val: Any) -> ndarray:
    is_complex = isinstance(val, ndarray) and val.dtype.kind == "c"
    inverse = _undo_imag if is_complex else None
    return Recipe(FUNCTIONS["imag"], np.imag, (), {}, inverse).view_of(val)


def bit_cast(x: ndarray, cast: Callable[..., Any], dtype: Any) -> ndarray:
    return Recipe(cast, np.ndarray.view, (np.dtype(dtype),), {}, _undo_cast).view_of(x)


def _splitting(name: str, find_axis: Callable[..., int]) -> Callable[..., Any]:
    """The library decides the pieces. Where they follow one another, each becomes a slice."""
    function = FUNCTIONS[name]

    def split(ary: Any, *arguments: Any, **keywords: Any) -> Any:
        pieces = function(ary, *arguments, **keywords)
        if not isinstance(ary, ndarray):
            return pieces
        axis = normalize_axis_index(find_axis(ary, *arguments, **keywords), ary.ndim)
        ends = list(itertools.accumulate((piece.shape[axis] for piece in pieces), initial=0))
        if ends[-1] != ary.shape[axis]:
            return pieces
        return [ary[(slice(None),) * axis + (slice(*pair),)] for pair in itertools.pairwise(ends)]

    return _like(name, split)


def einsum(*operands: Any, **keywords: Any) -> Any:
    """With one operand and nothing to sum, as in 'ii->i', a view that can be written to."""
    result = FUNCTIONS["einsum"](*operands, **keywords)
    if len(operands) != 2 or not isinstance(operands[1], ndarray) or keywords.keys() - {"optimize"}:
        return result
    subscripts, a = operands
    model = np.zeros((1,) * a.ndim)
    if not np.may_share_memory(np.einsum(subscripts, model), model):
        return result
    ours, numpys = (functools.partial(f, subscripts) for f in (FUNCTIONS["einsum"], np.einsum))
    return Recipe(ours, numpys, (), {}, _undo_any).view_of(a)


def last_diagonal(x: Any, /, *, offset: int = 0) -> ndarray:
    """linalg's."""
    made: ndarray = diagonal(x, offset, -2, -1)
    return made


def diag(v: Any, k: int = 0) -> ndarray:
    is_matrix = isinstance(v, ndarray) and v.ndim == 2
    made: ndarray = diagonal(v, k) if is_matrix else FUNCTIONS["diag"](v, k)
    return made


def broadcast_arrays(*args: Any, subok: bool = False) -> tuple[ndarray, ...]:
    values = FUNCTIONS["broadcast_arrays"](*args)
    return tuple(
        a if isinstance(a, ndarray) and a.shape == value.shape else broadcast_to(a, value.shape)
        for a, value in zip(args, values, strict=True)
    )


def unstack(x: Any, /, *, axis: int = 0) -> tuple[ndarray, ...]:
    return tuple(moveaxis(x, axis, 0))


_permuted = Viewing("transpose", _undo_permutation)


def transpose(a: Any, axes: Any = None) -> ndarray:
    made: ndarray = a.T if axes is None and isinstance(a, ndarray) else _permuted(a, axes)
    return made


squeeze, expand_dims = _reshaping("squeeze"), _reshaping("expand_dims")
atleast_1d, atleast_2d, atleast_3d = (_at_least(f"atleast_{n}d") for n in (1, 2, 3))

permute_dims = Viewing("permute_dims", _undo_permutation)
matrix_transpose = Viewing("matrix_transpose", _undo_permutation)
swapaxes = Viewing("swapaxes", _undo_permutation)
moveaxis = Viewing("moveaxis", _undo_permutation)
rollaxis = Viewing("rollaxis", _undo_permutation)
flip, flipud, fliplr = (Viewing(name, _undo_flip) for name in ("flip", "flipud", "fliplr"))
rot90 = Viewing("rot90", _undo_any)

broadcast_to = Viewing("broadcast_to", None)
diagonal = Viewing("diagonal", None)
sliding_window_view = Viewing("sliding_window_view", None)

split = _splitting("split", lambda ary, indices_or_sections, axis=0: axis)
array_split = _splitting("array_split", lambda ary, indices_or_sections, axis=0: axis)
vsplit = _splitting("vsplit", lambda ary, indices_or_sections: 0)
hsplit = _splitting("hsplit", lambda ary, indices_or_sections: min(1, ary.ndim - 1))
dsplit = _splitting("dsplit", lambda ary, indices_or_sections: 2)
