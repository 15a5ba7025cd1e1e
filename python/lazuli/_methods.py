"""The methods of an array that need not be in C. Importing this module gives them to the type."""

import math
import operator
import sys
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core, _creation, _host, _interop, _views
from ._context import DEVICE, Device, check_device
from ._core import ndarray
from ._functions import ENTRIES, FUNCTIONS, Function
from ._info import API_VERSIONS

MEMBERS = {e.name: Function(e.name, e) for e in ENTRIES if e.use in ("method", "property")}

# As in the language, `@` is the toolbox's, which also takes sparse matrices.
_product = next(Function(e.name, e) for e in ENTRIES if (e.name, e.use) == ("matmul", "added"))

OPERAND_TYPES = (ndarray, np.ndarray, np.generic, list, tuple, int, float)


class FlatView:
    """`x.flat`: the elements in row-major order, to read and to write."""

    def __init__(self, base: ndarray) -> None:
        self.base = base

    def __len__(self) -> int:
        return self.base.size

    def __iter__(self) -> Iterator[ndarray]:
        return (self[i] for i in range(len(self)))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self.base.flatten(), dtype)

    def __getitem__(self, key: Any) -> ndarray:
        return self.base.flatten()[key]

    def __setitem__(self, key: Any, value: Any) -> None:
        _core.write(lambda: self._assign(key, value))

    def _assign(self, key: Any, value: Any) -> None:
        flat = self.base.flatten()
        given = _creation.asarray(value, flat.dtype)
        flat[key] = FUNCTIONS["resize"](given, flat[key].shape) if given.ndim > 0 else given
        self.base[...] = flat.reshape(self.base.shape)


def _element(x: ndarray, read: Callable[[ndarray], Any] = _host.download) -> Any:
    """As NumPy's scalar."""
    if x.ndim > 0:
        raise TypeError(f"only a 0-d array converts to a number, and this has shape {x.shape}")
    return read(x)[()]


def _setter(getter: Callable[[ndarray], Any]) -> property:
    return property(getter, lambda self, value: getter(self).__setitem__(..., value))


def _binary(name: str, reflected: bool = False) -> Callable[[Any, Any], Any]:
    function = FUNCTIONS[name]

    def apply(self: ndarray, other: Any) -> Any:
        if not isinstance(other, OPERAND_TYPES):
            return NotImplemented
        return function(other, self) if reflected else function(self, other)

    return apply


def _spread(arguments: tuple[Any, ...]) -> Any:
    return arguments[0] if len(arguments) == 1 else arguments


def _reshape(x: ndarray, *shape: Any, order: str = "C", copy: bool | None = None) -> ndarray:
    if not shape:
        raise TypeError("reshape needs a shape")
    return _views.reshape_slowly(x, _spread(shape), order, copy)


def _copy(x: ndarray) -> ndarray:
    return _core.snapshot(x, not x._is_scalar)


def method(name: str, x: ndarray, arguments: tuple[Any, ...], keywords: Any) -> Any:
    """A call of one of the extension's methods, with arguments that it has no shortcut for."""
    general = _reshape if name == "reshape" else MEMBERS[name]
    return general(x, *arguments, **keywords or {})


def matmul(a: Any, b: Any) -> Any:
    are_operands = isinstance(a, OPERAND_TYPES) and isinstance(b, OPERAND_TYPES)
    return _product(a, b) if are_operands else NotImplemented


class Methods:
    """Never instantiated: `self` is an ndarray."""

    __array_priority__ = 100
    __array_ufunc__ = _interop.array_ufunc
    __array_function__ = _interop.array_function

    def __new__(cls, shape: Any, dtype: Any = float) -> Any:
        return FUNCTIONS["empty"](shape, dtype)

    def __class_getitem__(cls, parameters: Any) -> Any:
        return cls

    # ---- Attributes ----

    size = property(lambda self: math.prod(self.shape))
    itemsize = property(lambda self: self.dtype.itemsize)
    nbytes = property(lambda self: self.size * self.itemsize)
    strides = property(lambda self: _views.layout(self).strides)
    flags = property(_views.Flags)
    mT = _setter(_views.matrix_transpose)
    real = _setter(_views.real)
    imag = _setter(_views.imag)
    flat = _setter(FlatView)

    @property
    def device(self) -> Device:
        return DEVICE

    # ---- Python's protocols ----

    def __len__(self: Any) -> int:
        if self.ndim == 0:
            raise TypeError("len() of unsized object")
        return int(self.shape[0])

    def __iter__(self: Any) -> Iterator[ndarray]:
        if self.ndim == 0:
            raise TypeError("iteration over a 0-d array")
        return map(self.__getitem__, range(len(self)))

    def __reversed__(self: Any) -> Iterator[ndarray]:
        return map(self.__getitem__, reversed(range(len(self))))

    def __contains__(self: Any, value: Any) -> bool:
        return bool(FUNCTIONS["any"](self == value))

    def __bool__(self: Any) -> bool:
        if self.size != 1:
            raise ValueError(
                f"the truth of an array with {self.size} elements is ambiguous: use any() or all()"
            )
        return bool(_host.download(self))

    def __int__(self: Any) -> int:
        return int(_element(self).item())

    def __float__(self: Any) -> float:
        return float(_element(self, _host.hand_over).item())

    def __complex__(self: Any) -> complex:
        return complex(_element(self, _host.hand_over))

    def __index__(self: Any) -> int:
        if self.dtype.kind not in "iu":
            raise TypeError(f"an array of {self.dtype} cannot stand for an integer")
        return operator.index(_element(self))

    def __round__(self: Any, ndigits: int | None = None) -> Any:
        return round(_element(self)) if ndigits is None else FUNCTIONS["round"](self, ndigits)

    def __trunc__(self: Any) -> Any:
        return math.trunc(_element(self).item())

    def __floor__(self: Any) -> Any:
        return math.floor(_element(self).item())

    def __ceil__(self: Any) -> Any:
        return math.ceil(_element(self).item())

    def __hash__(self: Any) -> int:
        """A 0-d array stands where NumPy has a scalar, which may be a key."""
        if self.ndim > 0:
            raise TypeError("unhashable type: 'lazuli.ndarray'")
        return hash(_element(self))

    def __repr__(self: Any) -> str:
        return repr(_host.download(self))

    def __str__(self: Any) -> str:
        return str(_host.download(self))

    def __format__(self: Any, spec: str) -> str:
        return format(_host.download(self), spec)

    def __reduce__(self: Any) -> tuple[Any, ...]:
        return _creation.restore, (_host.hand_over(self), self._is_scalar)

    def __copy__(self: Any) -> ndarray:
        return _copy(self)

    def __deepcopy__(self: Any, memo: Any) -> ndarray:
        return _copy(self)

    __divmod__, __rdivmod__ = _binary("divmod"), _binary("divmod", reflected=True)

    def __imatmul__(self: Any, other: Any) -> Any:
        return FUNCTIONS["matmul"](self, other, out=self)

    # ---- Other libraries' protocols ----

    def __array__(self: Any, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("Lazuli's arrays are on the device, so NumPy can only have a copy")
        return np.asarray(_host.hand_over(self), dtype)

    def __array_namespace__(self, /, *, api_version: str | None = None) -> ModuleType:
        if api_version is not None and api_version not in API_VERSIONS:
            raise ValueError(f"Lazuli does not have version {api_version!r} of the array API")
        return sys.modules[__package__]

    def __dlpack__(
        self: Any,
        /,
        *,
        stream: Any = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        if copy is False:
            raise BufferError("Lazuli's arrays are on the device, so DLPack can only have a copy")
        host = _host.hand_over(self)
        return host.__dlpack__(stream=stream, max_version=max_version, dl_device=dl_device)

    def __dlpack_device__(self) -> tuple[int, int]:
        """The copy is in host memory."""
        return 1, 0

    def to_device(self: Any, device: Any, /, *, stream: Any = None) -> Any:
        check_device(device)
        return self

    # ---- NumPy's methods ----

    astype = _creation.astype
    ravel, squeeze, swapaxes = _views.ravel, _views.squeeze, _views.swapaxes
    diagonal = _views.diagonal

    def copy(self: Any, order: str = "C") -> ndarray:
        return _copy(self)

    def flatten(self: Any, order: str = "C") -> ndarray:
        made: ndarray = MEMBERS["flatten"](self) if order == "C" else _copy(self.ravel(order))
        return made

    def transpose(self: Any, *axes: Any) -> ndarray:
        return _views.transpose(self, _spread(axes) if axes else None)

    def view(self: Any, dtype: Any = None) -> Any:
        is_plain = dtype is None or dtype is ndarray or dtype is np.ndarray
        return self[...] if is_plain else _views.bit_cast(self, MEMBERS["view"], dtype)

    def item(self: Any, *index: Any) -> Any:
        if not index:
            return _host.download(self).item()
        key = _spread(index)
        return (self if isinstance(key, tuple) else self.flat)[key].item()

    def is_integer(self: Any) -> bool:
        return bool(_element(self).is_integer())

    def tolist(self: Any) -> Any:
        return _host.download(self).tolist()

    def tobytes(self: Any, order: Any = "C") -> bytes:
        return _host.download(self).tobytes(_views.resolve_order(self, order))

    def tofile(self: Any, *arguments: Any, **keywords: Any) -> None:
        _host.download(self).tofile(*arguments, **keywords)


def _install() -> None:
    for entry in ENTRIES:
        if entry.use in ("method", "property") and not hasattr(ndarray, entry.name):
            member = MEMBERS[entry.name]
            setattr(ndarray, entry.name, member if entry.use == "method" else property(member))
    for name, own in vars(Methods).items():
        if name not in ("__module__", "__doc__", "__dict__", "__weakref__"):
            setattr(ndarray, name, own)


_install()
