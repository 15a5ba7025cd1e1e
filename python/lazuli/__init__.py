"""Lazy array math with NumPy's names, fused into OpenCL kernels.

import lazuli as np

x = np.linspace(0, 1, 1_000_000)
print(np.sum(np.sin(x) ** 2))  # nothing has run until here
"""

import sys as _sys
import types as _types
from typing import Any as _Any

import numpy as _numpy
from numpy import (
    False_,
    True_,
    bool,
    bool_,
    byte,
    cdouble,
    complex64,
    complex128,
    complexfloating,
    csingle,
    double,
    dtype,
    e,
    errstate,
    euler_gamma,
    exceptions,
    float16,
    float32,
    float64,
    floating,
    generic,
    get_printoptions,
    geterr,
    half,
    index_exp,
    inexact,
    inf,
    int8,
    int16,
    int32,
    int64,
    int_,
    intc,
    integer,
    intp,
    isdtype,
    issubdtype,
    iterable,
    long,
    longlong,
    nan,
    ndindex,
    newaxis,
    number,
    pi,
    printoptions,
    promote_types,
    s_,
    set_printoptions,
    seterr,
    short,
    signedinteger,
    single,
    ubyte,
    uint,
    uint8,
    uint16,
    uint32,
    uint64,
    uintc,
    uintp,
    ulong,
    ulonglong,
    unsignedinteger,
    ushort,
)

from . import _loader

# isort: split
from . import _creation, _functions, _hooks, _methods, _strided, fft, linalg, random
from ._command import get_include, get_library_dir
from ._context import Device, configure, counters
from ._core import ndarray
from ._core import version as __version__
from ._creation import (
    apply_along_axis,
    array,
    asarray,
    ascontiguousarray,
    astype,
    eye,
    from_dlpack,
    fromfunction,
    nan_to_num,
    ndenumerate,
    require,
    vectorize,
)
from ._dtypes import can_cast, finfo, iinfo, isscalar, result_type
from ._errors import Error, NoDeviceError, UsageError
from ._export import save_function
from ._functions import ufunc
from ._gradients import grad, keep_history, value_and_grad
from ._info import API_VERSIONS as _API_VERSIONS
from ._info import __array_namespace_info__
from ._profile import profile
from ._programs import define, evaluate, explain, fori_loop, run, wait, while_loop
from ._views import (
    array_split,
    atleast_1d,
    atleast_2d,
    atleast_3d,
    broadcast_arrays,
    broadcast_to,
    diag,
    diagonal,
    dsplit,
    einsum,
    expand_dims,
    flip,
    fliplr,
    flipud,
    hsplit,
    imag,
    matrix_transpose,
    may_share_memory,
    moveaxis,
    permute_dims,
    ravel,
    real,
    reshape,
    rollaxis,
    rot90,
    shares_memory,
    sliding_window_view,
    split,
    squeeze,
    swapaxes,
    transpose,
    unstack,
    vsplit,
)

__array_api_version__ = _API_VERSIONS[-1]

asanyarray = asarray

load = _creation.through_numpy(_numpy.load)
loadtxt = _creation.through_numpy(_numpy.loadtxt)
genfromtxt = _creation.through_numpy(_numpy.genfromtxt)
fromfile = _creation.through_numpy(_numpy.fromfile)
frombuffer = _creation.through_numpy(_numpy.frombuffer)
fromiter = _creation.through_numpy(_numpy.fromiter)
save = _creation.through_numpy(_numpy.save)
savez = _creation.through_numpy(_numpy.savez)
savez_compressed = _creation.through_numpy(_numpy.savez_compressed)
savetxt = _creation.through_numpy(_numpy.savetxt)
array2string = _creation.through_numpy(_numpy.array2string)
array_repr = _creation.through_numpy(_numpy.array_repr)
array_str = _creation.through_numpy(_numpy.array_str)


def _module(name: str, **members: _Any) -> _Any:
    made = _sys.modules[f"{__name__}.{name}"] = _types.ModuleType(f"{__name__}.{name}")
    vars(made).update(members)
    return made


lib = _module(
    "lib",
    stride_tricks=_module(
        "lib.stride_tricks", as_strided=_strided.as_strided, sliding_window_view=sliding_window_view
    ),
)
plot = _module("plot", **_functions.members("plot"))
toolbox = _module("toolbox", **_functions.members("toolbox"))
sparse = _module("sparse", **_functions.members("sparse"))

# The language has the rest. The build writes their declarations into this module's stub.
globals().update(_functions.members("") | globals())
__all__ = [name for name in globals() if not name.startswith("_")]


def __getattr__(name: str) -> _Any:
    if name in ("testing", "typing"):
        return getattr(_numpy, name)
    advice = ""
    if name[0] != "_" and name in vars(_numpy):
        advice = f"; numpy.{name} takes Lazuli's arrays, and computes on the host"
    raise AttributeError(f"module 'lazuli' has no attribute '{name}'{advice}")
