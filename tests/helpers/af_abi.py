"""Calls libafopencl as a binding does, by the prototypes in compat/include.

    total = af.sum(np.ones((3, 2), "f4"), 0)      # af_sum; total.numpy() is [[3, 3]]
    smallest, place = af.imin(total, 1)

The leading pointers that a call leaves out are its results. NumPy arrays are uploaded with the same
indices, lists become C arrays, and a tuple is an af_seq. A failed call raises Refused.
"""

import ctypes as ct
import functools
import re
from pathlib import Path

import numpy as np
import pytest
from harness import LIBRARY, ROOT

AF_PATH = LIBRARY.parent / "arrayfire"
HEADERS = ROOT / "compat" / "include"
# In the order of af_dtype.
DTYPES = tuple(map(np.dtype, "f4 c8 f8 c16 ? i4 u4 u1 i8 u8 i2 u2 f2 i1".split()))  # noqa: SIM905
F32, C32, F64, C64, B8, S32, U32, U8, S64, U64, S16, U16, F16, S8 = range(14)
NO_MEM, DRIVER, RUNTIME = 101, 102, 103
INVALID_ARRAY, ARG, SIZE, TYPE, DIFF_TYPE, DEVICE = 201, 202, 203, 204, 205, 208
NOT_SUPPORTED, NO_DBL, NO_GFX, INTERNAL = 301, 401, 402, 998
SPAN = (1, 1, 0)


class Seq(ct.Structure):
    _fields_ = (("begin", ct.c_double), ("end", ct.c_double), ("step", ct.c_double))


class Choice(ct.Union):
    _fields_ = (("array", ct.c_void_p), ("seq", Seq))


class Index(ct.Structure):
    _fields_ = (("choice", Choice), ("is_seq", ct.c_bool), ("is_batch", ct.c_bool))


class Cell(ct.Structure):
    _fields_ = (("row", ct.c_int), ("col", ct.c_int), ("title", ct.c_char_p), ("cmap", ct.c_int))

    def __init__(self, row=-1, col=-1, title=None, cmap=0):
        super().__init__(row, col, title, cmap)


# Any other name is an enum's.
C_TYPES = {
    **dict.fromkeys(("af_array", "af_event", "af_features", "af_random_engine"), ct.c_void_p),
    **dict.fromkeys(("cl_context", "cl_command_queue", "cl_device_id"), ct.c_void_p),
    **dict.fromkeys(("dim_t", "long long"), ct.c_longlong),
    "af_window": ct.c_void_p,
    "af_index_t": Index,
    "af_seq": Seq,
    "bool": ct.c_bool,
    "char*": ct.c_char_p,
    "double": ct.c_double,
    "float": ct.c_float,
    "size_t": ct.c_size_t,
    "unsigned": ct.c_uint,
    "unsigned long long": ct.c_ulonglong,
}


def c_type(name):
    return C_TYPES.get(name, ct.c_void_p if name.endswith("*") else ct.c_int)


@functools.cache
def prototypes():
    """The types of each function's parameters, without const."""
    text = " ".join("".join(p.read_text() for p in HEADERS.glob("af/*.h")).split())
    found = {}
    for name, parameters in re.findall(r"AFAPI [\w *]+?(af\w+) ?\(([^()]*)\);", text):
        named = re.findall(r"(?:const )?(\w[\w ]*?) (\**)\w+(?:,|$)", parameters)
        found[name] = [base + stars for base, stars in named]
    return found


class Refused(Exception):
    def __init__(self, code, message):
        super().__init__(f"{code}: {message}")
        self.code, self.message = code, message


def refuses(code, function, *arguments):
    """Checks that a function of a Library fails with that code, and names itself."""
    with pytest.raises(Refused) as caught:
        function(*arguments)
    assert caught.value.code == code
    assert caught.value.message.startswith(f"af_{function.args[0]}: ")


class Handle:
    """Owns one af_array. A number beside it becomes a constant of its size and type."""

    def __init__(self, af, pointer):
        self.af, self.pointer = af, pointer

    def __del__(self):
        self.af.c.af_release_array(self.pointer)

    def numpy(self):
        dims, rank = self.af.get_dims(self), self.af.get_numdims(self)
        host = np.empty(dims, DTYPES[self.af.get_type(self)], order="F")
        self.af.get_data_ptr(host.ctypes.data, self)
        return host.reshape(dims[: rank or 1] if host.size else 0, order="F")

    def like(self, other):
        if not isinstance(other, int | float):
            return other
        return self.af.constant(other, 4, list(self.af.get_dims(self)), self.af.get_type(self))


def add_operator(python, name):
    setattr(Handle, f"__{python}__", lambda a, b: a.af.call(name, a, a.like(b), True))
    setattr(Handle, f"__r{python}__", lambda a, b: a.af.call(name, a.like(b), a, True))


for _names in (("add", "add"), ("sub", "sub"), ("mul", "mul"), ("truediv", "div")):
    add_operator(*_names)


class Library:
    """af.sum calls af_sum, af.not_ calls af_not, and af.cl_get_queue calls afcl_get_queue."""

    def __init__(self, name="libafopencl.so.3"):
        self.c = ct.CDLL(str(AF_PATH / "lib" / name))

    def __getattr__(self, name):
        return functools.partial(self.call, name.rstrip("_"))

    def array(self, values, dtype=None):
        host = np.asfortranarray(values, dtype)
        kind = DTYPES.index(host.dtype)
        return self.create_array(host.ctypes.data, host.ndim, list(host.shape), kind)

    def last_error(self):
        message = ct.c_void_p()
        self.c.af_get_last_error(ct.byref(message), None)
        text = ct.string_at(message).decode()
        self.c.af_free_host(message)
        return text

    def call(self, name, *arguments):
        symbol = f"af{name}" if name.startswith(("cl_", "lz_")) else f"af_{name}"
        types = prototypes()[symbol]
        results = types[: len(types) - len(arguments)]
        slots, uploads = [c_type(t[:-1])() for t in results], []
        given = zip(arguments, types[len(results) :], strict=True)
        inputs = [self.convert(value, t, uploads) for value, t in given]
        if code := getattr(self.c, symbol)(*map(ct.byref, slots), *inputs):
            raise Refused(code, self.last_error())
        values = [
            Handle(self, slot) if t == "af_array*" else slot.value
            for slot, t in zip(slots, results, strict=True)
        ]
        return values[0] if len(values) == 1 else tuple(values)

    def convert(self, value, name, uploads):
        if isinstance(value, list):
            items = [self.convert(item, name[:-1], uploads) for item in value]
            return (c_type(name[:-1]) * len(items))(*items)
        if name == "af_index_t" and isinstance(value, tuple):
            return Index(Choice(seq=Seq(*value)), True)
        if name == "af_index_t":
            return Index(Choice(array=self.convert(value, "af_array", uploads)))
        if name == "af_seq":
            return Seq(*value)
        if name == "af_array" and value is not None:
            uploads.append(value if isinstance(value, Handle) else self.array(value))
            return uploads[-1].pointer
        if isinstance(value, str | Path):
            value = str(value).encode()
        return c_type(name)(value) if isinstance(value, int | float | bytes | None) else value

    def together(self, results):
        """The values of handles, evaluated at once so that those of one shape share a kernel."""
        self.eval_multiple(len(results), list(results))
        return [result.numpy() for result in results]
