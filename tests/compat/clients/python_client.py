"""Programs for PyPI's arrayfire package, each checked against NumPy.

AF_PATH=build/arrayfire python tests/compat/clients/python_client.py [NAME]...
"""

import ctypes
import math
import sys
import tempfile

import arrayfire as af
import arrayfire.opencl
import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import ndtr

RANDOM = np.random.default_rng(3)


def monte_carlo_pi():
    count = 200_000
    x, y = af.randu(count), af.randu(count)
    inside = af.sum((x * x + y * y) < 1)
    assert abs(4 * inside / count - math.pi) < 0.02
    af.eval(x, y)
    assert abs(inside - np.sum(np.hypot(x.to_ndarray(), y.to_ndarray()) < 1)) <= 2


def black_scholes():
    def prices(log, exp, sqrt, normal, spot, strike, years, rate=0.02, volatility=0.3):
        spread = volatility * sqrt(years)
        d1 = (log(spot / strike) + (rate + volatility**2 / 2) * years) / spread
        discounted = strike * exp(-rate * years)
        call = spot * normal(d1) - discounted * normal(d1 - spread)
        return call, call - spot + discounted

    def normal(x):
        return (1 + af.erf(x / math.sqrt(2))) / 2

    inputs = RANDOM.uniform(0.5, 2, (3, 1000)).astype("f4")
    results = prices(af.log, af.exp, af.sqrt, normal, *map(af.from_ndarray, inputs))
    af.eval(*results)
    af.sync()
    assert_allclose(results, prices(np.log, np.exp, np.sqrt, ndtr, *inputs), atol=1e-5)


def indexing_and_assignment():
    host = RANDOM.random((6, 5), "f4")
    a = af.from_ndarray(np.asfortranarray(host))
    before, original = a + 0, host.copy()
    for target, rows in ((a, af.from_ndarray(np.int32([4, 0]))), (host, [4, 0])):
        target[1:3, 2] = 7
        target[:, 4] = target[:, 0] * 2
        target[rows, :] = target[2:4, :]
        target[target < 0.3] = -1
    assert_array_equal(a, host)
    assert_array_equal(before, original)
    assert_array_equal(a[::-1, 1:5:2], host[::-1, 1:5:2])
    assert a[2:2, :].is_empty()


def iteration():
    values = [3.0, 1.0, 4.0]
    assert [item.scalar() for item in af.Array(values)] == values


def broadcasting():
    matrix, column = RANDOM.random((5, 5), "f4"), RANDOM.random(5, "f4")
    a, c = af.from_ndarray(np.asfortranarray(matrix)), af.from_ndarray(column)
    less, result = af.broadcast(lambda x, y: x < y, a, c), af.constant(0, 5, 5)
    for every in af.ParallelRange(5):
        result[:, every] = a[:, every] ** 2 + c
    af.eval(less, result)
    assert_array_equal(less, matrix < column[:, None])
    assert_allclose(result, matrix**2 + column[:, None], 1e-6)
    assert_allclose(af.mean(a, weights=c), np.average(matrix, 0, column).mean(), 1e-5)


def numpy_round_trips():
    for dtype in ("f4", "f8", "c8", "c16", "i2", "u2", "i4", "i8", "u1"):
        host = np.asfortranarray(np.arange(24).reshape(2, 3, 4), dtype)
        back = af.from_ndarray(host).to_ndarray()
        assert back.dtype == host.dtype
        assert_array_equal(back, host)
    host = RANDOM.random((2, 3, 4), "f4")
    assert_array_equal(af.from_ndarray(host).to_ndarray(np.empty_like(host)), host)


def saved_arrays():
    first, second = np.float32([1.5, 2]), np.asfortranarray([[1, 2], [3, 4]], "i4")
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/arrays.af"
        assert af.save_array("first", af.from_ndarray(first), path) == 0
        assert af.save_array("second", af.from_ndarray(second), path, append=True) == 1
        assert_array_equal(af.read_array(path, index=0), first)
        assert_array_equal(af.read_array(path, key="second"), second)


def devices_and_memory():
    assert af.backend.name() == af.get_active_backend() == "opencl"
    assert af.opencl.get_context()
    assert "OpenCL" in af.info_str()
    assert "1.5000" in str(af.Array([1.5]))
    before = af.device_mem_info()
    drawn = af.randu(100, 100)
    af.sync()
    after = af.device_mem_info()
    assert [after[k]["buffers"] - before[k]["buffers"] for k in ("alloc", "lock")] == [1, 1]
    assert drawn.device_ptr()
    assert af.is_locked_array(drawn)
    af.unlock_array(drawn)
    del drawn
    assert af.device_mem_info() == before


def the_cpu_library():
    af.set_backend("cpu", unsafe=True)
    kind = ctypes.c_int()
    assert af.backend.get().afcl_get_device_type(ctypes.byref(kind)) == 0
    assert kind.value == af.opencl.DEVICE_TYPE.CPU.value
    assert af.Array([1.0, 2.0]).to_list() == [1, 2]
    af.set_backend("opencl", unsafe=True)


PROGRAMS = (
    *(monte_carlo_pi, black_scholes, indexing_and_assignment, iteration, broadcasting),
    *(numpy_round_trips, saved_arrays, devices_and_memory, the_cpu_library),
)

if __name__ == "__main__":
    for program in PROGRAMS:
        if program.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            program()
            print(program.__name__, flush=True)
