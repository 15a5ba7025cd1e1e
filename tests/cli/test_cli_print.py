"""lazuli run: printed values equal NumPy's, character for character."""

import numpy as np
import pytest
from command_line import printed
from harness import DTYPES, sample

pytestmark = pytest.mark.skipif(
    np.lib.NumpyVersion(np.__version__) < "2.3.0",
    reason="NumPy 2.3 changed where float16 and float32 turn to scientific notation",
)


def any_bits(dtype, count):
    return np.frombuffer(np.random.default_rng(1).bytes(count * np.dtype(dtype).itemsize), dtype)


CASES = {
    **{dtype: sample(dtype, (2, 20)) for dtype in DTYPES},
    **{f"any {dtype}": any_bits(dtype, 1000) for dtype in DTYPES[-5:]},
    "extreme integers": np.int64([-(2**63), 2**63 - 1, 0]),
    "all true": np.ones(2, bool),
    "whole floats": np.array([1.0, -20, 0, -0.0]),
    "ragged fractions": np.array([0.5, 1.125, 100, 0.999999999999, 2.0**-3]),
    "rounded ties": np.array([1, 3, 5]) * 2.0**-9,
    "not finite": np.array([np.nan, -np.inf, np.inf]),
    "partly finite": np.float32([1, np.nan, -np.inf]),
    "complex not finite": np.array([complex(np.nan, 1.5), complex(1, -np.inf), 10j]),
    "ratio at the limit": np.array([1.0, 1000]),
    "ratio past the limit": np.array([1.0, 1001]),
    "small at the limit": np.float32([1e-4]),
    "large for float32": np.float32([1e6]),
    "large for float64": np.array([99999999.0, 1e8]),
    "true digits pad": np.float32([1e-5, 1.2345678e-5]),
    "empty": np.zeros((3, 0)),
    "three axes": np.arange(60).reshape(2, 2, 15) * 1001,
    "eight axes": np.arange(80.0).reshape(2, 1, 1, 1, 1, 2, 1, 20),
    "summary of a vector": np.arange(1001) / 7,
    "summary of some axes": np.arange(7 * 6 * 30).reshape(7, 6, 30),
    "summary ignores the middle": np.where(np.arange(2000) == 1000, 1e30, 1.0),
}
SCALARS = [
    *(np.True_, np.int8(-128), np.uint64(2**64 - 1)),
    *np.float16([0.1, 65504, 2**-24]),
    *np.float32([1 / 3, 999999, 1e-4, 2.0**90]),
    *np.float64([-0.0, 0.1 + 0.2, 1e15, 1e16, 1e23, 2.0**-44, 5e-324, np.nan]),
    *np.complex128([2j, 1 - 0.5j, complex(-0.0, np.nan), 1e20 + 1e-20j]),
]


@pytest.mark.parametrize(
    "value", [*CASES.values(), *SCALARS], ids=[*CASES, *(repr(scalar) for scalar in SCALARS)]
)
def test_prints_as_numpy_does(tmp_path, value):
    np.save(tmp_path / "x.npy", value)
    assert printed("x", "x=x.npy", cwd=tmp_path) == str(value)
