"""DLPack in both directions, with NumPy on the other side."""

import ctypes
import gc
import weakref
from ctypes import c_char_p, c_int, c_uint32, c_void_p, py_object

import numpy as np
import pytest
from harness import DTYPES, Array, LazuliError, library, sample

HOST = 1
NAMES = {"": b"dltensor_versioned", "_legacy": b"dltensor"}
USED = {form: b"used_" + name for form, name in NAMES.items()}


def function(owner, name, result, *parameters):
    found = owner[name]
    found.restype, found.argtypes = result, parameters
    return found


capsule_new = function(ctypes.pythonapi, "PyCapsule_New", py_object, c_void_p, c_char_p, c_void_p)
capsule_pointer = function(ctypes.pythonapi, "PyCapsule_GetPointer", c_void_p, py_object, c_char_p)
capsule_rename = function(ctypes.pythonapi, "PyCapsule_SetName", c_int, py_object, c_char_p)


def taken_from(array, form):
    """NumPy's tensor, which is now ours to delete."""
    capsule = array.__dlpack__(max_version=None if form else (1, 0))
    tensor = capsule_pointer(capsule, NAMES[form])
    capsule_rename(capsule, USED[form])
    return tensor


def imported(cx, tensor, form):
    call = function(library(), f"lz_from_dlpack{form}_at", Array, c_char_p, c_void_p, c_void_p)
    return call(None, cx.handle, tensor)


class Exported:
    def __init__(self, array, form):
        call = function(library(), f"lz_to_dlpack{form}_at", c_void_p, c_char_p, Array, c_int)
        self.tensor, self.form = call(None, array, HOST), form
        if not self.tensor:
            raise LazuliError

    def __dlpack__(self, **_):
        return capsule_new(self.tensor, NAMES[self.form], None)


@pytest.fixture
def scope(cx):
    opened = library().lz_enter_at(None, cx.handle)
    yield opened
    library().lz_leave_at(None, opened)


@pytest.mark.usefixtures("scope")
@pytest.mark.parametrize("form", NAMES)
def test_arrays_come_back_the_same(cx, form):
    grid = sample("int32", (4, 6))
    arrays = [sample(dtype, (2, 3)) for dtype in DTYPES]
    arrays += [grid[1:], grid.T, grid[::-1, 1::2], grid[:0], np.array(2.5)]
    for array in arrays:
        ours = imported(cx, taken_from(array, form), form)
        back = np.from_dlpack(Exported(ours, form))
        np.testing.assert_array_equal(back, array, strict=True)
        assert back.flags.writeable or form
        assert not np.shares_memory(back, array)


@pytest.mark.parametrize("form", NAMES)
def test_numpy_gets_its_array_back_when_the_scope_ends(cx, scope, form):
    array = np.arange(5.0)
    watched = weakref.ref(array)
    imported(cx, taken_from(array, form), form)
    del array
    shares = function(library(), "lz_device_shares_memory", ctypes.c_bool, c_void_p)(cx.handle)
    assert (watched() is not None) == shares
    library().lz_leave_at(None, scope)
    gc.collect()
    assert watched() is None


@pytest.mark.usefixtures("scope")
def test_another_major_version_is_refused_and_deleted(cx):
    array = np.arange(5.0)
    watched, tensor = weakref.ref(array), taken_from(array, "")
    del array
    c_uint32.from_address(tensor).value = 2
    with pytest.raises(LazuliError, match=r"DLPack 2\."):
        Exported(imported(cx, tensor, ""), "")
    assert watched() is None
