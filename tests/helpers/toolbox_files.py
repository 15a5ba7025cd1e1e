"""The toolbox's calls for archives and tables, on NumPy arrays."""

import contextlib
import ctypes
import functools
import os
from ctypes import POINTER, c_bool, c_char, c_char_p, c_int, c_size_t, c_void_p

from harness import ALL_DTYPES, LIBRARY, Array, LazuliError, _read, library

FORMATS = (None, "npz", "compressed", "safetensors")


class CsvOptions(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("columns", POINTER(c_char_p)),
        ("column_count", c_size_t),
        ("start", c_size_t),
        ("dtype", c_int),
        ("separator", c_char),
        ("decimal", c_char),
        ("missing", c_bool),
    )


SIGNATURES = {
    "lz_archive_open_at": (c_void_p, c_char_p, c_char_p),
    "lz_archive_close": (None, c_void_p),
    "lz_archive_count": (c_size_t, c_void_p),
    "lz_archive_name": (c_char_p, c_void_p, c_size_t),
    "lz_archive_load_at": (Array, c_char_p, c_void_p, c_void_p, c_char_p),
    "lz_archive_save_at": (
        *(c_int, c_char_p, c_char_p, c_size_t),
        *(POINTER(c_char_p), POINTER(Array), c_int),
    ),
    "lz_csv_load_at": (Array, c_char_p, c_void_p, c_char_p, POINTER(CsvOptions)),
    "lz_csv_save_at": (c_int, c_char_p, Array, c_char_p),
}


@functools.cache
def toolbox():
    library()
    loaded = ctypes.CDLL(str(LIBRARY.with_name("liblazuli-toolbox.so")))
    for name, (result, *parameters) in SIGNATURES.items():
        function = getattr(loaded, name)
        function.restype, function.argtypes = result, parameters
    return loaded


@contextlib.contextmanager
def scope_of(cx):
    scope = library().lz_enter_at(None, cx.handle)
    try:
        yield
    finally:
        library().lz_leave_at(None, scope)


def fetched(array):
    if not library().lz_dtype_of(array):
        raise LazuliError
    return _read(array)


def uploaded(cx, values):
    return Array.from_buffer_copy(cx._bind("x", values).words)


def texts(names):
    return (c_char_p * len(names))(*map(os.fsencode, names))


def archive_load(cx, path, names=None):
    """The arrays of those names, or all, as a dictionary."""
    archive = toolbox().lz_archive_open_at(None, os.fsencode(path))
    if not archive:
        raise LazuliError
    try:
        count = toolbox().lz_archive_count(archive)
        names = names or [toolbox().lz_archive_name(archive, i).decode() for i in range(count)]
        load = functools.partial(toolbox().lz_archive_load_at, None, cx.handle, archive)
        with scope_of(cx):
            return {name: fetched(load(name.encode())) for name in names}
    finally:
        toolbox().lz_archive_close(archive)


def archive_save(cx, path, pairs, form=None):
    with scope_of(cx):
        names = texts([name for name, _ in pairs])
        arrays = (Array * len(pairs))(*(uploaded(cx, values) for _, values in pairs))
        arguments = (os.fsencode(path), len(pairs), names, arrays, FORMATS.index(form))
        if toolbox().lz_archive_save_at(None, *arguments):
            raise LazuliError


def csv_load(cx, path, columns=(), dtype=None, **settings):
    options = CsvOptions(ctypes.sizeof(CsvOptions), texts(columns), len(columns), **settings)
    options.dtype = ALL_DTYPES.index(dtype) + 1 if dtype else 0
    with scope_of(cx):
        return fetched(toolbox().lz_csv_load_at(None, cx.handle, os.fsencode(path), options))


def csv_save(cx, path, values):
    with scope_of(cx):
        if toolbox().lz_csv_save_at(None, uploaded(cx, values), os.fsencode(path)):
            raise LazuliError
